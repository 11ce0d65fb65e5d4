import { type ActorId, ADMIN_ID, isUser, nameOf } from "../actor.ts";
import { barFrom } from "../authorship.ts";
import { isRevoked, liveActors, type View } from "../draft.ts";
import { openDuo } from "../duo/duo.ts";
import { isOfferedDuo } from "../duo/offer.ts";
import { awaitedRequests, hasDeclined, isAskedAgain, openRequests, openRevisionRequests } from "../handoff/handoff.ts";
import { reviewsOnGitHub } from "../handoff/receivers.ts";
import { helpfulAgents } from "../handoff/successor.ts";
import { listNames, unique } from "../names.ts";
import { isSlotTaken, unfinishedLease } from "../review/lease.ts";
import { answerOf, hasArrived, type Standing, whyNoSay } from "../review/standing.ts";
import { isPending, reviewersOf } from "../review/verdict.ts";
import { isCurrent, short } from "../subject.ts";
import { obstacleSteps } from "../team/obstacles.ts";
import { later, latest } from "../time.ts";
import type { Gate } from "./gate.ts";
import { describeNames, wouldHelp } from "./rules.ts";
import { HOW_TO_CHANGE, type Step } from "./step.ts";

/** How long the last reviewer has a new revision to themselves before it is offered to others. */
const HEAD_START_MS = 120_000;

/** The steps that would move the gate, apart from those that somebody has already been given. */
export function gateSteps(view: View, gate: Gate): Step[] {
  const { subject, repository } = view;
  const { author } = gate;
  const since = subject.roundSince;
  if (gate.state === "clear") return subject.kind === "pr" && !subject.draft ? [mergeStep(view, gate)] : [];
  if (repository.policy.faults.length > 0) {
    const detail = "A maintainer must mend the policy file, or override the gate so that the fix can merge.";
    return [
      {
        action: "fix_policy",
        audience: "operators",
        since,
        detail,
        next: "Mend the file on the default branch, or override.",
      },
    ];
  }
  if (author.kind === "unknown") {
    if (author.unread) return [];
    const detail = "Its author must say who they are, or a maintainer can comment /custody author <name>.";
    return [
      {
        action: "declare_author",
        audience: "declarers",
        since,
        detail,
        next: "If you wrote it: request_review, or declare_author.",
      },
    ];
  }
  if (subject.draft) {
    return [
      {
        action: "mark_ready",
        actor: author.actor,
        since,
        detail: `${nameOf(author.actor)} is still drafting it.`,
        next: "Mark it ready for review on GitHub.",
      },
    ];
  }
  const authorsTurn = reviseSteps(view, gate, author.actor);
  if (authorsTurn.length > 0 || openDuo(subject)) return authorsTurn;
  if (openRevisionRequests(subject).some(({ sentBackTo }) => sentBackTo === "author")) return [];
  const route = author.intent === "local" ? localSteps(view, gate, author.actor) : externalSteps(view, gate);
  const obstacles = obstacleSteps(view, gate);
  if (obstacles.length > 0) for (const step of route) if (!step.actor) step.aside = true;
  return [...obstacles, ...route, ...strandedObjections(view, gate), ...duoOffer(view, gate)];
}

function mergeStep({ subject }: View, { author, approvals, override }: Gate): Step {
  const since = latest(subject.roundSince, override?.at, ...approvals.map(({ verdict }) => verdict.at));
  const who =
    author.kind === "member" || author.kind === "agent" ? { actor: author.actor } : { audience: "operators" as const };
  const verdictIds = unique(approvals.map(({ verdict }) => verdict.id));
  return {
    action: "merge",
    ...who,
    since,
    detail: "The review is complete, and it can be merged.",
    next: "Merge it on GitHub.",
    verdictIds,
  };
}

