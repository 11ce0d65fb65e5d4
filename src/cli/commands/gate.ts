import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { Status } from "../../api/client.ts";
import { duration } from "../arguments.ts";
import { describeGate } from "../describe.ts";
import { freshStatus, isRevision, type SubjectOptions, subjectCommand, targetOf } from "../subject.ts";
import { show } from "../terminal.ts";

const PAUSE_MS = 1000;
const RETRIES_WHILE_WAITING = 8;

export function addGate(program: Command): void {
  subjectCommand(program, "gate", "exit with 0 if the gate is clear, 1 if it is not, and 2 on an error")
    .option("--wait", "wait until it is clear, blocked or closed")
    .option("--timeout <duration>", "wait, but no longer than this", duration)
    .option("--revision <sha>", "count it as clear only at this revision")
    .action(async (subject: string, options: SubjectOptions & { wait?: boolean; timeout?: number }) => {
      const target = await targetOf(subject, options);
      const deadline = Date.now() + (options.timeout ?? (options.wait ? Infinity : 0));
      const isMeant = ({ revision }: Status): boolean =>
        options.revision === undefined || isRevision(revision, options.revision);

      let status = await freshStatus(target);
      while (status.state === "open" && status.gate.state === "waiting" && isMeant(status) && Date.now() < deadline) {
        await sleep(Math.min(PAUSE_MS, deadline - Date.now()));
        status = await target.client.call(
          "status",
          { subjectRef: status.subjectRef },
          { retries: RETRIES_WHILE_WAITING },
        );
        // A push may not have reached the server yet, and "clear" is the answer that somebody merges on.
        if (status.gate.state === "clear") status = await freshStatus(target);
      }
      const moved = isMeant(status) ? [] : ["That is not the revision that you asked about."];
      show(options, status, (safe) => [...describeGate(safe), ...moved]);
      process.exitCode = status.gate.state === "clear" && isMeant(status) ? 0 : 1;
    });
}
