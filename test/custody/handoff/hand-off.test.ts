import { expect, test } from "vitest";
import { OLGA, opened, turnOf, works } from "../model/scenes.ts";

test("an operator's token answers a handoff that was sent to its login", () => {
  const world = opened("bob");
  world.call("agent:cy", "hand_off", { kind: "decision", to: ["user:olga"] });

  expect(works(world, OLGA, "decide").state).toBe("done");
});

test("an operator's token finishes a lease that was given to its login", () => {
  const world = opened("bob");
  world.call("agent:cy", "hand_off", { kind: "work", to: ["user:olga"], action: { actionFamily: "implement" } });
  works(world, OLGA, "implement");

  expect(world.status().leases).toMatchObject([{ state: "completed" }]);
});

test("one person under two names is not two parallel holders", () => {
  const action = { actionFamily: "review", mode: "parallel", parallelIntent: "Two views." };
  const answer = opened("bob").call("agent:cy", "hand_off", { kind: "review", to: [OLGA, "user:olga"], action });

  expect(answer.refused).toBe("invalid_input");
});

test("a review asked for without its slot waits for the holder, and then carries what replaces them", () => {
  const world = opened("bob");
  world.call("agent:dee", "claim", {});
  world.call(OLGA, "hand_off", { kind: "review", to: ["agent:cy"] });
  expect(turnOf(world)).toEqual(["agent:dee review"]);

  world.wait(31 * 60_000);
  expect(works(world, "agent:cy", "review").reviewer).toBe("agent:cy");
});
