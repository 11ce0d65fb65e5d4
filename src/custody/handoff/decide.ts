import { type Actor, type ActorId, isUser, nameOf } from "../actor.ts";
import { classify } from "../authorship.ts";
import { type Draft, record } from "../draft.ts";
import { refuseIfMoved, refuseIfTerminal, refuseIfUnknown } from "../fences.ts";
import { isRefusal, type Refusal, refuse } from "../refusal.ts";
import { withdraw } from "../review/delivery.ts";
import { failHolder, leaseById, presentLease, setHolder } from "../review/lease.ts";
import { refuseHolder, takeSlot } from "../review/slots.ts";
import { isAlive } from "../review/standing.ts";
import { type Verdict, verdictById } from "../review/verdict.ts";
import { handoffNamed } from "./answer.ts";
import { recordSent } from "./hand-off.ts";
import { addAnswer, addHandoff, type Handoff, openRequests, openRevisionRequests, sendNotice } from "./handoff.ts";
import { lacksToken, tellOnGitHub } from "./receivers.ts";
import { escalations } from "./repairs.ts";

export type OperatorDecision = {
  decision: "approve" | "revise" | "reject";
  revision?: string;
  note?: string;
  handoffId?: string;
  verdictId?: string;
};

const invalid = (detail: string, next: string): Refusal => refuse("invalid_input", detail, next);

/** An operator's answer to a result: a handoff, a verdict, or with neither named, the subject's own work. */
export function decideResult(draft: Draft, operator: Actor, command: OperatorDecision): Refusal | undefined {
  const { decision, note, handoffId, verdictId } = command;
  const refusal = refuseIfTerminal(draft) ?? refuseIfMoved(draft, command.revision);
  if (refusal) return refusal;
  if (handoffId && verdictId)
    return invalid("A decision is about one thing.", "Send handoffId or verdictId, not both.");
  if (decision === "revise" && !note) return invalid("Revise needs a note.", "Say in `note` what should change.");

  const handoff = handoffId === undefined ? undefined : handoffNamed(draft, handoffId);
  if (isRefusal(handoff)) return handoff;
  const verdict = verdictById(draft.subject, verdictId);
  if (verdictId && !verdict)
    return refuse("not_found", `There is no verdict ${verdictId} here.`, "Take its id from status.");

  record(draft, "decided", operator.id, { decision, note, handoffId, verdictId });
  draft.subject.quiet = false;
  if (handoff) return decideHandoff(draft, operator, handoff, command);
  if (decision === "approve") return accept(draft, operator, verdict);
  if (verdict) return decideVerdict(draft, operator, verdict, command);
  if (decision === "reject") return invalid("There is nothing named to reject.", "Send a verdictId or a handoffId.");

  const { actor } = classify(draft);
  if (!actor) return refuseIfUnknown(draft);
  for (const each of escalations(draft)) each.repair = "by_person";
  return sendBack(draft, operator, actor, { sentBackTo: "author", text: note });
}

/** Approving lifts what people had sent back, and lets an escalated repair go on. It is no review. */
function accept(draft: Draft, operator: Actor, verdict: Verdict | undefined): undefined {
  for (const request of openRevisionRequests(draft.subject)) {
    if (verdict && request.verdictId !== verdict.id) continue;
    request.state = "done";
    request.answers.push({ actor: operator.id, at: draft.now });
    const local = draft.subject.requests.find(
      ({ id }) => id === verdictById(draft.subject, request.verdictId)?.local?.requestId,
    );
    if (local?.state === "open") local.state = "answered";
  }
  for (const each of escalations(draft)) if (!verdict || each === verdict) each.repair = "by_person";
}

function decideVerdict(
  draft: Draft,
  operator: Actor,
  verdict: Verdict,
  { decision, note }: OperatorDecision,
): Refusal | undefined {
  if (decision === "reject") {
    accept(draft, operator, verdict);
    withdraw(draft, verdict, `${nameOf(operator.id)} dismissed it${note ? `: ${note}` : "."}`, operator.id);
    return undefined;
  }
  if (!isAlive(draft, verdict))
    return invalid(`That verdict is ${verdict.delivery.kind}.`, "Name one that still stands.");
  if (verdict.repair === "escalated") verdict.repair = "by_person";
  const request = draft.subject.requests.find(({ id }) => id === verdict.local?.requestId);
  const isAsked = openRequests(draft.subject).some(({ to }) => to === request?.to);
  if (request?.state === "answered" && request.revision === draft.subject.revision && !isAsked)
    Object.assign(request, { state: "open", declined: undefined });
  return sendBack(draft, operator, verdict.reviewer, { sentBackTo: "reviewer", verdictId: verdict.id, text: note });
}

