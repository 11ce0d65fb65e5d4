import type { Draft, View } from "./draft.ts";
import { type Gate, gateOf } from "./evaluate/gate.ts";
import { isCurrent, type JudgedGate } from "./subject.ts";

/** Such a gate says something about GitHub, and nothing about the review. */
const onlyWaitsForGitHub = ({ state, reasons, unread }: Gate): boolean =>
  state === "waiting" && reasons.length === unread.length;

export function noteGate(draft: Draft): void {
  const { subject, repository } = draft;
  if (subject.kind !== "pr") return;
  const gate = gateOf(draft);
  if (onlyWaitsForGitHub(gate)) return;
  const { revision, base } = subject;
  subject.lastGate = { state: gate.state, reasons: gate.reasons, revision, base, stamp: repository.stamp };
}

/** The gate that a merge or a close met. Neither a policy that came after it nor an outage since then changes that. */
export function gateAtEnd(view: View): JudgedGate {
  const { subject, repository } = view;
  const { lastGate } = subject;
  const gate = gateOf(view);
  if (!lastGate || !isCurrent(subject, lastGate)) return gate;
  return lastGate.stamp !== repository.stamp || onlyWaitsForGitHub(gate) ? lastGate : gate;
}
