import { describeFault } from "../../policy/parse.ts";
import { nameOf } from "../actor.ts";
import { type Author, classify } from "../authorship.ts";
import type { View } from "../draft.ts";
import { openDuo } from "../duo/duo.ts";
import { openRevisionRequests } from "../handoff/handoff.ts";
import { listNames, unique } from "../names.ts";
import { describeUnread } from "../observe/wanted.ts";
import { unfinishedLease } from "../review/lease.ts";
import { type Standing, standingsOf } from "../review/standing.ts";
import { isObjection, isPending } from "../review/verdict.ts";
import { isCurrent, type Subject, short } from "../subject.ts";
import { describeNames, judgeRule, type RuleResult, requirementsOf } from "./rules.ts";

export type Gate = {
  state: "clear" | "waiting" | "blocked";
  reasons: string[];
  author: Author;
  rules: RuleResult[];
  approvals: Standing[];
  objections: Standing[];
  unread: string[];
  override?: Subject["override"];
};

export function gateOf(view: View): Gate {
  const { subject } = view;
  const author = classify(view);
  const standings = standingsOf(view, author);
  const approvals = standings.filter(({ verdict }) => !isObjection(verdict));
  const objections = standings.filter(({ verdict }) => isObjection(verdict));
  const rules = requirementsOf(view, author).map((requirement) => judgeRule(view, requirement, approvals));
  const unread = describeUnread(view, rules);
  const override = subject.override && isCurrent(subject, subject.override) ? subject.override : undefined;
  const parts = { author, rules, approvals, objections, unread, override };

  if (subject.gateAtEnd) return { ...parts, ...subject.gateAtEnd };
  if (override) {
    return {
      ...parts,
      state: "clear",
      reasons: [`Overridden by ${nameOf(override.by)} for ${short(override.revision)}: ${override.reason}`],
    };
  }
  const blocks = blockingReasons(view, parts);
  const waits = waitingReasons(view, parts);
  if (blocks.length + waits.length > 0) {
    return { ...parts, state: blocks.length > 0 ? "blocked" : "waiting", reasons: [...blocks, ...waits] };
  }
  const approvers = unique(rules.flatMap(({ approvedBy }) => approvedBy));
  return { ...parts, state: "clear", reasons: [`${listNames(approvers)} approved ${short(subject.revision)}.`] };
}

type Parts = Omit<Gate, "state" | "reasons">;

function blockingReasons({ repository }: View, { author, objections }: Parts): string[] {
  return [
    ...repository.policy.faults.map((fault) => `The policy is invalid: ${describeFault(fault)}`),
    ...(author.kind === "unknown" && !author.unread
      ? [`${author.why} Its author, or an operator, must declare it.`]
      : []),
    ...objections.map(({ actor, verdict }) => `${nameOf(actor)} requested changes on ${short(verdict.revision)}.`),
  ];
}

function waitingReasons({ subject }: View, { rules, unread }: Parts): string[] {
  const pending = subject.verdicts.filter(isPending);
  const unmet = rules.filter(({ met }) => !met);
  const ownersUnknown =
    rules.some(({ requirement }) => requirement.reviewers.includes("codeowners")) &&
    subject.known.files?.complete === false;
  const duo = openDuo(subject);
  return [
    ...unread,
    ...(subject.draft ? ["This is a draft."] : []),
    ...(ownersUnknown
      ? ["GitHub cut the list of files short, so their owners cannot be known. Split the change, or override."]
      : []),
    ...openRevisionRequests(subject)
      .filter(({ sentBackTo }) => sentBackTo !== "proposer")
      .map(({ from, to }) => `${nameOf(from)} sent it back to ${listNames(to)}.`),
    ...(duo ? [`A review duo led by ${nameOf(duo.lead)} has not reported yet.`] : []),
    ...unansweredInParallel(subject),
    ...unmet.map(describeUnmet),
    ...(unmet.length > 0 ? pending : []).map(
      ({ reviewer }) => `The review by ${nameOf(reviewer)} is not on GitHub yet.`,
    ),
  ];
}

/** Whoever asked several reviewers at once wants each of their answers before a merge, whatever the policy needs. */
function unansweredInParallel(subject: Subject): string[] {
  const lease = unfinishedLease(subject, "review");
  if (!lease?.parallelIntent || subject.duos.some(({ leaseId }) => leaseId === lease.leaseId)) return [];
  const owing = lease.holders.filter(({ state }) => state !== "answered").map(({ actor }) => actor);
  return [`A parallel review still lacks the answer of ${listNames(owing)}.`];
}

function describeUnmet({ requirement, needs, approvedBy, lacking }: RuleResult): string {
  const subject = requirement.name === "default" ? "It needs" : `The rule "${requirement.name}" needs`;
  const has = approvedBy.length > 0 ? ` So far ${listNames(approvedBy)} approved.` : "";
  const owners = lacking.owners[0] ? ` Some files still need ${describeNames(lacking.owners[0])}.` : "";
  return `${subject} ${needs}.${has}${approvedBy.length > 0 ? owners : ""}`;
}
