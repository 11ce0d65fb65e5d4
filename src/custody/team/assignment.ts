import type { Requirement } from "../../policy/requirements.ts";
import { type ActorId, isAgent, isUser, nameOf, userId } from "../actor.ts";
import { barFrom } from "../authorship.ts";
import { type Draft, isObserving, liveActors, record, type View } from "../draft.ts";
import { type Gate, gateOf } from "../evaluate/gate.ts";
import { lastReviewers } from "../evaluate/gate-steps.ts";
import { acceptedNames, answersTo, describeNames, isEligible, type RuleResult } from "../evaluate/rules.ts";
import { unique } from "../names.ts";
import { unfinishedLease } from "../review/lease.ts";
import { addErrand } from "./errands.ts";

/** A repository's rule and its owner's locked rule can share a name. */
const keyOfRule = ({ name, locked }: Requirement): string => `${locked ? "locked" : "own"} ${name}`;

/** The rules that reviewers are still to be picked for. Each is served once, so a draft toggled or a swap adds nobody. */
export function rulesToServe(view: View, gate: Gate): RuleResult[] {
  const { subject, repository } = view;
  const ready = subject.kind === "pr" && subject.state === "open" && !subject.draft && !subject.quiet;
  if (
    !repository.policy.policy.assign ||
    !ready ||
    isObserving(view) ||
    gate.state === "clear" ||
    gate.author.kind === "unknown"
  )
    return [];
  return gate.rules.filter(
    ({ met, requirement }) =>
      !met && !requirement.assumed && !subject.assignment.served.includes(keyOfRule(requirement)),
  );
}

export type Candidates = { writers: string[]; loads: Record<string, number> };

/** Everybody who could be picked for a rule, before exclusions. */
export function poolFor(view: View, rule: RuleResult, writers: string[]): ActorId[] {
  const people = writers.map(userId).filter((person) => isEligible(view, rule.requirement, person));
  const named = acceptedNames(view, rule.requirement);
  return [...people, ...liveActors(view).flatMap(({ id }) => (isAgent(id) && named.includes(id) ? [id] : []))];
}

export function assignReviewers(draft: Draft, candidates: Candidates | undefined): void {
  if (!draft.repository.policy.policy.assign) return;
  const gate = gateOf(draft);
  askAgainAfterPush(draft, gate);
  if (!candidates || Object.keys(draft.subject.known.failures).length > 0) return;
  // The narrowest rules go first: whoever they pick may serve the wider ones too.
  const rules = rulesToServe(draft, gate).map((rule) => ({ rule, pool: poolFor(draft, rule, candidates.writers) }));
  for (const { rule, pool } of rules.sort((a, b) => a.pool.length - b.pool.length))
    serve(draft, gate, rule, pool, candidates.loads);
}

/** Who is already on it, whether the App picked them or somebody did in GitHub's own box. */
function engaged({ subject }: View): string[] {
  return [
    ...subject.requested.map(({ name }) => name),
    ...subject.errands.flatMap((errand) => (errand.kind === "request_review" ? userId(errand.login) : [])),
    ...subject.assignment.agents.map(({ actor }) => actor),
    ...(unfinishedLease(subject, "review")?.holders.map(({ actor }) => actor) ?? []),
    ...subject.verdicts.filter(({ verdict }) => verdict !== "commented").map(({ reviewer }) => reviewer),
  ];
}

function serve(draft: Draft, gate: Gate, rule: RuleResult, pool: ActorId[], loads: Record<string, number>): void {
  const { subject } = draft;
  const { requirement, lacking, approvedBy } = rule;
  const { away } = draft.repository.policy.policy;
  const named = acceptedNames(draft, requirement);
  const sharedLogins = liveActors(draft).flatMap(({ id, logins }) =>
    isAgent(id) ? logins.map(({ name }) => userId(name)) : [],
  );
  const isAuthor = (actor: ActorId): boolean => barFrom(draft, gate.author, actor) !== undefined;
  // Ties go round by the subject's number, so that the first in the alphabet is not always asked.
  const turned = pool.toSorted().map((_, at, all) => all[(at + Number(subject.key)) % all.length] ?? "");
  const free = turned
    .filter((actor) => !isAuthor(actor) && !answersTo(draft, actor, away) && !sharedLogins.includes(actor))
    .filter((actor) => isUser(actor) || gate.author.intent === "external")
    .sort((a, b) => (loads[a] ?? 0) - (loads[b] ?? 0));

  const fill = (count: number, fits: (actor: ActorId) => boolean, teams: string[], whom: string): void => {
    const onIt = (): string[] =>
      unique(engaged(draft)).filter(
        (name) =>
          !approvedBy.includes(name) &&
          (teams.includes(name) || (fits(name) && (pool.includes(name) || isAgent(name)))),
      );
    for (let missing = count - onIt().length; missing > 0; missing -= 1) {
      const pick = free.find((actor) => fits(actor) && !engaged(draft).includes(actor));
      if (!pick) {
        subject.assignment.problems.push(
          `Nobody${onIt().length > 0 ? " else" : ""} is eligible to be asked for ${whom}.`,
        );
        return;
      }
      ask(draft, pick, requirement.name);
    }
  };
  const label = requirement.name === "default" ? "a review" : `the rule "${requirement.name}"`;
  const eligible = (actor: ActorId): boolean => isEligible(draft, requirement, actor);
  for (const owners of lacking.owners)
    fill(1, (actor) => answersTo(draft, actor, owners), owners, `the files of ${describeNames(owners)}`);
  fill(lacking.humans, (actor) => isUser(actor) && eligible(actor), named, label);
  if (gate.author.intent === "external" || named.length > 0)
    fill(lacking.approvals - (lacking.duo ? 1 : 0), eligible, named, label);

  for (const name of named.filter((each) => isUser(each) && !pool.includes(each))) {
    subject.assignment.problems.push(
      `${nameOf(name)} was skipped: only a collaborator with write permission can be asked.`,
    );
  }
  subject.assignment.problems = unique(subject.assignment.problems);
  subject.assignment.served.push(keyOfRule(requirement));
}

function ask(draft: Draft, actor: ActorId, why: string): void {
  if (isAgent(actor)) draft.subject.assignment.agents.push({ actor, since: draft.now });
  else addErrand(draft, { kind: "request_review", login: nameOf(actor) });
  record(draft, "reviewer_assigned", actor, { rule: why });
}

function askAgainAfterPush(draft: Draft, gate: Gate): void {
  const { subject } = draft;
  const settled =
    Object.keys(subject.known.failures).length === 0 && !subject.draft && !subject.quiet && !isObserving(draft);
  if (!settled || gate.state === "clear" || subject.assignment.askedAgainFor === subject.revision) return;
  const { away } = draft.repository.policy.policy;
  const requested = subject.requested.map(({ name }) => name);
  const last = lastReviewers(draft, gate).filter((actor) => isUser(actor) && !answersTo(draft, actor, away));
  if (last.length > 0) subject.assignment.askedAgainFor = subject.revision;
  for (const actor of last) if (!requested.includes(actor)) ask(draft, actor, "last reviewer");
}
