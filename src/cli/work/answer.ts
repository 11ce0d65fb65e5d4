import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import * as field from "../../api/fields.ts";
import { asWord } from "../arguments.ts";
import { lastJsonBlock } from "./last-json-block.ts";

const WORD_FIELDS = ["verdict", "severity", "confidence", "status"];

const review = z
  .object({
    verdict: field.verdictWord,
    summary: field.summary,
    findings: z.array(z.object(field.finding.shape)).max(200).default([]),
    evidence: z.preprocess((value) => [value].flat(), z.array(field.text(4000)).max(50)).default([]),
    acceptedSourceRef: field.text(1000).optional(),
    acceptedRevision: field.text(200).optional(),
    status: field.axisStatus.default("complete"),
    notRead: z.array(field.text(1000)).max(200).optional(),
    coverage: z.array(z.object(field.coverage.shape)).max(200).optional(),
  })
  .refine(
    ({ verdict, findings }) => verdict !== "approved" || findings.every(({ severity }) => severity !== "blocker"),
    {
      path: ["verdict"],
      error: "an approval cannot carry a blocker",
    },
  );

const repair = z.object({ summary: field.summary.optional(), rebuttal: field.text(10_000).optional() });

export type Review = z.infer<typeof review>;
export type Repair = z.infer<typeof repair>;

export const readReview = (output: string): Review => read(review, output);

/** What an author's command did is in its files, so it need not say anything. */
export function readRepair(output: string): Repair {
  try {
    return read(repair, output);
  } catch {
    return {};
  }
}

function read<Schema extends z.ZodType>(schema: Schema, output: string): z.infer<Schema> {
  const block = lastJsonBlock(stripVTControlCharacters(output));
  if (block === undefined) throw new Error("The command's output has no JSON block.");
  const result = schema.safeParse(parse(block));
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 3).map(({ path, message }) => `${path.join(".")}: ${message}`);
  throw new Error(`The command's last JSON block is not a review (${faults.join("; ")}).`);
}

function parse(block: string): unknown {
  try {
    return JSON.parse(block, (key, value) => {
      // Models write null or "" for what they leave out, and capitalise freely.
      if (value === null || value === "") return undefined;
      return WORD_FIELDS.includes(key) && typeof value === "string" ? asWord(value) : value;
    });
  } catch {
    throw new Error("The command's last JSON block is not valid JSON.");
  }
}
