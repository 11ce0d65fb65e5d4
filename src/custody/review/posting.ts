import { type Draft, isObserving, record, type View } from "../draft.ts";
import { later, type Time } from "../time.ts";
import { pendingFor } from "./delivery.ts";
import { type ArtifactRef, isPending, type Verdict, verdictById } from "./verdict.ts";

/** A write whose end nobody saw may still land: this outlasts the request's time-out and GitHub's stale reads. */
export const UNSEEN_WRITE_MS = 20_000;
/** After a 5xx or a time-out, how long GitHub is given to show the write before it is tried again. */
export const DOUBTFUL_WRITE_MS = 5_000;

export type WriteOutcome<Written> =
  { kind: "written"; written: Written } | { kind: "doubtful" | "not_sent" | "refused"; reason: string };

/** The verdicts that may be posted now. `readAt` is when the read began that did not show them on GitHub. */
export function duePostings(view: View, readAt: Time): Verdict[] {
  if (isObserving(view) || view.subject.state !== "open") return [];
  return view.subject.verdicts.filter(
    ({ posting }) => posting && !posting.posted && (posting.notBefore ?? "") <= readAt,
  );
}

/** Takes the one right to post a verdict, if it is still due. */
export function beginPosting(draft: Draft, verdictId: string, readAt: Time): boolean {
  const verdict = duePostings(draft, readAt).find(({ id }) => id === verdictId);
  if (!verdict) return false;
  verdict.posting = { notBefore: later(draft.now, UNSEEN_WRITE_MS) };
  verdict.mayBePosted = true;
  return true;
}

export function endPosting(draft: Draft, verdictId: string, outcome: WriteOutcome<ArtifactRef>): void {
  const verdict = verdictById(draft.subject, verdictId);
  if (!verdict?.posting) return;
  if (outcome.kind === "written") {
    verdict.posting = { posted: outcome.written };
    return;
  }
  if (outcome.kind === "refused") {
    verdict.posting = undefined;
    record(draft, "posting_failed", verdict.reviewer, { verdictId, reason: outcome.reason });
  } else {
    verdict.posting = outcome.kind === "doubtful" ? { notBefore: later(draft.now, DOUBTFUL_WRITE_MS) } : {};
  }
  const then = outcome.kind === "refused" ? "Post it yourself, or call deliver to try again." : "The App keeps trying.";
  if (isPending(verdict)) verdict.delivery = pendingFor(verdict.reviewer, `${outcome.reason} ${then}`);
}
