import { isUser, nameOf } from "../actor.ts";
import { classify } from "../authorship.ts";
import type { View } from "../draft.ts";
import { awaited, holderOf, openDuo } from "../duo/duo.ts";
import { type Handoff, isSlotlessReview, openRequests, owedBy } from "../handoff/handoff.ts";
import {
  hasFailed,
  holderFor,
  isSlotTaken,
  isUnfinished,
  type Lease,
  type Slot,
  unfinishedLease,
} from "../review/lease.ts";
import { isPending } from "../review/verdict.ts";
import { short } from "../subject.ts";
import type { Step } from "./step.ts";

/** The steps that somebody has been given, whatever the gate says: leases, requests, deliveries and handoffs. */
export function workSteps(view: View): Step[] {
  const { subject } = view;
  const revision = short(subject.revision);
  const steps: Step[] = [
    ...subject.leases.filter(isUnfinished).flatMap((lease) => leaseSteps(view, lease)),
    ...openRequests(subject).map(({ id, from, to, at }) => ({
      action: "review",
      actor: to,
      since: at,
      detail: `${nameOf(from)} asked ${nameOf(to)} to review ${revision}.`,
      next: "record_verdict with the requestId, evidence, acceptedSourceRef and acceptedRevision. No claim is needed.",
      requestId: id,
    })),
    ...subject.verdicts.filter(isPending).map((verdict) => ({
      action: "deliver",
      actor: verdict.reviewer,
      since: verdict.at,
      detail: `The review by ${nameOf(verdict.reviewer)} of ${revision} is not on GitHub yet.`,
      next:
        verdict.posting || verdict.unverifiedProof
          ? "Nothing: the App is finishing it."
          : "deliver with the verdictId.",
      verdictIds: [verdict.id],
    })),
    ...subject.handoffs.flatMap((each) => (isSlotlessReview(each) ? claimSteps(view, each) : handoffSteps(each))),
  ];
  // No formal verdict is taken while the author is unknown, so until then it is nobody's turn to give one.
  return classify(view).kind === "unknown" ? steps.filter(({ action, aside }) => action !== "review" || aside) : steps;
}

/** A review asked for without its slot. While another holds the slot, only a person on GitHub can go ahead. */
function claimSteps(view: View, handoff: Handoff): Step[] {
  const lease = unfinishedLease(view.subject, "review");
  const taken = isSlotTaken(view);
  return handoffSteps(handoff).flatMap((step) => {
    if (!step.actor || isUser(step.actor)) return { ...step, next: "Review it on GitHub." };
    const holds = holderFor(view, lease, step.actor)?.state === "working" && !openDuo(view.subject);
    return taken && !holds ? [] : { ...step, leaseId: lease?.leaseId };
  });
}

const WORK: Record<Slot, { action: string; doing: string; next: string }> = {
  review: { action: "review", doing: "reviewing", next: "record_verdict with the lease's leaseId and generation." },
  implement: { action: "implement", doing: "implementing", next: "release with the outcome done." },
  task_done: { action: "verify", doing: "verifying", next: "release with the outcome done." },
};

function leaseSteps({ subject }: View, lease: Lease): Step[] {
  const { leaseId, slot } = lease;
  const duo = openDuo(subject);
  if (duo?.leaseId === leaseId) {
    return awaited(duo).map((axis) => {
      const actor = holderOf(duo, axis);
      const since = lease.holders.find((holder) => holder.actor === actor)?.since ?? duo.since;
      const detail = `${nameOf(actor)} is reviewing ${axis} in ${short(duo.revision)}.`;
      return {
        action: "review",
        actor,
        since,
        detail,
        next: "record_axis with the duo's id, scope and axis.",
        leaseId,
        axis,
      };
    });
  }
  const { action, doing, next } = WORK[slot];
  const handoffId = subject.handoffs.find((each) => each.leaseId === leaseId && each.state === "sent")?.id;
  const steps: Step[] = lease.holders
    .filter(({ state }) => state === "working")
    .map(({ actor, since }) => ({
      action,
      actor,
      since,
      detail: `${nameOf(actor)} is ${doing} ${short(lease.revision)}.`,
      next: slot === "review" && isUser(actor) ? "Review it on GitHub." : next,
      leaseId,
      handoffId,
    }));

  // A failed holder of an ordinary review is answered by the open offer, if the gate still needs a review at all.
  const failed = lease.holders.find(hasFailed);
  if (failed && (slot !== "review" || lease.holders.length > 1)) {
    const detail = `${nameOf(failed.actor)} stopped ${doing} ${short(lease.revision)}; another can take over.`;
    const take = `claim with the actionFamily ${slot} and \`replace\`.`;
    steps.push({ action, audience: "takers", since: failed.since, detail, next: take, leaseId, handoffId });
  }
  return steps;
}

function handoffSteps(handoff: Handoff): Step[] {
  const { id: handoffId, at: since, from } = handoff;
  if (handoff.state === "proposed") {
    const detail = `${nameOf(from)} proposed work, which waits for an operator's decision.`;
    return [{ action: "decide", audience: "operators", since, detail, next: "decide with the handoffId.", handoffId }];
  }
  if (handoff.leaseId) return [];
  const verdictIds = handoff.verdictId ? [handoff.verdictId] : undefined;
  return owedBy(handoff).map((actor) => {
    const { says, ...step } = askedBy(handoff);
    return {
      ...step,
      actor,
      since,
      detail: `${nameOf(from)} ${says.replace("…", nameOf(actor))}.`,
      handoffId,
      verdictIds,
    };
  });
}

function askedBy({ kind, advisory, sentBackTo }: Handoff): Pick<Step, "action" | "next" | "aside"> & { says: string } {
  switch (kind) {
    case "review":
      return advisory
        ? {
            action: "review",
            says: "asked … for private advice",
            next: "record_verdict with the handoffId and the verdict commented.",
            aside: true,
          }
        : { action: "review", says: "asked … for a review", next: "claim, then record_verdict." };
    case "work":
      return { action: "implement", says: "passed work to …", next: "answer_handoff when it is done." };
    case "decision":
      return { action: "decide", says: "asked … for a decision", next: "answer_handoff with your decision as `text`." };
    case "discussion":
      return {
        action: "discuss",
        says: "asked what … thinks",
        next: "answer_handoff; the sender's own view is shown after that.",
        aside: true,
      };
    case "notice":
      return {
        action: "read",
        says: "has news for …",
        next: "Nothing is owed. answer_handoff without `text` dismisses it.",
        aside: true,
      };
    case "revision":
      return {
        action: "revise",
        says: "sent it back to …, which spends no repair round",
        next: REVISE_NEXT[sentBackTo ?? "author"],
      };
  }
}

const REVISE_NEXT = {
  author: "Push a new revision, or answer_handoff with `text`.",
  reviewer: "Review again and record_verdict (with the requestId, or after a claim), or answer_handoff with `text`.",
  proposer: "hand_off again with the same lineageKey, or answer_handoff with `text`.",
};
