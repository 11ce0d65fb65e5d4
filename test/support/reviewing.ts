import { randomUUID } from "node:crypto";
import type { FakeGitHub, Issue, PullRequest } from "../fake-github/index.ts";
import type { Caller, Json } from "./caller.ts";

export const POST = { kind: "post" };
export const PENDING = { kind: "pending_delivery", reason: "I have no network." };
export const provedBy = ({ url }: { url: string }) => ({ kind: "delivered", proofUrl: url });

/** A lease, with the subject that it is for. */
export async function claim(caller: Caller, { subjectRef }: Issue, more: object = {}): Promise<Json> {
  const { outcome, lease } = await caller.ok("claim", { subjectRef, ...more });
  if (outcome === "safe_wait") throw new Error(`${caller.name} was told to wait for ${lease.holders}.`);
  return { ...lease, subjectRef };
}

export const replacing = ({ leaseId, generation }: Json) => ({ replace: { leaseId, expectedGeneration: generation } });

export function releasing({ subjectRef, leaseId, generation }: Json, outcome = "failed") {
  return { subjectRef, leaseId, generation, outcome, reason: "Out of quota." };
}

/** The input of record_verdict: an approval for the App to post, unless `more` says otherwise. */
export function verdictUnder({ subjectRef, leaseId, generation, revision }: Json, more: object = {}) {
  const said = { verdict: "approved", summary: "I read it.", delivery: POST, clientMessageId: randomUUID() };
  return { subjectRef, leaseId, generation, revision, ...said, ...more };
}

/** Claims a subject, records a verdict and returns it. */
export async function review(caller: Caller, subject: Issue, more: object = {}): Promise<Json> {
  return (await caller.ok("record_verdict", verdictUnder(await claim(caller, subject), more))).verdict;
}

export const declaring = ({ subjectRef, head }: PullRequest, author?: string) => ({
  subjectRef,
  revision: head,
  author,
});

export async function historyOf(caller: Caller, { subjectRef }: Issue, type?: string): Promise<Json[]> {
  const { events } = await caller.ok("history", { subjectRef });
  return events.filter((event: Json) => type === undefined || event.type === type);
}

export async function inboxOf(caller: Caller, { subjectRef }: Issue): Promise<Json[]> {
  return (await caller.ok("inbox")).items.filter((item: Json) => item.subjectRef === subjectRef);
}

/** `success`, `failure`, `in_progress`, or nothing. */
export const checkOn = ({ check }: PullRequest): string | undefined => check?.conclusion ?? check?.status;

export const wasEverGreen = ({ repo }: PullRequest, sha: string): boolean =>
  repo.checks.writes.some(({ headSha, conclusion }) => headSha === sha && conclusion === "success");

/** GitHub's times are whole seconds, and a tie fails closed. This puts what follows plainly after what came before. */
export function secondsPass(github: FakeGitHub): void {
  github.clockOffsetMs += 2000;
}
