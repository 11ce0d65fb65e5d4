import { type ActorId, isUser, nameOf } from "../actor.ts";
import { aliasesOf, type Draft, liveActors, type View } from "../draft.ts";
import { type Refusal, refuse } from "../refusal.ts";
import { addErrand } from "../team/errands.ts";

/** A person who has only a GitHub account: they have no inbox, and can call no operation. */
export function lacksToken(view: View, actor: ActorId): boolean {
  const names = aliasesOf(view, actor);
  return isUser(actor) && !liveActors(view).some(({ id }) => names.includes(id));
}

/** Only a pull request has reviews on GitHub. */
export const reviewsOnGitHub = ({ subject }: View, actor: ActorId): boolean => isUser(actor) && subject.kind === "pr";

/** Says on GitHub what a person with no inbox could not otherwise read. */
export function tellOnGitHub(draft: Draft, actor: ActorId, text: string): void {
  if (lacksToken(draft, actor) && draft.subject.kind !== "doc")
    addErrand(draft, { kind: "say", to: nameOf(actor), text });
}

export function refuseIfNoInbox(view: View, actor: ActorId): Refusal | undefined {
  if (!lacksToken(view, actor)) return undefined;
  return refuse(
    "invalid_input",
    `${nameOf(actor)} has no token, and so could neither read nor answer this.`,
    "Name an agent or an operator, or ask them on GitHub.",
  );
}

export function refuseIfCannotReview(view: View, actor: ActorId): Refusal | undefined {
  return reviewsOnGitHub(view, actor) ? undefined : refuseIfNoInbox(view, actor);
}