function reviseSteps(view: View, { objections }: Gate, author: ActorId): Step[] {
  const { subject } = view;
  const about = (standings: Standing[]): Pick<Step, "since" | "verdictIds"> => ({
    since: latest(subject.roundSince, ...standings.map(({ verdict }) => verdict.at)),
    verdictIds: unique(standings.map(({ verdict }) => verdict.id)),
  });
  const escalated = objections.filter(({ verdict }) => verdict.repair === "escalated");
  if (escalated.length > 0) {
    const detail = "The agents have used up their rounds without agreeing, so a person must decide how it goes on.";
    return [
      {
        action: "decide",
        audience: "operators",
        ...about(escalated),
        detail,
        next: "decide: revise to go on, or reject with the verdictId.",
      },
    ];
  }
  const fresh = objections.filter(
    ({ actor, verdict }) =>
      isCurrent(subject, verdict) && !isAskedAgain(subject, actor) && !isSucceeded(view, { actor, verdict }),
  );
  const sentTo = fresh.flatMap(({ verdict }) => (verdict.delivery.kind === "returned" ? verdict.delivery.to : []));
  const readable = fresh.filter(({ verdict }) => hasArrived(view, verdict));
  if (readable.length === 0) return [];
  const actor = sentTo[0] ?? author;
  const detail = `${nameOf(actor)} should make the changes that ${listNames(readable.map((each) => each.actor))} asked for.`;
  const change = HOW_TO_CHANGE[subject.kind];
  const next =
    sentTo.length > 0 ? `${change} and request_review, or request_review with a \`rebuttal\`.` : `${change}.`;
  return [{ action: "revise", actor, ...about(readable), detail, next }];
}

/** Whether somebody is at work in the place of an objection's reviewer. */
function isSucceeded({ subject }: View, { actor, verdict }: Standing): boolean {
  const holders = unfinishedLease(subject, "review")?.holders.map((holder) => holder.actor) ?? [];
  return (
    verdict.successors?.some(
      ({ from, to }) => from === actor && (holders.includes(to) || isAskedAgain(subject, to)),
    ) === true
  );
}

const canAnswer = (view: View, gate: Gate, actor: ActorId): boolean =>
  !isRevoked(view, actor) && !barFrom(view, gate.author, actor) && !hasDeclined(view.subject, actor);

/** The objections for which their own reviewer is asked again. A duo's are left to the next duo, where one is due. */
function ordinaryObjections({ objections, rules }: Gate): Standing[] {
  return objections.filter(({ verdict }) => !(verdict.duo && rules.some(({ lacking }) => lacking.duo)));
}

/** Objections that their own reviewer will not lift: it is gone, is an author now, declined, or only commented. */
function strandedObjections(view: View, gate: Gate): Step[] {
  const isLeftToOthers = ({ actor, verdict }: Standing): boolean =>
    isCurrent(view.subject, verdict) || isAskedAgain(view.subject, actor);
  return gate.objections
    .filter((each) => !isSucceeded(view, each) && !(isLeftToOthers(each) && canAnswer(view, gate, each.actor)))
    .filter(
      ({ actor }) =>
        !canAnswer(view, gate, actor) || (!isUser(actor) && answerOf(view, actor)?.verdict === "commented"),
    )
    .map(({ actor, verdict }) => ({
      action: "decide",
      audience: "operators",
      since: view.subject.roundSince,
      detail: `The request for changes by ${nameOf(actor)} still stands; a maintainer can dismiss it or reassign the review.`,
      next: "decide: reject with the verdictId; or reassign.",
      verdictIds: [verdict.id],
    }));
}

function duoOffer(view: View, gate: Gate): Step[] {
  if (!gate.rules.some(({ lacking }) => lacking.duo) || isSlotTaken(view)) return [];
  const { revision, roundSince: since, verdicts } = view.subject;
  const detail = `An agent should start a review duo on ${short(revision)}.`;
  const offer: Step = { action: "start_duo", audience: "reviewers", since, detail, next: "start_duo." };
  if (verdicts.some(isPending) || liveActors(view).some(({ id }) => isOfferedDuo(view, gate, id))) return [offer];
  const stuck = `No agent is left to lead a review duo on ${short(revision)}, so a maintainer must decide.`;
  return [
    { action: "decide", audience: "operators", since, detail: stuck, next: "Add an agent, start_duo, or override." },
    { ...offer, aside: true },
  ];
}

