import { type Account, type ActorId, agentsSharing, isAgent, isBoundTo, nameOf, userId } from "./actor.ts";
import { actorOf, type View } from "./draft.ts";
import { listNames, unique } from "./names.ts";
import type { Act, Push, Subject } from "./subject.ts";

export type Author =
  | { kind: "outsider" | "member"; actor: ActorId; intent: "external" }
  | { kind: "agent"; actor: ActorId; intent: "local" | "external" }
  | { kind: "unknown"; actor?: undefined; intent: "unknown"; why: string; unread?: boolean };

/** Who wrote the subject, and so how its review must end. */
export function classify(view: View): Author {
  const { opener, known, settledAuthor } = view.subject;
  if (!opener) return declaredAuthor(view.subject) ?? unknown("Nobody has declared who wrote this.");

  const person = userId(opener.account.login);
  const sharers = opener.account.bot ? everSharedBy(view, opener) : opener.sharedBy;
  const role = known.roles[opener.account.id];
  if (!opener.account.bot && role === undefined) {
    return { ...unknown(`The permission of ${opener.account.login} could not be read.`), unread: true };
  }
  if (opener.account.bot ? sharers.length === 0 : role === "none") {
    return { kind: "outsider", actor: person, intent: "external" };
  }
  if (settledAuthor) return authorFrom(view.subject, settledAuthor);
  if (opener.account.bot && sharers.length === 1 && sharers[0]) return authorFrom(view.subject, sharers[0]);

  const underOpenersLogin = (id: ActorId): boolean => actsAs(view, id, opener.account);
  const declared = declaredAuthor(view.subject, underOpenersLogin);
  if (declared) return declared;
  if (sharers.length === 0) return { kind: "member", actor: person, intent: "external" };
  return unknown(`Agents share the login ${opener.account.login}, and nobody has declared who wrote this.`);
}

function declaredAuthor(subject: Subject, mayBeAuthor: (id: ActorId) => boolean = () => true): Author | undefined {
  if (subject.settledAuthor) return authorFrom(subject, subject.settledAuthor);
  const first = subject.declarations.find(({ actor }) => mayBeAuthor(actor));
  if (!first) return undefined;
  return rivalry(subject, first.revision) ?? authorFrom(subject, first.actor);
}

function authorFrom(subject: Subject, actor: ActorId): Author {
  if (!isAgent(actor)) return { kind: "member", actor, intent: "external" };
  const intent = subject.pushes.some((push) => push.byOutsider && isAuthored(push)) ? "external" : "local";
  return rivalry(subject, subject.revision) ?? { kind: "agent", actor, intent };
}

function rivalry(subject: Subject, revision: string): Author | undefined {
  const rivals = subject.declarations.filter((each) => each.revision === revision && isAgent(each.actor));
  if (rivals.length < 2 || rivals.every((each) => each.ruled)) return undefined;
  return unknown(`${listNames(rivals.map((each) => each.actor))} each declared the same revision.`);
}

function unknown(why: string): Author & { kind: "unknown" } {
  return { kind: "unknown", intent: "unknown", why };
}

export const isAuthored = (push: Push): boolean => push.nature !== "update_branch";

export function everSharedBy(view: View, act: Act): ActorId[] {
  return unique([...act.sharedBy, ...agentsSharing(view.actors, act.account, view.now)]);
}

export function actsAs(view: View, id: ActorId, account: Account): boolean {
  const actor = actorOf(view, id);
  return actor ? isBoundTo(actor, account) : id === userId(account.login);
}

/** Why `id` may not review this subject, if it may not. `account` is the login that a person reviewed under. */
export function barFrom(view: View, author: Author, id: ActorId, account?: Account): string | undefined {
  const { subject } = view;
  const named = [author.actor, subject.settledAuthor, ...subject.declarations.map((each) => each.actor)];
  const isNamed = (other: ActorId | undefined): boolean =>
    other !== undefined && (other === id || (!isAgent(id) && !isAgent(other) && samePerson(view, id, other, account)));
  if (named.some(isNamed)) return `${nameOf(id)} is an author of this change.`;

  const did = (act: Act): boolean => (account ? account.id === act.account.id : actsAs(view, id, act.account));
  // Under a shared login, a declaration says which of its users it was; without one it may have been any agent.
  const mayHaveDone = (act: Act, attributed: boolean): boolean =>
    did(act) && (isAgent(id) ? !attributed : act.sharedBy.length === 0);

  const attributed = author.kind === "agent" || subject.settledAuthor !== undefined;
  if (subject.opener && mayHaveDone(subject.opener, attributed)) {
    return `This was opened under ${subject.opener.account.login}, a login of ${nameOf(id)}.`;
  }
  for (const push of subject.pushes.filter(isAuthored)) {
    for (const act of push.by ?? []) {
      const declared = push.declaredBy.some((declarer) => !isAgent(declarer) || actsAs(view, declarer, act.account));
      const authorsOwn = author.kind === "agent" && actsAs(view, author.actor, act.account);
      if (!mayHaveDone(act, declared || authorsOwn)) continue;
      return isAgent(id)
        ? `Somebody pushed under ${act.account.login}, a login of ${nameOf(id)}, and has not declared it.`
        : `${nameOf(id)} pushed to this change.`;
    }
  }
  return undefined;
}

/** An operator's token and the GitHub account that it is bound to are one person. */
function samePerson(view: View, id: ActorId, other: ActorId, account?: Account): boolean {
  if (account && actsAs(view, other, account)) return true;
  const accountsOf = (each: ActorId): ActorId[] => actorOf(view, each)?.logins.map(({ name }) => userId(name)) ?? [];
  return accountsOf(id).includes(other) || accountsOf(other).includes(id);
}
