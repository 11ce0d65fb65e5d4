import { randomUUID } from "node:crypto";
import type { PullRequest } from "../fake-github/index.ts";
import type { Caller } from "../support/caller.ts";

export const message = ({ subjectRef }: { subjectRef: string }) => ({ subjectRef, clientMessageId: randomUUID() });

export const note = (parts = {}) => ({
  what: "W",
  why: "Y",
  tradeoff: "T",
  openQuestions: "None",
  nextAction: "N",
  ...parts,
});

/** Claims the review, and returns the input of an approval that the App posts. */
export async function claim(agent: Caller, pull: PullRequest) {
  const { leaseId, generation, revision } = (await agent.ok("claim", { subjectRef: pull.subjectRef })).lease;
  const verdict = { verdict: "approved", summary: "Fine.", delivery: { kind: "post" } };
  return { ...message(pull), leaseId, generation, revision, ...verdict };
}

export async function review(agent: Caller, pull: PullRequest, verdict = {}) {
  return agent.ok("record_verdict", { ...(await claim(agent, pull)), ...verdict });
}

export function propose(from: Caller, to: Caller, subject: { subjectRef: string }, what: string) {
  return from.ok("hand_off", {
    ...message(subject),
    kind: "work",
    to: [to.name],
    note: note({ what }),
    action: { actionFamily: "implement", successorSlot: "implementer" },
    proposal: { lineageKey: what },
  });
}
