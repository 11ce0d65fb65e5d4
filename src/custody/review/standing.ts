import { type ActorId, isBoundTo } from "../actor.ts";
import { type Author, barFrom } from "../authorship.ts";
import { aliasesOf, isObserving, type View } from "../draft.ts";
import { isCurrent, short } from "../subject.ts";
import { isObjection, reviewersOf, type Verdict, voicesOf } from "./verdict.ts";

/** One reviewer's say in the gate. */
export type Standing = { actor: ActorId; verdict: Verdict };

/** Whether a verdict has reached those it is for. While observing, whether it would have. */
export function hasArrived(view: View, { delivery, wouldBeDelivered }: Verdict): boolean {
  if (delivery.kind === "observed") return isObserving(view) && wouldBeDelivered === true;
  return delivery.kind === "delivered" || delivery.kind === "returned";
}

/** Whether a verdict still exists as its reviewer's answer, delivered or not. */
export function isAlive(view: View, verdict: Verdict): boolean {
  const { kind } = verdict.delivery;
  return kind === "observed" ? isObserving(view) : kind !== "superseded" && kind !== "withdrawn";
}

/** Why this reviewer has no say at all, if they have none. */
export function whyNoSay(view: View, author: Author, verdict: Verdict, voice: ActorId): string | undefined {
  const { native } = verdict;
  if (native) {
    if (native.account.bot && !native.shared) return "A bot's review counts only when an agent records it.";
    const role = view.subject.known.roles[native.account.id];
    if (role === undefined && !native.account.bot) return "The reviewer's permission could not be read yet.";
    if (role === "none" && !native.account.bot) return "The reviewer has no write permission.";
  }
  // An objection stands even if its reviewer later pushes: becoming a co-author must not be a way to lift it.
  if (isObjection(verdict)) return undefined;
  if (native?.shared) return "Agents share this login; an agent or operator must record it with their own token.";
  return barFrom(view, author, voice, native?.account);
}

/** One key for each person, whichever way they reviewed. */
export function identityOf(view: View, verdict: Verdict, voice: ActorId): string {
  const { native } = verdict;
  if (!native) return voice;
  const token = native.shared
    ? undefined
    : view.actors.find((actor) => actor.role === "operator" && isBoundTo(actor, native.account));
  return token?.id ?? `account:${native.account.id}`;
}

/** Each reviewer's latest approval of this revision, or request for changes of any. */
export function standingsOf(view: View, author: Author): Standing[] {
  const histories = new Map<string, Standing[]>();
  for (const verdict of view.subject.verdicts.toSorted(chronologically)) {
    const undeliveredApproval = !isObjection(verdict) && !hasArrived(view, verdict);
    const dismissed = verdict.delivery.kind === "withdrawn" && !verdict.neverCounted;
    const isSaid = dismissed || (isAlive(view, verdict) && !undeliveredApproval);
    if (verdict.verdict === "commented" || !isSaid) continue;
    for (const actor of voicesOf(verdict)) {
      const key = identityOf(view, verdict, actor);
      histories.set(key, [...(histories.get(key) ?? []), { actor, verdict }]);
    }
  }
  return [...histories.values()].flatMap((history) => {
    const last = history.at(-1);
    const outlivesPushes = last && (isObjection(last.verdict) || last.verdict.delivery.kind === "withdrawn");
    const standing = outlivesPushes ? last : history.findLast(({ verdict }) => isCurrent(view.subject, verdict));
    return standing && stands(view, author, standing) ? [standing] : [];
  });
}

function stands(view: View, author: Author, { actor, verdict }: Standing): boolean {
  if (!isAlive(view, verdict)) return false;
  if (isObjection(verdict)) return !verdict.liftedFor?.includes(actor) && !whyNoSay(view, author, verdict, actor);
  if (verdict.replaced || verdict.native?.certain === false) return false;
  return reviewersOf(verdict).every((voice) => !whyNoSay(view, author, verdict, voice));
}

function chronologically(a: Verdict, b: Verdict): number {
  if (a.at !== b.at) return a.at < b.at ? -1 : 1;
  return a.native && b.native ? (a.proof?.id ?? 0) - (b.proof?.id ?? 0) : 0;
}

export function whyNotCounted(view: View, author: Author, verdict: Verdict): string {
  const { delivery } = verdict;
  if (delivery.kind === "withdrawn") return delivery.reason;
  if (delivery.kind === "superseded") return "It was superseded before it was delivered.";
  if (delivery.kind === "observed" && !isObserving(view)) return "It was recorded while the App only observed.";
  if (verdict.verdict === "commented") return "A comment approves nothing.";
  const noSay = reviewersOf(verdict).flatMap((voice) => whyNoSay(view, author, verdict, voice) ?? [])[0];
  if (noSay) return noSay;
  if (verdict.liftedFor?.length) return "A successor to its reviewer has answered.";
  if (isObjection(verdict) || verdict.replaced) return "Its reviewer has answered again.";
  if (verdict.revision !== view.subject.revision) return `It was for ${short(verdict.revision)}.`;
  if (verdict.base !== view.subject.base) return `It was for the base branch ${verdict.base}.`;
  if (verdict.native?.certain === false) return "It cannot be shown that it was given for this commit.";
  return hasArrived(view, verdict) ? "Its reviewer has answered again." : "It has not been delivered yet.";
}

/** The verdict with which `actor` has answered the current revision, if any. */
export function answerOf(view: View, actor: ActorId): Verdict | undefined {
  const names = aliasesOf(view, actor);
  return view.subject.verdicts.findLast(
    (verdict) =>
      isCurrent(view.subject, verdict) &&
      isAlive(view, verdict) &&
      verdict.native?.certain !== false &&
      !verdict.liftedFor?.includes(actor) &&
      reviewersOf(verdict).some((voice) => voice === actor || names.includes(identityOf(view, verdict, voice))),
  );
}
