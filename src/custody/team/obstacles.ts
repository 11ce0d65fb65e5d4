import { type ActorId, isAgent, nameOf, userId } from "../actor.ts";
import { barFrom } from "../authorship.ts";
import { liveActors, type View } from "../draft.ts";
import type { Gate } from "../evaluate/gate.ts";
import type { Step } from "../evaluate/step.ts";
import { unique } from "../names.ts";
import { type Need, needsOf } from "./needs.ts";

/** Who could approve under one name, and why nobody could. Undefined while a team has not been read. */
function approversBehind(view: View, gate: Gate, name: string): { actors: ActorId[]; whyNone: string } | undefined {
  const mayReview = (actor: ActorId): boolean => !barFrom(view, gate.author, actor);
  const none = (whyNone: string) => ({ actors: [], whyNone });
  if (name.startsWith("email:")) return none(`the App cannot tell whose email address ${nameOf(name)} is`);
  if (isAgent(name) && !liveActors(view).some(({ id }) => id === name))
    return none(`no agent named ${nameOf(name)} can act here`);
  if (!name.startsWith("team:"))
    return { actors: [name].filter(mayReview), whyNone: `${nameOf(name)} wrote this, and no author can approve` };

  const team = view.subject.known.teams.find((each) => each.team === name);
  if (team?.hidden) return none(`the App cannot see the team ${nameOf(name)}`);
  const whyNone = `the team ${nameOf(name)} has no member who did not write this`;
  return team && { actors: team.members.map(userId).filter(mayReview), whyNone };
}

function obstacleTo(view: View, gate: Gate, { names, count, rule, about, fits }: Need): string | undefined {
  const groups = names.map((name) => approversBehind(view, gate, name));
  if (groups.length === 0 || !groups.every((group) => group !== undefined)) return undefined;
  const left = unique(groups.flatMap(({ actors }) => actors)).filter(
    (actor) => fits(actor) && !rule.approvedBy.includes(actor),
  );
  if (left.length >= count) return undefined;
  const why = groups.find(({ actors }) => actors.length === 0)?.whyNone ?? "the policy names too few reviewers";
  return `A maintainer must decide about ${about}: ${why}.`;
}

/** Where the policy accepts too few of those who could approve, waiting for a review would be waiting for ever. */
export function obstacleSteps(view: View, gate: Gate): Step[] {
  const needs = gate.rules.flatMap((rule) => needsOf(view, rule));
  const detail = needs.map((need) => obstacleTo(view, gate, need)).find(Boolean);
  const next = "Mend the policy, CODEOWNERS or the team, or override.";
  return detail ? [{ action: "decide", audience: "operators", since: view.subject.roundSince, detail, next }] : [];
}
