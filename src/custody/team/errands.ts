import { type ActorId, userId } from "../actor.ts";
import { type Draft, isObserving, newId, record, type View } from "../draft.ts";
import { DOUBTFUL_WRITE_MS, UNSEEN_WRITE_MS, type WriteOutcome } from "../review/posting.ts";
import type { Errand } from "../subject.ts";
import { later, type Time } from "../time.ts";

type Task = Errand extends infer Each ? (Each extends Errand ? Omit<Each, "id"> : never) : never;

export function addErrand(draft: Draft, task: Task): void {
  if (!isObserving(draft)) draft.subject.errands.push({ id: newId(draft, "errand"), ...task });
}

/** On a closed subject nothing can be looked up again, so an errand there is tried at most once. */
export function dueErrands(view: View, readAt: Time): Errand[] {
  return isObserving(view) ? [] : view.subject.errands.filter(({ notBefore }) => (notBefore ?? "") <= readAt);
}

export function beginErrand(draft: Draft, id: string, readAt: Time): boolean {
  const { subject } = draft;
  const errand = dueErrands(draft, readAt).find((each) => each.id === id);
  if (errand) errand.notBefore = later(draft.now, UNSEEN_WRITE_MS);
  if (subject.state !== "open") subject.errands = subject.errands.filter((each) => each !== errand);
  return errand !== undefined;
}

export function endErrand(draft: Draft, id: string, outcome: WriteOutcome<unknown>): void {
  const { subject } = draft;
  const errand = subject.errands.find((each) => each.id === id);
  if (!errand) return;
  if (outcome.kind === "doubtful" || outcome.kind === "not_sent") {
    errand.notBefore = outcome.kind === "doubtful" ? later(draft.now, DOUBTFUL_WRITE_MS) : undefined;
    return;
  }
  subject.errands = subject.errands.filter((each) => each !== errand);
  if (errand.kind === "say" || errand.kind === "react") return;
  // Read again: GitHub's reviewers box has changed, or somebody else must be picked.
  subject.sighting.lookAgainAt = draft.now;
  if (outcome.kind === "written" || errand.kind === "withdraw_request") return;
  reopenNeed(draft, userId(errand.login), outcome.reason);
  record(draft, "assignment_failed", undefined, { login: errand.login, reason: outcome.reason });
}

/** What this person was picked for is open again, to anybody but them. */
export function reopenNeed({ subject: { assignment } }: Draft, actor: ActorId, reason: string): void {
  const pick = assignment.picked?.find((each) => each.actor === actor);
  if (!pick) return;
  pick.refused = reason;
  assignment.served = assignment.served.filter((need) => need !== pick.need);
}

/** Takes the one right to create the status comment. */
export function beginStatusComment(draft: Draft, readAt: Time): boolean {
  const { statusComment } = draft.subject;
  if (statusComment.id !== undefined || (statusComment.notBefore ?? "") > readAt) return false;
  statusComment.notBefore = later(draft.now, UNSEEN_WRITE_MS);
  return true;
}

/** `written` is the comment's id, or null if it turned out to have been deleted. */
export function endStatusComment(draft: Draft, digest: string, outcome: WriteOutcome<number | null>): void {
  const { subject } = draft;
  const { id } = subject.statusComment;
  if (outcome.kind === "written")
    subject.statusComment = outcome.written === null ? { notBefore: draft.now } : { id: outcome.written, digest };
  else if (outcome.kind === "refused") subject.statusComment = { id, digest };
  else
    subject.statusComment =
      id === undefined && outcome.kind === "doubtful" ? { notBefore: later(draft.now, DOUBTFUL_WRITE_MS) } : { id };
}
