import type { Actor, ActorId } from "../actor.ts";
import { type Author, barFrom, classify } from "../authorship.ts";
import { actorOf, liveActors, type View } from "../draft.ts";
import type { Gate } from "../evaluate/gate.ts";
import { isEligible, requirementsOf, wouldHelp } from "../evaluate/rules.ts";
import { answerOf } from "../review/standing.ts";
import { hasDeclined } from "./handoff.ts";

export type Preferences = {
  not?: ActorId[];
  only?: ActorId[];
  /** Taken first if they can be, in this order. */
  first?: ActorId[];
  /** Another failure domain than this actor's is preferred. */
  awayFrom?: ActorId;
};

function pickableAgents(view: View, author: Author): Actor[] {
  const { away } = view.repository.policy.policy;
  return liveActors(view).filter(
    ({ id, role }) => role === "agent" && !away.includes(id) && !barFrom(view, author, id),
  );
}

/** The agents who have neither answered nor declined this revision, and whose approval would bring the gate nearer. */
export function helpfulAgents(view: View, { author, rules }: Gate): ActorId[] {
  return pickableAgents(view, author)
    .map(({ id }) => id)
    .filter((id) => !answerOf(view, id) && !hasDeclined(view.subject, id))
    .filter((id) => rules.some((rule) => !rule.met && wouldHelp(view, rule, id)));
}

/** The agent that should review next. Preferences order the choice, and never rule anybody out. */
export function pickAgent(view: View, { not = [], only, first = [], awayFrom }: Preferences): ActorId | undefined {
  const author = classify(view);
  const requirements = requirementsOf(view, author);
  const avoided = awayFrom === undefined ? undefined : actorOf(view, awayFrom)?.failureDomain;
  const rank = (agent: Actor): number[] => [
    first.includes(agent.id) ? first.indexOf(agent.id) : first.length,
    requirements.some((requirement) => isEligible(view, requirement, agent.id)) ? 0 : 1,
    avoided !== undefined && agent.failureDomain === avoided ? 1 : 0,
  ];
  return pickableAgents(view, author)
    .filter(({ id }) => !not.includes(id) && (only?.includes(id) ?? true))
    .map((agent) => ({ id: agent.id, rank: rank(agent) }))
    .sort((a, b) => a.rank.map((value, at) => value - (b.rank[at] ?? 0)).find(Boolean) ?? 0)[0]?.id;
}
