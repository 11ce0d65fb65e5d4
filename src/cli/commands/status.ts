import type { Command } from "commander";
import { describeStatus } from "../describe.ts";
import { type SubjectOptions, subjectCommand, targetOf } from "../subject.ts";
import { show } from "../terminal.ts";

export function addStatus(program: Command): void {
  subjectCommand(program, "status", "show the gate, whose turn it is, and the verdicts")
    .option("--refresh", "read it from GitHub first")
    .action(async (subject: string, options: SubjectOptions & { refresh?: boolean }) => {
      const { client, subjectRef } = await targetOf(subject, options);
      show(options, await client.call("status", { subjectRef, refresh: options.refresh }), describeStatus);
    });
}
