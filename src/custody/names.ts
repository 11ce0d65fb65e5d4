import { type ActorId, ADMIN_ID, nameOf, userId } from "./actor.ts";
import { liveActors, type View } from "./draft.ts";
import { type Refusal, refuse } from "./refusal.ts";

const LOGIN = /^(?:user:@?|@)([\w-]{1,100}(?:\[bot\])?)$/;

/** The actor that a caller means. A token outside this repository is answered like one that does not exist. */
export function resolveActor(view: View, typed: string): ActorId | Refusal {
  const name = typed.trim().toLowerCase();
  const login = name.match(LOGIN)?.[1];
  if (login) return userId(login);
  if (name === ADMIN_ID || name === nameOf(ADMIN_ID)) return ADMIN_ID;
  return (
    liveActors(view).find((actor) => actor.id === name || nameOf(actor.id) === name)?.id ??
    refuse(
      "invalid_input",
      `No agent or operator named "${typed}" can act on ${view.repository.fullName}.`,
      "Name one as agent:name or operator:name, or a GitHub account as user:login.",
    )
  );
}

export function listNames(ids: ActorId[]): string {
  return new Intl.ListFormat("en-GB").format(ids.map(nameOf));
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];
