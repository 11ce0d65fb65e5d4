import { randomUUID } from "node:crypto";
import type { Command } from "commander";
import { CustodyError, type Input, type Output } from "../../api/client.ts";
import { list, oneOf, wordArgument } from "../arguments.ts";
import { describeLease } from "../describe.ts";
import { replacing } from "../leases.ts";
import { type NoteOptions, noteFrom, withNote } from "../note.ts";
import { type SubjectOptions, subjectCommand, type Target, targetOf } from "../subject.ts";
import { show } from "../terminal.ts";
import { wholeInbox } from "../whole-inbox.ts";

const SUCCESSORS = { review: "reviewer", implement: "implementer", task_done: "verifier" } as const;

type HandOff = Input<"hand_off">;
type HandoffOptions = SubjectOptions &
  NoteOptions & {
    to: string[];
    slot?: keyof typeof SUCCESSORS;
    parallel?: string;
    advisory?: boolean;
    instructions?: string;
    comment: boolean;
    propose?: string;
  };

export function addHandoff(program: Command): void {
  withNote(subjectCommand(program, "handoff", "pass a review, work, a decision or a discussion to others"))
    .addArgument(wordArgument("kind", ["review", "work", "decision", "discussion"]))
    .requiredOption("--to <actor>", "who gets it; repeatable", list)
    .option("--slot <slot>", "take review, implement or task_done for them", oneOf(Object.keys(SUCCESSORS)))
    .option("--parallel <why>", "let them all hold that slot at once")
    .option("--advisory", "ask for private advice, which does not count as a review")
    .option("--instructions <text>", "how to go about it")
    .option("--no-comment", "forbid an adviser to post on GitHub")
    .option("--propose <key>", "let an operator approve it first; the same key replaces an earlier proposal")
    .action(async (subject: string, kind: HandOff["kind"], options: HandoffOptions) => {
      const target = await targetOf(subject, options);
      const { to, slot, parallel, instructions: text, comment, propose } = options;
      if (parallel !== undefined && !slot) throw new Error("--parallel needs --slot.");
      const mode = parallel === undefined ? undefined : "parallel";
      const sent = await handOff(target, {
        subjectRef: target.subjectRef,
        kind,
        to,
        note: await noteFrom(options),
        clientMessageId: randomUUID(),
        action: slot && { actionFamily: slot, successorSlot: SUCCESSORS[slot], mode, parallelIntent: parallel },
        reviewMode: options.advisory ? "advisory_read_only" : undefined,
        instructions: text !== undefined || !comment ? { text, noComment: !comment || undefined } : undefined,
        proposal: propose === undefined ? undefined : { lineageKey: propose },
      });
      show(options, sent, describeHandoff);
      if (sent.outcome === "safe_wait") process.exitCode = 1;
    });
}

export function addAnswer(program: Command): void {
  subjectCommand(program, "answer", "answer or dismiss a handoff in your inbox")
    .argument("[text]", "your answer (default: dismiss it)")
    .option("--handoff <id>", "which one, if there are several")
    .action(async (subject: string, text: string | undefined, options: SubjectOptions & { handoff?: string }) => {
      const target = await targetOf(subject, options);
      const handoffId = options.handoff ?? (await onlyHandoff(target));
      const input = { subjectRef: target.subjectRef, handoffId, text, clientMessageId: randomUUID() };
      show(options, await target.client.call("answer_handoff", input), ({ handoff }) => [
        `${text ? "Answered" : "Dismissed"} the ${handoff.kind} from ${handoff.from}.`,
      ]);
    });
}

async function handOff({ client }: Target, input: HandOff): Promise<Output<"hand_off">> {
  try {
    return await client.call("hand_off", input);
  } catch (error) {
    const failed = error instanceof CustodyError && error.code === "replace_required" && error.problem.lease;
    if (!failed || !input.action) throw error;
    const action = { ...input.action, replace: replacing(failed) };
    return client.call("hand_off", { ...input, action, clientMessageId: randomUUID() });
  }
}

function describeHandoff({ outcome, handoff, lease }: Output<"hand_off">): string[] {
  const held = lease ? [describeLease(lease)] : [];
  if (!handoff) return ["Nothing was sent: somebody already has it.", ...held];
  return [`${outcome === "sent" ? "Sent to" : "Proposed for"} ${handoff.to.join(", ")} (${handoff.id}).`, ...held];
}

async function onlyHandoff({ client, subjectRef }: Target): Promise<string> {
  const [status, { items }] = await Promise.all([client.call("status", { subjectRef }), wholeInbox(client, {})]);
  const owed = items.filter((item) => item.own && item.subjectRef === status.subjectRef && item.handoffId);
  const [only, another] = owed;
  if (!only?.handoffId) throw new Error(`No handoff on ${status.subjectRef} is waiting for you.`);
  if (!another) return only.handoffId;
  throw new Error(
    ["Say which one:", ...owed.map((item) => `  --handoff ${item.handoffId}  ${item.detail}`)].join("\n"),
  );
}
