import type { Conclusion, Pull, Word } from "./evidence.ts";

/** `doubtful`: the record cannot tell whether the rules let it count. */
type Say = { by: string; word: Word | "dismissed"; revision: string; at: number; doubtful: boolean };

function saysOf(pull: Pull): Say[] {
  const forced = pull.changes.some(({ kind }) => kind === "force-push");
  const people = pull.peopleReviews.map(({ login, word, dismissed, revision, at, told }): Say => {
    const doubtful = word === "approved" && forced && !told;
    return { by: login, word: dismissed ? "dismissed" : word, revision, at, doubtful };
  });
  const agents = pull.verdicts
    .filter(({ summary }) =>
      pull.account?.verdicts.some((v) => v.summary === summary && v.delivery.kind === "delivered"),
    )
    .map(({ agent, word, revision, sentAt, generation }): Say => {
      // A successor lifts an objection, and becomes one by replacing a later lease of the objector's that failed.
      const mayHaveSuccessor = pull.account?.events.some(({ type }) => type === "objection_lifted") === true;
      const wasFollowed = pull.verdicts.some((other) => other.agent !== agent && other.generation > generation);
      const doubtful = word === "changes_requested" && mayHaveSuccessor && wasFollowed;
      return { by: agent, word, revision, at: sentAt, doubtful };
    });
  return [...people, ...agents].filter(({ word }) => word !== "commented").sort((a, b) => a.at - b.at);
}

/** An objection or a dismissal outlives a push; an approval is for one commit. */
function standingsOf(pull: Pull): Say[] {
  const says = saysOf(pull);
  return [...new Set(says.map(({ by }) => by))].flatMap((reviewer) => {
    const own = says.filter(({ by }) => by === reviewer);
    const last = own.at(-1) as Say;
    return last.word === "approved" ? (own.findLast(({ revision }) => revision === pull.head) ?? []) : last;
  });
}

/** What the check on the head must come to, worked out without the product's rules. Mostly there is one answer. */
export function rightConclusions(pull: Pull): Conclusion[] {
  const overrides = pull.overrides.filter(({ revision }) => revision === pull.head);
  const newest = pull.overrides.at(-1);
  if (newest?.revision === pull.head && newest.acknowledged) return ["success"];

  const standings = standingsOf(pull);
  const approvals = standings.filter(({ word }) => word === "approved");
  const objections = standings.filter(({ word }) => word === "changes_requested");
  const sure = (says: Say[]) => says.filter(({ doubtful }) => !doubtful).length;
  const possible: Record<Conclusion, boolean> = {
    success: overrides.length > 0 || (sure(objections) === 0 && approvals.length >= pull.approvalsNeeded),
    failure: objections.length > 0,
    pending: sure(objections) === 0 && sure(approvals) < pull.approvalsNeeded,
  };
  return (Object.keys(possible) as Conclusion[]).filter((conclusion) => possible[conclusion]);
}
