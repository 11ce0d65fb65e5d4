import type { Actor } from "../actor.ts";
import type { View } from "../draft.ts";
import { type Note, type NoteInput, readNote } from "../note.ts";
import { type Refusal, refuse } from "../refusal.ts";

/** The note of a handoff. Only agents owe all five parts, and only where the policy has not made them optional. */
export function noteFrom(
  view: View,
  sender: Actor,
  input: NoteInput | undefined,
  owed: "all" | "changes" | "none",
): Note | Refusal {
  const { note, missing } = readNote(input ?? {});
  if (sender.role !== "agent" || view.repository.policy.policy.handoff_note === "optional" || owed === "none")
    return note;
  const saysSomething = Object.values(note).some((part) => typeof part === "string");
  const lacking = owed === "all" ? missing : saysSomething ? [] : ["what"];
  if (lacking.length === 0) return note;
  return refuse(
    "handoff_incomplete",
    `The note lacks: ${lacking.join(", ")}.`,
    'Send it again with those parts. "None" is an answer.',
    { missing: lacking },
  );
}
