import type { View } from "../custody/draft.ts";
import { AXES, type AxisResult, type Duo, type Source } from "../custody/duo/duo.ts";
import type { Verdict, VerdictWord } from "../custody/review/verdict.ts";
import { short } from "../custody/subject.ts";
import { fileLink, findingText } from "./findings.ts";
import { inert, inertLine, link } from "./inert.ts";
import { bullets, MOST_CHARACTERS, named, paragraphs, revisionLink } from "./wording.ts";

/** Room for the marker, the conclusion, and names that a replacement may lengthen. */
const HEADING_CHARACTERS = 1500;

const OUTCOME: Record<VerdictWord, string> = {
  approved: "approved",
  changes_requested: "changes requested",
  commented: "comments only",
};

export function duoReport(view: View, duo: Duo, verdict: Verdict): string {
  return paragraphs(
    `## Review duo on ${revisionLink(view, duo.revision)}: ${OUTCOME[verdict.verdict]}`,
    duo.reason,
    scopeText(view, duo),
    ...AXES.flatMap((axis) => duo.results[axis] ?? []).map((result) => axisText(view, duo, result)),
    "<sub>Posted by Review Custody. The two axes are reported apart, and are not ranked against each other.</sub>",
  );
}

/** Each axis has half of the room, so that whether one fits never depends on what the other says. */
export function axisFits(view: View, duo: Duo, result: AxisResult): boolean {
  return axisText(view, duo, result).length <= (MOST_CHARACTERS - HEADING_CHARACTERS - scopeText(view, duo).length) / 2;
}

function scopeText(view: View, duo: Duo): string {
  const { mergeBase, revision, lead, partner, coverageLimits } = duo;
  const range =
    mergeBase &&
    link(`${short(mergeBase)}...${short(revision)}`, `${view.repository.webUrl}/compare/${mergeBase}...${revision}`);
  const reviewers = partner
    ? `${named(partner)} for standards and ${named(lead)} for requirements. Neither saw the other's conclusions.`
    : `${named(lead)} did both axes, so they are **not independent**.`;
  return bullets([
    `**Scope:** ${range ?? "a patch that the lead supplied, which may not be the whole change"} (\`${duo.scope}\`)`,
    `**Reviewers:** ${reviewers}`,
    ...(coverageLimits.length > 0 ? [`**Left out of scope:** ${coverageLimits.map(inertLine).join("; ")}`] : []),
  ]);
}

function sourceText(view: View, { ref, revision, issue }: Source): string {
  const place = issue
    ? link(`issue ${issue}`, `${view.repository.webUrl}/issues/${issue}`)
    : ref.includes(":")
      ? inertLine(ref)
      : fileLink(view, revision, ref);
  return `${place} at ${inertLine(/^(sha256:)?[0-9a-f]{40,}$/.test(revision) ? short(revision) : revision)}`;
}

function axisText(
  view: View,
  duo: Duo,
  { axis, reviewer, status, verdict, summary, findings, notRead, coverage }: AxisResult,
): string {
  const sources = duo[axis].map((source) => sourceText(view, source));
  const assessed = status !== "not_assessed";
  const covered = coverage.map(
    ({ requirement, status, evidence }) =>
      `**${status.replace("_", " ")}:** ${inertLine(requirement)}${evidence ? ` (${inertLine(evidence)})` : ""}`,
  );
  return paragraphs(
    `### ${axis === "standards" ? "Standards" : "Requirements"}: ${status.replace("_", " ")}${assessed || verdict !== "approved" ? `, ${OUTCOME[verdict]}` : ""}`,
    `By ${named(reviewer)}, ${sources.length > 0 ? `against ${sources.join(", ")}` : "with no written source"}.`,
    inert(summary),
    covered.length > 0 && `#### Coverage\n\n${bullets(covered)}`,
    findings.length > 0 ? "#### Findings" : "No findings.",
    ...findings.map((finding) => findingText(view, finding, duo.revision)),
    notRead.length > 0 && `#### Not read\n\n${bullets(notRead.map(inertLine))}`,
  );
}
