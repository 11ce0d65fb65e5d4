import { expect, test } from "vitest";
import { gateOf, happens, OLGA, opened, turnOf, works } from "../model/scenes.ts";

function recordWithProof(world, caller, lease, review) {
  const { leaseId, generation, revision } = lease;
  const delivery = { kind: "delivered", proofUrl: review.url };
  return world.call(caller, "record_verdict", { leaseId, generation, revision, verdict: review.state, delivery });
}

test("an operator can record the review that they have just posted on GitHub", () => {
  const world = opened("stranger");
  const { lease } = world.call(OLGA, "claim", {});
  const review = happens(world, (github) => github.review("olga", "approved"));

  expect(recordWithProof(world, OLGA, lease, review).delivery?.kind).toBe("delivered");
  expect(world.status().verdicts).toMatchObject([{ reviewer: OLGA, counted: true }]);
});

test("an operator's review on GitHub completes the lease that their token holds", () => {
  const world = opened("stranger", { approvals: 2 });
  world.call(OLGA, "claim", {});
  happens(world, (github) => github.review("olga", "approved"));

  expect(world.call("agent:cy", "claim", {}).outcome).toBe("claimed");
});

test("recording an approval does not revive the request for changes that it replaced on GitHub", () => {
  const world = opened("stranger");
  happens(world, (github) => github.review("cy", "changes_requested"));
  happens(world, (github) => github.push("stranger"));
  const { lease } = world.call("agent:cy", "claim", {});
  const review = happens(world, (github) => github.review("cy", "approved"));
  recordWithProof(world, "agent:cy", lease, review);

  expect(gateOf(world)).toBe("clear");
});

test("rejecting an approval that was never delivered leaves its reviewer's request for changes standing", () => {
  const world = opened("stranger");
  works(world, "agent:cy", "review", "changes_requested");
  world.post();
  happens(world, (github) => github.push("stranger"));
  const pending = works(world, "agent:cy", "review", "approved", { kind: "pending_delivery", reason: "No network." });
  world.call(OLGA, "decide", { decision: "reject", verdictId: pending.id });

  expect(gateOf(world)).toBe("blocked");
});

test("a successor's observation lifts no request for changes once the App enforces", () => {
  const world = opened("stranger", { mode: "observe_only" });
  happens(world, (github) => github.review("bob", "changes_requested"));
  world.call(OLGA, "reassign", { to: "agent:cy", reason: "Bob is away." });
  works(world, "agent:cy", "review");
  world.setPolicy({});

  expect(gateOf(world)).toBe("blocked");
});

test("a reviewer who claimed again can answer although the request to revise was lifted meanwhile", () => {
  const world = opened("stranger");
  const { id } = works(world, "agent:cy", "review");
  world.post();
  world.call(OLGA, "decide", { decision: "revise", verdictId: id, note: "Look again." });
  world.call("agent:cy", "claim", {});
  world.call(OLGA, "decide", { decision: "approve" });

  expect(works(world, "agent:cy", "review").refused).toBeUndefined();
  expect(turnOf(world)).not.toContain("agent:cy review");
});