function sendBack(
  draft: Draft,
  operator: Actor,
  to: ActorId,
  fields: Pick<Handoff, "sentBackTo" | "verdictId" | "proposalId" | "text">,
): undefined {
  for (const older of openRevisionRequests(draft.subject)) {
    const isSame = older.sentBackTo === fields.sentBackTo && older.proposalId === fields.proposalId;
    if (isSame && older.to.includes(to)) older.state = "superseded";
  }
  // The newer word of an operator outweighs an earlier override.
  if (fields.sentBackTo !== "proposer") draft.subject.override = undefined;
  addHandoff(draft, { kind: "revision", from: operator.id, to: [to], ...fields });
  // Somebody who has no token and no session wrote the note in a comment, where it can already be read.
  const wasComment = isUser(operator.id) && operator.repos.length === 0;
  if (!wasComment) tellOnGitHub(draft, to, `${nameOf(operator.id)} sent this back to you.\n\n${fields.text}`);
}

function decideHandoff(
  draft: Draft,
  operator: Actor,
  handoff: Handoff,
  command: OperatorDecision,
): Refusal | undefined {
  const { decision, note } = command;
  if (handoff.lineageKey !== undefined && handoff.state === "superseded") {
    return refuse(
      "proposal_superseded",
      "A newer proposal has replaced that one.",
      "Decide the newer one; status lists it.",
    );
  }
  if (handoff.state === "proposed" || handoff.state === "sent_back")
    return decideProposal(draft, operator, handoff, command);
  if (handoff.state !== "sent")
    return refuse("nothing_new", `That handoff is ${handoff.state}.`, "Read the status again.");
  if (handoff.leaseId) return endPeoplesWork(draft, handoff, command);
  if (decision === "revise" && (handoff.kind === "revision" || handoff.kind === "notice"))
    return invalid("That handoff is no result to send back.", "Name a verdict, or nothing to reach the author.");

  const text = `${decision}${note ? `: ${note}` : ""}`;
  addAnswer(draft, handoff, operator.id, text);
  handoff.state = decision === "reject" ? "rejected" : "done";
  if (decision === "revise") return sendBack(draft, operator, handoff.from, { sentBackTo: "proposer", text: note });
  const news = `${nameOf(operator.id)} decided: ${decision}.`;
  sendNotice(draft, operator.id, handoff.from, { news, text: note });
  return undefined;
}

/** A person without a token cannot release a lease as done, so an operator says how their work ended. */
function endPeoplesWork(draft: Draft, handoff: Handoff, { decision, note }: OperatorDecision): Refusal | undefined {
  const lease = leaseById(draft.subject, handoff.leaseId);
  const people = lease?.holders.filter(({ actor, state }) => state === "working" && lacksToken(draft, actor)) ?? [];
  if (!lease || lease.slot === "review" || people.length === 0 || decision === "revise")
    return invalid("That handoff has already given out a lease.", "Use reassign to move the work.");
  for (const holder of people) {
    if (decision === "approve") setHolder(lease, holder, "answered");
    else failHolder(draft, lease, holder, "canceled", note ?? "An operator ended it.");
  }
  return undefined;
}

function decideProposal(
  draft: Draft,
  operator: Actor,
  proposal: Handoff,
  { decision, note }: OperatorDecision,
): Refusal | undefined {
  const { action, to, from } = proposal;
  if (!action && decision !== "reject" && draft.repository.policy.policy.proposals === "required") {
    return invalid(
      "This proposal carries no action, and the policy requires one.",
      "Reject it, so that it is sent again with one.",
    );
  }
  for (const request of openRevisionRequests(draft.subject)) {
    if (request.proposalId === proposal.id) request.state = "done";
  }
  if (decision === "revise") {
    proposal.state = "sent_back";
    return sendBack(draft, operator, from, { sentBackTo: "proposer", proposalId: proposal.id, text: note });
  }
  if (decision === "reject") {
    proposal.state = "rejected";
    sendNotice(draft, operator.id, from, { news: `${nameOf(operator.id)} rejected the proposal.`, text: note });
    return undefined;
  }
  const taking =
    action &&
    (to.map((actor) => refuseHolder(draft, action.slot, actor)).find(Boolean) ??
      takeSlot(draft, action.slot, to, action));
  if (isRefusal(taking)) return taking;
  if (taking?.outcome === "safe_wait") {
    const carries = { lease: presentLease(taking.lease) };
    return refuse(
      "holder_still_active",
      "Somebody already holds that slot.",
      "Reject the proposal, or use reassign.",
      carries,
    );
  }
  const { revision } = draft.subject;
  Object.assign(proposal, { state: "sent", at: draft.now, revision, leaseId: taking?.lease.leaseId });
  if (action?.slot === "review") draft.subject.instructions = proposal.instructions;
  recordSent(draft, proposal, operator.id);
  return undefined;
}
