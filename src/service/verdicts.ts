import type { Actor } from "../custody/actor.ts";
import type { Draft, View } from "../custody/draft.ts";
import type { Evaluation } from "../custody/evaluate/evaluate.ts";
import { presentVerdict } from "../custody/evaluate/status.ts";
import { recordAdvice } from "../custody/handoff/answer.ts";
import { answersOf, type Question } from "../custody/observe/observation.ts";
import { isRefusal, type Refusal, refuse } from "../custody/refusal.ts";
import { type Deliver, type DeliveryInput, deliver, type Means } from "../custody/review/delivery.ts";
import { artifactNamed } from "../custody/review/proof.ts";
import {
  type Conclusion,
  recordExternalVerdict,
  recordLocalVerdict,
  refuseIfApprovesBlocker,
} from "../custody/review/record-verdict.ts";
import { type Finding, sameArtifact, type Verdict } from "../custody/review/verdict.ts";
import { fitsGitHub } from "../text/review.ts";
import type { Context } from "./context.ts";
import type { Gathered } from "./gather.ts";
import { runCommand } from "./subjects.ts";

export type RecordVerdict = Omit<Conclusion, "findings"> & {
  subjectRef: string;
  clientMessageId: string;
  findings?: Finding[];
  leaseId?: string;
  generation?: number;
  delivery?: DeliveryInput;
  requestId?: string;
  evidence?: string[];
  acceptedSourceRef?: string;
  acceptedRevision?: string;
  handoffId?: string;
};

type Rule = (draft: Draft, means: Means) => Verdict | Refusal;

export async function recordVerdict(context: Context, caller: Actor, input: RecordVerdict) {
  const rule = ruleFor(caller, input);
  return isRefusal(rule) ? rule : runWithProof(context, caller, "record_verdict", input, rule);
}

export function deliverVerdict(context: Context, caller: Actor, input: Deliver & { subjectRef: string }) {
  return runWithProof(context, caller, "deliver", input, (draft, means) => deliver(draft, caller, input, means));
}

/** The fields that were sent say which route a verdict takes. */
function ruleFor(caller: Actor, input: RecordVerdict): Rule | Refusal {
  const {
    revision,
    verdict,
    summary,
    findings = [],
    clientMessageId,
    leaseId,
    generation,
    delivery,
    requestId,
    handoffId,
  } = input;
  const { evidence, acceptedSourceRef, acceptedRevision } = input;
  const conclusion = { revision, verdict, summary, findings };
  const lacking = (route: string, fields: Record<string, unknown>): Refusal => {
    const names = Object.keys(fields).filter((name) => fields[name] === undefined);
    return refuse("invalid_input", `${route} needs ${names.join(", ")}.`, "Add what is missing, and send it again.");
  };
  const external = (leaseId ?? generation ?? delivery) !== undefined;
  const blocker = refuseIfApprovesBlocker(conclusion);
  if (blocker) return blocker;

  if (requestId !== undefined) {
    if (external)
      return refuse(
        "wrong_route",
        "A local review has no lease or delivery.",
        "Send the requestId, or the lease, not both.",
      );
    if (!evidence?.length || !acceptedSourceRef || !acceptedRevision) {
      return lacking("A local verdict", { evidence: evidence?.[0], acceptedSourceRef, acceptedRevision });
    }
    const sent = { conclusion, clientMessageId, requestId, evidence, acceptedSourceRef, acceptedRevision };
    return (draft, means) => recordLocalVerdict(draft, caller, sent, means);
  }
  if (handoffId !== undefined && !external) return (draft) => recordAdvice(draft, caller, handoffId, conclusion);
  if (!leaseId || generation === undefined || !delivery) {
    return lacking("Without a requestId or an advisory handoffId, a verdict", { leaseId, generation, delivery });
  }
  return (draft, means) =>
    recordExternalVerdict(draft, caller, { conclusion, clientMessageId, leaseId, generation, delivery }, means);
}

function runWithProof(
  context: Context,
  caller: Actor,
  name: string,
  input: { subjectRef: string; delivery?: DeliveryInput },
  rule: Rule,
) {
  const proofOn = (view: View) => {
    const ref = input.delivery?.kind === "delivered" ? artifactNamed(view, input.delivery.proofUrl) : undefined;
    return isRefusal(ref) ? undefined : ref;
  };
  const alsoAsk = (view: View): Question[] => {
    const ref = proofOn(view);
    return ref ? [{ kind: "artifact", ref }] : [];
  };
  const withMeans = (draft: Draft, { observation }: Gathered): Verdict | Refusal => {
    const ref = proofOn(draft);
    // While the subject itself is in doubt, a verdict can only be pending.
    const read = draft.subject.known.failures.subject ? [] : answersOf(observation.facts, "artifact");
    const proof = read.find((fact) => sameArtifact(ref, fact.ref))?.answer;
    return rule(draft, { proof, fitsGitHub: (verdict) => fitsGitHub(draft, verdict) });
  };
  const reply = (verdict: Verdict, view: View, { gate }: Evaluation) => ({
    verdict: presentVerdict(view, gate, verdict),
  });
  return runCommand(context, caller, { name, input, alsoAsk, rule: withMeans, reply });
}
