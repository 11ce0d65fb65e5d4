import type { Actor, ActorId } from "../actor.ts";
import { barFrom, classify } from "../authorship.ts";
import { actorOf, liveActors, type View } from "../draft.ts";
import { isEligible, requirementsOf } from "../evaluate/rules.ts";

export type Preferences = {
  not?: ActorId[];
  /** Taken first if they can be, in this order. */
  first?: ActorId[];
  /** Another failure domain than this actor's is preferred. */
  awayFrom?: ActorId;
};

/** The agent that should review next. Preferences order the choice, and never rule anybody out. */
export function pickAgent(view: View, { not = [], first = [], awayFrom }: Preferences): ActorId | undefined {
  const author = classify(view);
  const requirements = requirementsOf(view, author);
  const avoided = awayFrom === undefined ? undefined : actorOf(view, awayFrom)?.failureDomain;
  const rank = (agent: Actor): number[] => [
    first.includes(agent.id) ? first.indexOf(agent.id) : first.length,
    requirements.some((requirement) => isEligible(view, requirement, agent.id)) ? 0 : 1,
    avoided !== undefined && agent.failureDomain === avoided ? 1 : 0,
  ];
  return liveActors(view)
    .filter(({ id, role }) => role === "agent" && !not.includes(id) && !view.repository.policy.policy.away.includes(id))
    .filter(({ id }) => !barFrom(view, author, id))
    .map((agent) => ({ id: agent.id, rank: rank(agent) }))
    .sort((a, b) => a.rank.map((value, at) => value - (b.rank[at] ?? 0)).find(Boolean) ?? 0)[0]?.id;
}
