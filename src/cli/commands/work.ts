import type { Command } from "commander";
import { duration } from "../arguments.ts";
import { connectAsActor } from "../connection.ts";
import type { WorkOptions } from "../work/worker.ts";

export function addWork(program: Command): void {
  program
    .command("work")
    .description("turn a command into a reviewer, as the holder of CUSTODY_TOKEN")
    .usage("[options] -- <command...>")
    .argument("<command...>", "reads the brief on standard input, and prints its verdict as JSON")
    .passThroughOptions()
    .option("--once", "do one task and exit; with 1 if it failed")
    .option("--wait <duration>", "how long --once waits for a task (default: 30s)", duration)
    .option("--no-checkout", "run the command here, not in a throw-away worktree")
    .option("--revise", "also give the command the changes requested on this agent's own work")
    .option("--no-review", "with --revise: take no reviews")
    .option("--subject <subject>", "take tasks on this subject only")
    .option("--timeout <duration>", "stop a command that runs for longer (default: 30m)", duration)
    .option("--retry-failed", "try once more what failed in an earlier run")
    .action(async (command: string[], options: WorkOptions) => {
      if (!options.review && !options.revise) throw new Error("--no-review needs --revise, or nothing is left to do.");
      const client = connectAsActor();
      const { work } = await import("../work/worker.ts");
      process.exitCode = await work(client, command, options);
    });
}
