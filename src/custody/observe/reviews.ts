import { userId } from "../actor.ts";
import { actOf, aliasesOf, type Draft, record } from "../draft.ts";
import { openRequests } from "../handoff/handoff.ts";
import { arrive, withdraw } from "../review/delivery.ts";
import type { Verdict } from "../review/verdict.ts";
import { type GitHubReview, isCurrent } from "../subject.ts";
import type { SeenReview, TimelineEntry } from "./observation.ts";

const SUMMARY_LENGTH = 4000;

/** Merges one review into what is known. `told` is its `submitted` webhook, whose commit and base are certain. */
export function noteReview(draft: Draft, seen: SeenReview, told?: { base: string }): void {
  const { subject } = draft;
  const { headSince, baseSince } = subject.sighting;
  const givenForHead = seen.commit === subject.revision && seen.at > headSince && seen.at > baseSince;
  let review = subject.reviews.find(({ id }) => id === seen.id);
  if (!review) {
    review = {
      ...actOf(draft, seen.account, seen.at),
      id: seen.id,
      // GitHub does not say what a dismissed review was. Taken as an approval, it leaves its reviewer no standing.
      state: seen.state === "dismissed" ? "approved" : seen.state,
      dismissed: false,
      commit: seen.commit,
      base: subject.base,
      certainty: "unchecked",
      url: seen.url,
    };
    subject.reviews.push(review);
  }
  review.account = seen.account;
  if (seen.state === "dismissed") review.dismissed = true;
  if (told) Object.assign(review, { commit: seen.commit, base: told.base, certainty: "certain" });
  if (
    review.certainty !== "certain" &&
    givenForHead &&
    isCurrent(subject, { revision: review.commit, base: review.base })
  ) {
    review.certainty = "certain";
  }
  reflect(draft, review, seen.body);
}

/**
 * GitHub moves an approval to a new HEAD after a force-push or a merge of the base. So a review was really given for
 * its commit if that commit is an ordinary one which came before it, and nothing was rewritten or retargeted after it.
 */
export function checkAgainstTimeline(draft: Draft, timeline: TimelineEntry[]): void {
  for (const review of draft.subject.reviews.filter(({ certainty }) => certainty === "unchecked")) {
    const reviewed = timeline.findIndex((entry) => entry.type === "review" && entry.id === review.id);
    if (reviewed < 0) continue;
    const commit = timeline.slice(0, reviewed).findLast((entry) => entry.type === "commit");
    const cameBefore = commit?.sha === review.commit && (!commit.merge || review.state === "commented");
    const movedAfter = timeline
      .slice(reviewed)
      .some((entry) => entry.type === "moved" || (entry.type === "commit" && entry.sha === review.commit));
    review.certainty = cameBefore && !movedAfter ? "certain" : "unsure";
    reflect(draft, review, "");
  }
}

/** Keeps the verdicts in step with a review: the one it is the proof of, or else the one that it is. */
function reflect(draft: Draft, review: GitHubReview, body: string): void {
  const { subject } = draft;
  const verdict =
    subject.verdicts.find((each) => each.proof?.reviewId === review.id && !each.carriedFrom) ??
    nativeVerdict(draft, review, body);
  if (!verdict) return;
  if (review.dismissed) withdraw(draft, verdict, "The review was dismissed on GitHub.");
  if (!verdict.native) return;

  const becameCertain = review.certainty === "certain" && !verdict.native.certain;
  Object.assign(verdict, { reviewer: userId(review.account.login), revision: review.commit, base: review.base });
  Object.assign(verdict.native, { account: review.account, certain: review.certainty === "certain" });
  if (!becameCertain || review.dismissed || !isCurrent(subject, verdict) || verdict.native.shared) return;
  const names = aliasesOf(draft, verdict.reviewer);
  for (const request of openRequests(subject)) if (names.includes(request.to)) request.state = "answered";
  arrive(draft, verdict);
}

function nativeVerdict(draft: Draft, review: GitHubReview, body: string): Verdict | undefined {
  const { subject } = draft;
  const shared = review.sharedBy.length > 0;
  const { account } = review;
  // A thread reply is an empty COMMENTED review; a comment under a shared login is at most somebody's proof.
  const saysNothing = body.trim() === "" || shared || account.bot || account.id === subject.opener?.account.id;
  if (review.state === "commented" && saysNothing) return undefined;

  const verdict: Verdict = {
    id: `review_${review.id}`,
    reviewer: userId(account.login),
    revision: review.commit,
    base: review.base,
    verdict: review.state,
    summary: body.length > SUMMARY_LENGTH ? `${body.slice(0, SUMMARY_LENGTH - 1).toWellFormed()}…` : body,
    findings: [],
    at: review.at,
    delivery: { kind: "delivered", proofUrl: review.url },
    proof: { kind: "review", id: review.id, reviewId: review.id },
    native: { account, shared, certain: false },
  };
  subject.verdicts.push(verdict);
  record(draft, "review_seen", verdict.reviewer, {
    verdictId: verdict.id,
    verdict: verdict.verdict,
    revision: review.commit,
    proofUrl: review.url,
    shared,
  });
  return verdict;
}
