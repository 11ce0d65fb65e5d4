import { expect, test } from "vitest";
import { Caller } from "../support/caller.ts";
import { custody } from "../support/cli.ts";
import { world } from "../support/world.ts";

const w = world();

test("GitHub's word for a verdict is taken, and the answer says that the App is posting it", async () => {
  const s = await w.scene();
  const codex = await s.agent("codex");
  const pr = s.repo.openPullRequest({ author: s.outsider });
  await codex.ok("claim", { subjectRef: pr.subjectRef });

  const { code, stdout } = await custody(codex, ["verdict", pr.subjectRef, "request-changes", "-m", "No bound."]);

  expect(code).toBe(0);
  expect(stdout).toMatch(/changes requested at .*\n +The App is posting it\.\n/);
});

test("a mistake is answered with the option or setting that mends it", async () => {
  const s = await w.scene();
  const [claude] = [await s.agent("claude"), await s.agent("codex")];
  const { subjectRef } = s.repo.openPullRequest({ author: s.sharedLogin });
  const mistakes = [
    [claude, ["request", subjectRef, "--what", "a", "--why", "b"], "Add --tradeoff, --open-questions, --next-action"],
    [claude, ["doctor"], "unset CUSTODY_TOKEN"],
    [new Caller(w.product.url, "mistyped"), ["inbox"], "Check CUSTODY_TOKEN"],
    [w.admin, ["decide", subjectRef, "revise"], "with -m"],
    [w.admin, ["status", "1", "-R", "widgets"], "with its owner, as acme/widgets"],
    [undefined, ["policy", "check"], "There is no file .github/review-custody.yml."],
  ] as const;

  for (const [caller, words, advice] of mistakes) {
    expect(await custody(caller, [...words])).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
  }
});
