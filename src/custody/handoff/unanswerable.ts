import type { ActorId } from "../actor.ts";
import { barFrom, classify } from "../authorship.ts";
import { type Draft, record } from "../draft.ts";
import { openDuo } from "../duo/duo.ts";
import { failHolder, fenceLease, isUnfinished } from "../review/lease.ts";
import { isSlotlessReview, openRequests, owedBy } from "./handoff.ts";

/** Ends the reviews that a later word on authorship has made impossible, so that nobody is waited for in vain. */
export function endUnanswerable(draft: Draft): void {
  const { subject } = draft;
  const author = classify(draft);
  if (author.kind === "unknown") return;
  const barOf = (actor: ActorId): string | undefined => barFrom(draft, author, actor);

  for (const lease of subject.leases.filter((each) => each.slot === "review" && isUnfinished(each))) {
    if (author.intent === "local" && openDuo(subject)?.leaseId !== lease.leaseId) {
      fenceLease(draft, lease, "It is an agent's work, which is reviewed by request.");
    } else {
      for (const holder of lease.holders.filter(({ state }) => state === "working")) {
        const bar = barOf(holder.actor);
        if (bar) failHolder(draft, lease, holder, "unavailable", bar);
      }
    }
  }
  for (const request of openRequests(subject)) {
    const why = author.intent === "local" ? barOf(request.to) : "Its review must now end on GitHub.";
    if (!why) continue;
    request.state = "fenced";
    record(draft, "request_fenced", undefined, { requestId: request.id, why });
  }
  for (const handoff of subject.handoffs.filter(isSlotlessReview)) {
    const owed = owedBy(handoff);
    const able = author.intent === "local" ? [] : owed.filter((actor) => !barOf(actor));
    if (able.length === owed.length) continue;
    if (able.length > 0) {
      handoff.to = handoff.to.filter((actor) => able.includes(actor) || !owed.includes(actor));
    } else {
      handoff.state = "fenced";
      record(draft, "handoff_fenced", undefined, { handoffId: handoff.id, why: "Its receiver can no longer review." });
    }
  }
}
