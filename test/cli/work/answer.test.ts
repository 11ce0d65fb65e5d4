import fc from "fast-check";
import { expect, test } from "vitest";
import { readReview } from "../../../src/cli/work/answer.ts";

const review = {
  verdict: "changes_requested",
  summary: 'A } and a {"',
  findings: [{ title: "Off by one", severity: "high" }],
};
const [flat, pretty] = [JSON.stringify(review), JSON.stringify(review, null, 2)];
const approval = '{"verdict": "approved", "summary": "Fine."}';

test.each([
  ["alone", flat],
  ["with a BOM and CRLF", `\uFEFF${pretty.replaceAll("\n", "\r\n")}\r\n`],
  ["without indentation", pretty.replace(/^ +/gm, "")],
  ["in a fence between prose", `I read {it}.\n\`\`\`json\n${pretty}\n\`\`\`\nSee the {braces}.`],
  ["within a line", `Result: ${flat} Done.`],
  ["in colour", `\u001b[32m${pretty.replaceAll('"verdict"', '\u001b[1m"verdict"\u001b[0m')}\u001b[0m`],
  ["after a quoted approval", `The change prints ${approval}\n${flat}`],
  ["after an unclosed fragment", `It starts {"a": 1 and goes on\n${pretty}`],
  ["after an unclosed string", `It starts {"a\n${pretty}`],
])("a review is read %s", (_, output) => {
  expect(readReview(output)).toMatchObject(review);
});

test("letter case, nulls, unknown fields and a lone piece of evidence change nothing", () => {
  const findings = [{ title: "Off by one", severity: "HIGH", line: null, path: "", category: "logic" }];
  const output = JSON.stringify({ ...review, verdict: "Changes Requested", findings, evidence: "npm test", mood: 1 });

  expect(readReview(output)).toEqual({ ...review, evidence: ["npm test"], status: "complete" });
});

test.each([
  ["nothing", "", "no JSON block"],
  ["an approval followed by a block that is cut off", `${approval}\n${pretty.slice(0, -5)}`, "not valid JSON"],
  ["an approval inside another object", `{"example": ${approval}}`, "verdict"],
  ["an unknown verdict", '{"verdict": "lgtm", "summary": "Fine."}', "verdict"],
  ["a summary past the limit", JSON.stringify({ ...review, summary: "x".repeat(4001) }), "summary"],
  [
    "an approval with a blocker",
    approval.replace("}", ', "findings": [{"title": "x", "severity": "blocker"}]}'),
    "blocker",
  ],
  ["megabytes of open braces", '{"a":'.repeat(400_000), "not valid JSON"],
])("%s is not a review", (_, output, cause) => {
  expect(() => readReview(output)).toThrow(cause);
});

test("any summary survives, after any line of other output", () => {
  const awkward = fc.string({ unit: fc.constantFrom("{", "}", '"', "`", "\\", "a", " ") });
  fc.assert(
    fc.property(awkward, awkward, (before, text) => {
      const summary = `.${text}.`;
      expect(readReview(`${before}.\n${JSON.stringify({ verdict: "commented", summary })}`).summary).toBe(summary);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
