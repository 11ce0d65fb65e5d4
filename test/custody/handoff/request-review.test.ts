import { expect, test } from "vitest";
import { happens, OLGA, opened, turnOf, works } from "../model/scenes.ts";

const ask = (world, to?) => world.call("agent:ada", "request_review", { revision: world.github.head, to });

test("after a reviewer has only commented, another is picked", () => {
  const world = opened("shared");
  ask(world, "agent:cy");
  works(world, "agent:cy", "review", "commented");

  expect(ask(world).to).toBe("agent:bea");
});

test("asking again with nothing new is refused, and does not move on to another reviewer", () => {
  const world = opened("shared");
  ask(world);

  expect(ask(world).refused).toBe("nothing_new");
});

test("an operator whose request for changes stands is the one who is asked again", () => {
  const world = opened("shared");
  ask(world, OLGA);
  works(world, OLGA, "review", "changes_requested");
  happens(world, (github) => github.push("shared"));

  expect(ask(world).to).toBe(OLGA);
});

test("the author can ask for the review of a revision that a co-author has declared", () => {
  const world = opened("shared");
  ask(world, "agent:cy");
  happens(world, (github) => github.push("shared"));
  world.call("agent:bea", "declare_author", { revision: world.github.head });

  expect(ask(world).to).toBe("agent:cy");
});

test("the author is not told to ask an agent when every other agent is away", () => {
  const world = opened("shared", { away: ["agent:bea", "agent:cy", "agent:dee"] });
  world.call("agent:ada", "declare_author", { revision: world.github.head });

  expect(turnOf(world)).toEqual(["anyone review"]);
});

test("an operator's token answers a request that was sent to its login", () => {
  const world = opened("shared");
  ask(world, "user:olga");

  expect(works(world, OLGA, "review").delivery).toEqual({ kind: "returned", to: "agent:ada" });
});

test("sending a verdict back opens no second request beside a rebuttal's", () => {
  const world = opened("shared");
  ask(world, "agent:cy");
  const { id } = works(world, "agent:cy", "review", "changes_requested");
  world.call("agent:ada", "request_review", { revision: world.github.head, rebuttal: "It is right." });
  world.call(OLGA, "decide", { decision: "revise", verdictId: id, note: "Look again." });

  expect(world.status().requests).toHaveLength(1);
});
