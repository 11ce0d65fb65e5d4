import { randomUUID } from "node:crypto";
import type { Command } from "commander";
import type { Input } from "../../api/client.ts";
import { wordArgument } from "../arguments.ts";
import { describeStatus } from "../describe.ts";
import { REVISION_HELP, revisionOf, type SubjectOptions, subjectCommand, targetOf } from "../subject.ts";
import { show } from "../terminal.ts";

type DecideOptions = SubjectOptions & { note?: string; handoff?: string; verdict?: string };

export function addDecide(program: Command): void {
  subjectCommand(program, "decide", "accept a result, send it back, or dismiss it")
    .addArgument(wordArgument("decision", ["approve", "revise", "reject"]))
    .option("-m, --note <text>", "why, or what to change")
    .option("--handoff <id>", "the proposal that you mean, from `custody status`")
    .option("--verdict <id>", "the verdict that you mean, from `custody status`")
    .action(async (subject: string, decision: Input<"decide">["decision"], options: DecideOptions) => {
      if (decision === "revise" && !options.note?.trim()) throw new Error("Say what should change, with -m.");
      const { client, subjectRef } = await targetOf(subject, options);
      const { note, handoff: handoffId, verdict: verdictId } = options;
      const input = { subjectRef, decision, note, handoffId, verdictId, clientMessageId: randomUUID() };
      show(options, await client.call("decide", input), describeStatus);
    });
}

export function addReassign(program: Command): void {
  subjectCommand(program, "reassign", "move a review or other work to somebody else")
    .argument("<to>", "agent:name, operator:name or user:login")
    .requiredOption("-m, --reason <text>", "why")
    .option("--from <actor>", "whose work, if several hold some")
    .action(async (subject: string, to: string, options: SubjectOptions & { reason: string; from?: string }) => {
      const { client, subjectRef } = await targetOf(subject, options);
      const { reason, from } = options;
      show(options, await client.call("reassign", { subjectRef, to, reason, from }), describeStatus);
    });
}

export function addOverride(program: Command): void {
  subjectCommand(program, "override", "clear the gate for one revision, whatever the reviews say")
    .requiredOption("-m, --reason <text>", "why; it shows on the check")
    .option("--revision <sha>", REVISION_HELP)
    .action(async (subject: string, options: SubjectOptions & { reason: string }) => {
      const target = await targetOf(subject, options);
      const revision = await revisionOf(target, options.revision);
      const input = { subjectRef: target.subjectRef, revision, reason: options.reason };
      show(options, await target.client.call("override", input), describeStatus);
    });
}
