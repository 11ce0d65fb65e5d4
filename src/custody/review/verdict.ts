import type { Account, ActorId } from "../actor.ts";
import type { Subject } from "../subject.ts";
import type { Time } from "../time.ts";

export type VerdictWord = "approved" | "changes_requested" | "commented";

export type Finding = {
  title: string;
  severity: "blocker" | "high" | "medium" | "low" | "note";
  id?: string;
  confidence?: "high" | "medium" | "low";
  path?: string;
  line?: number;
  evidence?: string;
  fix?: string;
};

export type Delivery =
  | { kind: "delivered"; proofUrl: string }
  | { kind: "pending_delivery"; owner: ActorId; reason: string }
  | { kind: "returned"; to: ActorId }
  | { kind: "observed" }
  | { kind: "superseded" }
  | { kind: "withdrawn"; reason: string };

export type ArtifactRef = { kind: "review" | "review_comment" | "comment"; id: number };

/** The App's own posting of a verdict. An attempt whose outcome is unknown is not repeated before `notBefore`. */
export type Posting = { notBefore?: Time; posted?: ArtifactRef };

export type Verdict = {
  id: string;
  reviewer: ActorId;
  revision: string;
  base: string;
  verdict: VerdictWord;
  summary: string;
  findings: Finding[];
  at: Time;
  delivery: Delivery;

  leaseId?: string;
  proof?: ArtifactRef & { reviewId?: number };
  /** When its proof was read back. */
  provenAt?: Time;
  /** A proof that was sent while GitHub could not be reached. */
  unverifiedProof?: ArtifactRef;
  posting?: Posting;
  /** The App has sent it at least once, so it may turn up on GitHub even after its reviewer chose another delivery. */
  mayBePosted?: boolean;
  postedUrl?: string;
  /** Observed only: whether it would have been delivered without anybody's further help. */
  wouldBeDelivered?: boolean;

  /** An ordinary review on GitHub, rather than one recorded with a token. */
  native?: { account: Account; shared: boolean; certain: boolean };
  local?: { requestId: string; evidence: string[]; acceptedSourceRef: string; acceptedRevision: string };
  duo?: { id: string; partner?: ActorId; objectors: ActorId[]; ofWholeChange: boolean };
  carriedFrom?: string;

  /** Withdrawn before it had any effect, so it does not take the place of its reviewer's earlier word. */
  neverCounted?: boolean;
  /** Its reviewer was asked again, and has answered. */
  replaced?: boolean;
  /** Of a request for changes: who took over from its reviewers, and whose place has been answered for. */
  successors?: { from: ActorId; to: ActorId }[];
  liftedFor?: ActorId[];
  /** Of an agent's request for changes on an agent's work. */
  repair?: "owed" | "spent" | "escalated" | "by_person";
};

export function verdictById(subject: Subject, id: string | undefined): Verdict | undefined {
  return subject.verdicts.find((verdict) => verdict.id === id);
}

export const isObjection = (verdict: Verdict): boolean => verdict.verdict === "changes_requested";
export const isPending = (verdict: Verdict): boolean => verdict.delivery.kind === "pending_delivery";

export const sameArtifact = (a: ArtifactRef | undefined, b: ArtifactRef): boolean =>
  a?.kind === b.kind && a.id === b.id;

/** Everybody who took part in a verdict: a duo's report has two. */
export function reviewersOf(verdict: Verdict): ActorId[] {
  return verdict.duo?.partner ? [verdict.reviewer, verdict.duo.partner] : [verdict.reviewer];
}

/** Whose standing a verdict sets. In a duo's request for changes, only those whose own axis asked for them. */
export function voicesOf(verdict: Verdict): ActorId[] {
  return verdict.duo && isObjection(verdict) ? verdict.duo.objectors : reviewersOf(verdict);
}
