import { expect, test } from "vitest";
import { happens, OLGA, opened, turnOf } from "../model/scenes.ts";

function expectRepeatToChangeNothing(world, input) {
  const { subject, history } = structuredClone({ subject: world.subject, history: world.history });
  expect(world.command(OLGA, "reassign", input)).toBeUndefined();
  expect([world.subject, world.history]).toEqual([subject, history]);
}

test("moving an objector's review twice moves it once", () => {
  const world = opened("stranger");
  happens(world, (github) => github.review("bob", "changes_requested"));
  const input = { from: "bob", to: "agent:cy", reason: "Bob is away." };
  world.call(OLGA, "reassign", input);

  expectRepeatToChangeNothing(world, input);
});

test("everything that one actor holds moves at once", () => {
  const world = opened("bob");
  world.call("agent:dee", "claim", {});
  world.call("agent:dee", "claim", { actionFamily: "task_done" });
  const input = { to: "agent:cy", reason: "Out of quota." };
  world.call(OLGA, "reassign", input);

  expect(turnOf(world)).toEqual(["agent:cy review", "agent:cy verify"]);
  expectRepeatToChangeNothing(world, input);
});

test("a person who has only remarked on it can be given the review", () => {
  const world = opened("stranger");
  happens(world, (github) => github.review("bob", "commented"));
  world.call(OLGA, "reassign", { to: "user:bob", reason: "He knows it." });

  expect(turnOf(world)).toEqual(["user:bob review"]);
});

test("a request moves together with its reviewer's axis of a duo", () => {
  const world = opened("shared");
  const revision = world.github.head;
  world.call("agent:ada", "request_review", { revision, to: "agent:cy" });
  world.call("agent:cy", "start_duo", { revision, partner: "agent:dee" });
  world.call(OLGA, "reassign", { from: "cy", to: "agent:bea", reason: "Out of quota." });

  expect(world.inbox("agent:cy")).toEqual([]);
});

test("an operator who takes the review of an agent's work leaves its other work where it is", () => {
  const world = opened("shared");
  world.call("agent:ada", "declare_author", { revision: world.github.head });
  world.call("agent:cy", "claim", { actionFamily: "implement" });
  world.call(OLGA, "reassign", { to: OLGA, reason: "I will read it." });

  expect(turnOf(world)).toEqual(["agent:cy implement", `${OLGA} review`]);
});
