import { randomUUID } from "node:crypto";
import type { Caller, Json } from "./caller.ts";

/** A pull request of the fake GitHub, or any subject with its revision as `head`. */
type Target = { subjectRef: string; head?: string };

export const NOTE = {
  what: "Adds a guard.",
  why: "Two writers raced.",
  tradeoff: "None",
  openQuestions: "None",
  nextAction: "Read the test.",
};

export const SLOT = {
  review: { actionFamily: "review", successorSlot: "reviewer" },
  implement: { actionFamily: "implement", successorSlot: "implementer" },
  verify: { actionFamily: "task_done", successorSlot: "verifier" },
};

export const agentId = ({ name }: Caller): string => `agent:${name}`;

/** The input of a write that creates something. */
export const message = ({ subjectRef }: Target, fields: object = {}): Json => ({
  subjectRef,
  clientMessageId: randomUUID(),
  ...fields,
});

export const request = (subject: Target, fields: object = {}): Json =>
  message(subject, { revision: subject.head, note: NOTE, ...fields });

export const handoff = (subject: Target, kind: string, to: (Caller | string)[], fields: object = {}): Json =>
  message(subject, {
    kind,
    to: to.map((each) => (typeof each === "string" ? each : each.name)),
    note: NOTE,
    ...fields,
  });

/** The verdict that answers an inbox item, by the route that the item names. */
export function verdictFor(item: Json, verdict: string, fields: object = {}): Json {
  const { revision, requestId, lease, handoffId } = item;
  const route = requestId
    ? { requestId, evidence: ["npm test"], acceptedSourceRef: "README.md", acceptedRevision: "1" }
    : lease
      ? { leaseId: lease.leaseId, generation: lease.generation, delivery: { kind: "post" } }
      : { handoffId };
  return message(item, { revision, verdict, summary: "Read it.", ...route, ...fields });
}

export const releaseOf = ({ subjectRef }: Target, { leaseId, generation }: Json, outcome: string): Json => ({
  subjectRef,
  leaseId,
  generation,
  outcome,
  reason: "That is all.",
});

export async function inboxOf(caller: Caller, { subjectRef }: Target): Promise<Json[]> {
  const { items } = await caller.ok("inbox", { limit: 200 });
  return items.filter((item: Json) => item.subjectRef === subjectRef);
}

export async function itemOf(caller: Caller, subject: Target, action: string): Promise<Json> {
  const items = await inboxOf(caller, subject);
  const item = items.find((each) => each.action === action);
  if (!item) throw new Error(`${caller.name} has no ${action} item, only: ${items.map((each) => each.action)}`);
  return item;
}

/** Answers the review in the caller's inbox, and returns the verdict. */
export async function reviews(caller: Caller, subject: Target, verdict: string, fields: object = {}): Promise<Json> {
  const item = await itemOf(caller, subject, "review");
  const isHeld = item.lease || item.requestId || item.reviewMode !== "formal";
  const claimed = isHeld ? {} : await caller.ok("claim", { subjectRef: item.subjectRef, replace: item.replace });
  return (await caller.ok("record_verdict", verdictFor({ ...item, ...claimed }, verdict, fields))).verdict;
}

/** Whose turn it is, without the numbers that keep one scene's names from another's. */
export async function turnOf(caller: Caller, subject: Target): Promise<string[]> {
  const { turn } = await caller.status(subject);
  return turn.map(({ actor = "anyone", action }: Json) => `${actor.replace(/^\w+:|-\d+$/g, "")} ${action}`);
}
