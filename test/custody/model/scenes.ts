import { doItem } from "./inbox-work.ts";
import { World } from "./world.ts";

export const OLGA = "operator:olga";

/** A subject whose `opened` webhook has arrived, some seconds ago. */
export function opened(opener, policy = {}, kind = "pr") {
  const world = new World(opener, policy, kind);
  world.sync();
  world.wait(2_000);
  return world;
}

/** Something happens on GitHub a little later, and its webhook arrives. */
export function happens(world, change) {
  world.wait(2_000);
  const result = change(world.github);
  world.sync();
  world.wait(2_000);
  return result;
}

/** Does the first item of an inbox that has this action. */
export function works(world, caller, action, verdict = "approved", delivery: object = { kind: "post" }) {
  world.catchUp();
  const item = world.inbox(caller).find((each) => each.action === action);
  if (!item) throw new Error(`${caller} is not offered "${action}".`);
  return doItem(world, caller, item, { verdict, delivery, summary: "Read it." });
}

export const gateOf = (world) => world.status().gate.state;
export const turnOf = (world) => world.status().turn.map(({ actor, action }) => `${actor ?? "anyone"} ${action}`);
