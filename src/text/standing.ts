import { isAgent, isUser } from "../custody/actor.ts";
import type { View } from "../custody/draft.ts";
import type { Evaluation } from "../custody/evaluate/evaluate.ts";
import { presentVerdict, warningsOf } from "../custody/evaluate/status.ts";
import { listNames, unique } from "../custody/names.ts";
import { reviewersOf, type Verdict } from "../custody/review/verdict.ts";
import { isCurrent, short } from "../custody/subject.ts";
import { describeFault } from "../policy/parse.ts";
import { POLICY_PATH } from "../policy/schema.ts";
import { clip, inertLine, link } from "./inert.ts";
import { bullets, named, paragraphs, revisionLink, SAID } from "./wording.ts";

const MOST_LINES = 25;
const MOST_IN_A_LINE = 400;

export function boardUrl({ subject, repository }: View, board: string | undefined): string | undefined {
  return board && `${board}/r/${repository.fullName}/${subject.key}`;
}

/** One plain sentence on where the review stands. */
export function headline(view: View, { gate, turn }: Evaluation): string {
  const revision = short(view.subject.revision);
  if (gate.override) return `Overridden by ${listNames([gate.override.by])} for ${revision}`;
  if (view.repository.policy.faults.length > 0) return "The review policy is invalid";
  if (gate.author.kind === "unknown" && !gate.author.unread) return "Waiting for the author to be declared";
  return ((gate.state === "clear" ? undefined : turn[0]?.detail) ?? gate.reasons[0] ?? "").replace(/\.$/, "");
}

function list(lines: string[]): string {
  const more = lines.length - MOST_LINES;
  return bullets([...lines.slice(0, MOST_LINES), ...(more > 0 ? [`and ${more} more`] : [])]);
}

const line = (text: string): string => inertLine(clip(text, MOST_IN_A_LINE));

/** The body of the check and of the status comment, written for somebody who has never met the App. */
export function standingText(view: View, evaluation: Evaluation): string {
  const { subject } = view;
  const { gate, turn } = evaluation;
  const title = headline(view, evaluation);
  const news = (texts: string[]): string[] =>
    unique(texts)
      .filter((text) => text !== `${title}.`)
      .map(line);
  const [reasons, steps] = [news(gate.reasons), news(turn.map(({ detail }) => detail))];
  const standing = new Set(gate.objections.map(({ verdict }) => verdict));
  const latest = subject.verdicts.filter(({ revision }) => revision === subject.verdicts.at(-1)?.revision);
  const shown = subject.verdicts.filter(
    (verdict) => isCurrent(subject, verdict) || standing.has(verdict) || latest.includes(verdict),
  );
  const rules = gate.rules.length > 1 ? gate.rules : [];
  const warnings = warningsOf(view);
  return paragraphs(
    `This is about commit ${revisionLink(view, subject.revision)}${writtenBy(evaluation)}.`,
    reasons.length > 0 && list(reasons),
    shown.length > 0 &&
      `**Reviews**\n\n${list(shown.toReversed().map((verdict) => verdictLine(view, evaluation, verdict)))}`,
    rules.length > 0 &&
      `**Rules**\n\n${list(
        rules.map(({ requirement, met, needs, approvedBy }) => {
          const by = approvedBy.length > 0 ? `; approved by ${listNames(approvedBy)}` : "";
          return `${met ? "✅ Met" : "⏳ Not met"}: ${line(`${requirement.name}${requirement.locked ? " (locked)" : ""} needs ${needs || "nothing"}${by}`)}`;
        }),
      )}`,
    `**What happens next**\n\n${list([...steps, ...advice(view, evaluation)])}`,
    warnings.length > 0 && `**Notes**\n\n${list(warnings.map(line))}`,
    policyCopyText(view),
  );
}

function writtenBy({ gate: { author } }: Evaluation): string {
  if (!author.actor) return "";
  return `, by ${author.kind === "agent" ? "the agent " : ""}${named(author.actor)}`;
}

function verdictLine(view: View, { gate }: Evaluation, verdict: Verdict): string {
  const { delivery, carriedFrom, postedUrl, duo } = verdict;
  const { whyNotCounted } = presentVerdict(view, gate, verdict);
  const original = view.subject.verdicts.find(({ id }) => id === carriedFrom);
  const url = delivery.kind === "delivered" ? delivery.proofUrl : postedUrl;
  const who = `${inertLine(listNames(reviewersOf(verdict)))}${duo ? " (duo)" : isAgent(verdict.reviewer) ? " (agent)" : ""}`;
  return [
    `${who} ${SAID[verdict.verdict]} ${short(verdict.revision)}${url ? ` (${link("read it", url)})` : ""}.`,
    original && `Carried over from ${short(original.revision)}, whose change is identical.`,
    delivery.kind === "returned" && `It was returned to ${named(delivery.to)}.`,
    delivery.kind === "pending_delivery" &&
      `It is not on GitHub yet, and ${named(delivery.owner)} owes that: ${line(delivery.reason)}`,
    whyNotCounted &&
      verdict.verdict !== "commented" &&
      delivery.kind !== "pending_delivery" &&
      `Not counted: ${line(whyNotCounted)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

function advice({ subject }: View, { gate, turn }: Evaluation): string[] {
  const { author } = gate;
  if (gate.state === "clear") return ["A new commit will need a new review."];
  if (!author.actor || !isUser(author.actor) || subject.draft)
    return turn.length > 1 ? [] : ["This updates by itself."];
  const authorsTurn = turn.some(({ actor }) => actor === author.actor);
  if (authorsTurn)
    return [`${named(author.actor)}: push your changes, and the review comes back to the reviewer by itself.`];
  const reviewWanted = turn.some(({ action, given }) => action === "review" && !given);
  return [
    `${named(author.actor)}: there is nothing for you to do now. If you push, the new commit is the one that gets reviewed.`,
    ...(reviewWanted
      ? ["Reviewers: an ordinary GitHub review counts, if you have write access and did not write or push to this."]
      : []),
  ];
}

/** The faults in this pull request's own copy of the policy, if it edits the file. */
export function policyCopyFaults({ subject }: View) {
  const { policyCopy, files } = subject.known;
  const edits =
    policyCopy?.revision === subject.revision &&
    policyCopy.differs &&
    files &&
    isCurrent(subject, files) &&
    files.paths.includes(POLICY_PATH);
  return edits ? policyCopy.faults : undefined;
}

function policyCopyText(view: View): string | undefined {
  const faults = policyCopyFaults(view);
  if (!faults) return undefined;
  const intro =
    "This pull request edits the review policy. It is judged by the policy on the default branch; its own copy";
  if (faults.length === 0) return `${intro} is valid, and applies once merged.`;
  return `${intro} is **invalid**, and would block every pull request once merged:\n\n${list(faults.map((fault) => line(describeFault({ ...fault, file: POLICY_PATH }))))}`;
}
