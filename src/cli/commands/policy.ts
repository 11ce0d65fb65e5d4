import type { Command } from "commander";
import { readText } from "../arguments.ts";
import { describeGate } from "../describe.ts";
import { git, remotesOf } from "../git.ts";
import { JSON_HELP, type SubjectOptions, subjectCommand, targetOf } from "../subject.ts";
import { oneLine, show } from "../terminal.ts";

const POLICY_PATH = ".github/review-custody.yml";

export function addPolicy(program: Command): void {
  const policy = program.command("policy").description("check a policy file, or try it on a pull request");

  policy
    .command("check")
    .description("find mistakes, without a server; exits with 1 if there are any")
    .argument("[file]", `the file, or - for standard input (default: the checkout's ${POLICY_PATH})`)
    .option("--owner", "it is for the owner's .github repository, so it may have locked_rules")
    .option("--json", JSON_HELP)
    .action(async (typed: string | undefined, options: { owner?: boolean; json?: boolean }) => {
      const { describeFault, parsePolicy } = await import("../../policy/parse.ts");
      const file = typed ?? `${await git(".", ["rev-parse", "--show-cdup"]).catch(() => "")}${POLICY_PATH}`;
      const owner = options.owner ?? (await remotesOf(".")).some(({ repository }) => repository.endsWith("/.github"));
      const parsed = parsePolicy(await readText(file), { file, owner });
      show(options, { ok: parsed.ok, faults: parsed.ok ? [] : parsed.faults }, ({ ok, faults }) =>
        ok ? [`${file} is valid.`] : faults.map(describeFault),
      );
      if (!parsed.ok) process.exitCode = 1;
    });

  subjectCommand(policy, "simulate", "show what a policy would decide; it changes nothing")
    .argument("[file]", "the file, or - for standard input (default: the policy in force)")
    .action(async (subject: string, file: string | undefined, options: SubjectOptions) => {
      const { client, subjectRef } = await targetOf(subject, options);
      const policy = file === undefined ? undefined : await readText(file);
      show(options, await client.call("simulate_policy", { subjectRef, policy }), (status) => [
        ...describeGate(status),
        ...status.gate.rules.map(({ name, met, needs }) =>
          oneLine(`${met ? "Met" : "Not met"}: ${name}, which needs ${needs}`),
        ),
      ]);
    });
}