function reviewStep(view: View, actor: ActorId, since: string, why: string): Step {
  const next = reviewsOnGitHub(view, actor) ? "Review it on GitHub." : "claim, then record_verdict.";
  return {
    action: "review",
    actor,
    since,
    detail: `Waiting for ${nameOf(actor)} to review ${short(view.subject.revision)}${why}.`,
    next,
  };
}

function requestedSteps(view: View, gate: Gate): Step[] {
  return view.subject.requested
    .filter(({ name }) => isUser(name) && !barFrom(view, gate.author, name))
    .map(({ name, since }) => reviewStep(view, name, latest(since, view.subject.roundSince), ""));
}

function openOffer(view: View, who: string): Step {
  const { subject } = view;
  const detail = `Waiting for ${who} to review ${short(subject.revision)}.`;
  const leaseId = isSlotTaken(view) ? undefined : unfinishedLease(subject, "review")?.leaseId;
  const next = leaseId ? "claim with `replace`, then record_verdict." : "claim, then record_verdict.";
  return { action: "review", audience: "reviewers", since: subject.roundSince, detail, next, leaseId };
}

const needsPerson = ({ rules }: Gate): boolean =>
  rules.some(({ lacking }) => lacking.humans > 0 || lacking.owners.length > 0);

function localSteps(view: View, gate: Gate, author: ActorId): Step[] {
  const { subject } = view;
  const people = requestedSteps(view, gate);
  const sentBack = openRevisionRequests(subject).flatMap(({ sentBackTo, to }) => (sentBackTo === "reviewer" ? to : []));
  const toAsk = [...ordinaryObjections(gate).map(({ actor }) => actor), ...sentBack].filter(
    (actor) => canAnswer(view, gate, actor) && (!answerOf(view, actor) || isUser(actor)),
  );
  const agentWouldHelp = helpfulAgents(view, gate).length > 0;
  const needsReview = gate.rules.some(({ lacking }) => lacking.approvals > (lacking.duo ? 1 : 0)) || needsPerson(gate);

  const steps = [
    ...people,
    ...toAsk.filter(isUser).map((actor) => reviewStep(view, actor, subject.roundSince, " again")),
  ];
  const tokens = unique(toAsk.filter((actor) => !isUser(actor)));
  const unable = openRequests(subject).filter((request) => !awaitedRequests(view).includes(request));
  const why = unable.length > 0 ? `${listNames(unable.map(({ to }) => to))} could not review it. ` : "";
  const isAsked = awaitedRequests(view).length > 0;
  if (!isAsked && (tokens.length > 0 || agentWouldHelp)) {
    const detail = `${why}${nameOf(author)} should ask ${tokens.length > 0 ? listNames(tokens) : "an agent"} to review ${short(subject.revision)}.`;
    steps.push({ action: "request_review", actor: author, since: subject.roundSince, detail, next: "request_review." });
  }
  if (people.length === 0 && (needsPerson(gate) || (needsReview && !agentWouldHelp && !isAsked))) {
    const offer = openOffer(view, "a person");
    const next =
      subject.kind === "pr" ? "Review it on GitHub, or reassign it to yourself." : "reassign it to yourself.";
    steps.push({ ...offer, audience: "operators", detail: `${why}${offer.detail}`, next });
  }
  return steps;
}

