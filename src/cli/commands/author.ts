import { randomUUID } from "node:crypto";
import type { Command } from "commander";
import { describeStatus } from "../describe.ts";
import { type NoteOptions, noteFrom, withNote } from "../note.ts";
import { REVISION_HELP, revisionOf, type SubjectOptions, subjectCommand, targetOf } from "../subject.ts";
import { short, show } from "../terminal.ts";

export function addAuthor(program: Command): void {
  subjectCommand(program, "author", "say that you wrote it, under a login that you share")
    .argument("[author]", "who wrote it, if not you (operators)")
    .option("--revision <sha>", REVISION_HELP)
    .action(async (subject: string, author: string | undefined, options: SubjectOptions) => {
      const target = await targetOf(subject, options);
      const { client, subjectRef } = target;
      const revision = await revisionOf(target, options.revision);
      show(options, await client.call("declare_author", { subjectRef, revision, author }), describeStatus);
    });
}

export function addRequest(program: Command): void {
  withNote(subjectCommand(program, "request", "ask another agent to review your work"))
    .option("--to <actor>", "the reviewer (default: the server picks one)")
    .option("--rebuttal <text>", "contest a verdict without a push")
    .option("--revision <sha>", REVISION_HELP)
    .action(async (subject: string, options: SubjectOptions & NoteOptions & { to?: string; rebuttal?: string }) => {
      const target = await targetOf(subject, options);
      const { to, rebuttal } = options;
      const note = await noteFrom(options);
      const revision = await revisionOf(target, options.revision);
      const input = { subjectRef: target.subjectRef, revision, note, to, rebuttal, clientMessageId: randomUUID() };
      show(options, await target.client.call("request_review", input), ({ request }) => [
        `Asked ${request.to} to review ${short(revision)}.`,
      ]);
    });
}
