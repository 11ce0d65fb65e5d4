import { expect, test } from "vitest";
import { evaluate } from "../../../src/custody/evaluate/evaluate.ts";
import { inboxEntries } from "../../../src/custody/evaluate/inbox.ts";
import { OLGA, opened, works } from "../model/scenes.ts";

test("a reviewer whose request for changes a successor has lifted can find the open review again", () => {
  const world = opened("bob", { approvals: 2 });
  works(world, "agent:dee", "review", "changes_requested");
  world.post();
  world.call(OLGA, "reassign", { from: "dee", to: "agent:cy", reason: "Out of quota." });
  works(world, "agent:cy", "review");
  world.post();

  const entries = inboxEntries(world.view, evaluate(world.view));
  expect(entries.find(({ recipient }) => recipient === "agents").except).toEqual(["agent:cy"]);
});