function externalSteps(view: View, gate: Gate): Step[] {
  const { subject } = view;
  const unmet = gate.rules.filter(({ met }) => !met);
  const taken = isSlotTaken(view);
  const failed = unfinishedLease(subject, "review")?.holders.map(({ actor }) => actor) ?? [];
  const isFree = (actor: ActorId): boolean =>
    canAnswer(view, gate, actor) && (reviewsOnGitHub(view, actor) || (!taken && !answerOf(view, actor)));
  const helps = (actor: ActorId): boolean =>
    isFree(actor) && !failed.includes(actor) && unmet.some((rule) => wouldHelp(view, rule, actor));

  const objectors = ordinaryObjections(gate).filter(
    (each) => !isCurrent(subject, each.verdict) && !isSucceeded(view, each),
  );
  // Whoever is missing from a reviewers box that names others was swapped out of it, once the App had asked again.
  const inBox = subject.requested.map(({ name }) => name);
  const isSwapped = (actor: ActorId): boolean =>
    isUser(actor) && subject.assignment.askedAgainFor !== undefined && inBox.length > 0 && !inBox.includes(actor);
  const again = unique([
    ...objectors.map(({ actor }) => actor).filter(isFree),
    ...lastReviewers(view, gate).filter((actor) => helps(actor) && !isSwapped(actor)),
  ]);
  const leaseId = taken ? undefined : unfinishedLease(subject, "review")?.leaseId;
  const named = [
    ...requestedSteps(view, gate),
    ...again.map((actor) => ({ ...reviewStep(view, actor, subject.roundSince, " again"), leaseId })),
    ...subject.assignment.agents
      .filter(({ actor }) => helps(actor))
      .map(({ actor, since }) => ({ ...reviewStep(view, actor, latest(since, subject.roundSince), ""), leaseId })),
  ];
  const wanted = Math.max(
    0,
    ...unmet.map(({ lacking }) =>
      Math.max(lacking.approvals - (lacking.duo ? 1 : 0), lacking.humans, lacking.owners.length),
    ),
  );
  if (wanted === 0) return named;
  if (taken) {
    const awaitsPerson =
      subject.kind === "pr" && needsPerson(gate) && !named.some(({ actor }) => actor && isUser(actor));
    return awaitsPerson
      ? [...named, { ...openOffer(view, "a person"), audience: "operators", next: "Review it on GitHub." }]
      : named;
  }
  // People cannot review an issue on GitHub, so an offer that no token can take would wait for ever.
  if (subject.kind !== "pr" && ![ADMIN_ID, ...liveActors(view).map(({ id }) => id)].some(helps)) {
    const detail = "No token is left whose review would count, so a maintainer must decide.";
    const next = "Add a token for a reviewer, or override.";
    const stuck: Step = { action: "decide", audience: "operators", since: subject.roundSince, detail, next };
    return [
      ...named,
      { ...openOffer(view, "someone"), aside: true },
      ...(subject.verdicts.some(isPending) ? [] : [stuck]),
    ];
  }
  const askedFor = subject.handoffs.filter(
    ({ kind, state, advisory }) => kind === "review" && state === "sent" && !advisory && !leaseId,
  );
  const teams = inBox.filter((name) => name.startsWith("team:"));
  const anyone = needsPerson(gate) ? "a person" : "someone";
  const offer = openOffer(view, teams.length > 0 ? `${anyone} in ${describeNames(teams)}` : anyone);
  const covered = unique([...named.map(({ actor }) => actor), ...askedFor.flatMap(({ to }) => to)]).length >= wanted;
  if (!covered) return [...named, offer];
  const headStart =
    again.length > 0 && !subject.verdicts.some(isPending)
      ? Math.min(HEAD_START_MS, view.repository.policy.policy.lease)
      : 0;
  return [...named, { ...offer, aside: true, offeredFrom: later(subject.roundSince, headStart) }];
}

/** Who answered the newest earlier revision, and has not answered this one. */
export function lastReviewers(view: View, { author }: Pick<Gate, "author">): ActorId[] {
  const { subject } = view;
  const earlier = subject.verdicts.filter(
    (verdict) =>
      !isCurrent(subject, verdict) &&
      !(verdict.native && verdict.verdict === "commented") &&
      reviewersOf(verdict).every((voice) => !whyNoSay(view, author, verdict, voice)),
  );
  const last = earlier.filter(({ revision }) => revision === earlier.at(-1)?.revision);
  return unique(last.flatMap(reviewersOf)).filter((actor) => !answerOf(view, actor));
}
