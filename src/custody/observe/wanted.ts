import { needsCodeowners, needsPaths } from "../../policy/requirements.ts";
import type { Account } from "../actor.ts";
import { classify } from "../authorship.ts";
import type { View } from "../draft.ts";
import { openDuo } from "../duo/duo.ts";
import { acceptedNames, type RuleResult, requirementsOf } from "../evaluate/rules.ts";
import { openRequests } from "../handoff/handoff.ts";
import { unique } from "../names.ts";
import { unfinishedLease } from "../review/lease.ts";
import { isCurrent, type Push } from "../subject.ts";
import { carryCandidates } from "../team/carry-over.ts";
import { diffKey, ownersStamp } from "./facts.ts";
import { keyOfQuestion, type Question } from "./observation.ts";

/** What to ask GitHub about an open subject, given what is known so far. Answers can raise further questions. */
export function questionsAbout(view: View): Question[] {
  const { subject } = view;
  const commanders = subject.commands.map(({ account }): Question => ({ kind: "role", account }));
  if (subject.kind === "doc" || subject.state !== "open") return [];
  const duo = openDuo(subject);
  const sources = duo ? [...duo.requirements, ...duo.standards] : [];
  return [
    ...commanders,
    ...(subject.commands.some(({ name }) => name === "reassign") ? [{ kind: "writers" as const }] : []),
    ...necessities(view).map(({ question }) => question),
    ...artifactQuestions(view),
    ...(subject.kind === "pr" ? pullQuestions(view) : []),
    ...teamsOf(view).map((team): Question => ({ kind: "team", team })),
    ...sources.flatMap(({ issue }): Question[] => (issue ? [{ kind: "issue", number: issue }] : [])),
  ];
}

/** A question without whose answer the gate cannot be clear. */
type Necessity = { question: Question; about: string; answered: boolean };

function necessities(view: View): Necessity[] {
  const { subject, repository } = view;
  const { known, revision, base } = subject;
  const { policy } = repository.policy;
  const role = (account: Account): Necessity[] =>
    account.bot
      ? []
      : [
          {
            question: { kind: "role", account },
            about: `the permission of ${account.login}`,
            answered: account.id in known.roles,
          },
        ];
  const reviewers = subject.verdicts.flatMap(({ native, verdict }) =>
    native && verdict !== "commented" ? [native.account] : [],
  );
  const people = [...(subject.opener ? [subject.opener.account] : []), ...reviewers].flatMap(role);
  if (subject.kind !== "pr") return people;

  const hasFiles = known.files !== undefined && isCurrent(subject, known.files);
  const stamp = ownersStamp(view);
  const list: Necessity[] = [
    ...people,
    { question: { kind: "reviews" }, about: "the reviews", answered: !known.failures.reviews },
  ];
  for (const push of subject.pushes) {
    const { before, after } = push;
    if (!push.by)
      list.push({ question: { kind: "pushers", before, after, base }, about: "who pushed", answered: false });
    else if (push.byOutsider === undefined) list.push(...push.by.flatMap(({ account }) => role(account)));
  }
  if (needsPaths(policy))
    list.push({ question: { kind: "files", revision, base }, about: "the changed files", answered: hasFiles });
  // The stamp follows CODEOWNERS on the default branch only, so any other base's is read each time.
  const hasOwners = known.owners?.stamp === stamp;
  if (needsCodeowners(policy) && hasFiles && (!hasOwners || base !== repository.defaultBranch)) {
    list.push({ question: { kind: "codeowners", base, stamp }, about: "CODEOWNERS", answered: hasOwners });
  }
  return list;
}

/** Only a push that would make somebody a co-author is worth a call to see whether it was "Update branch". */
function mayAddAuthor({ subject }: View, push: Push): boolean {
  const byOthers = push.by?.some(
    (act) => act.account.id !== subject.opener?.account.id || (act.sharedBy.length > 0 && subject.settledAuthor),
  );
  return push.nature === "unchecked" && push.before !== undefined && byOthers === true;
}

function pullQuestions(view: View): Question[] {
  const { subject, repository } = view;
  const { known, revision, base, sighting } = subject;
  const questions = subject.pushes
    .filter((push) => mayAddAuthor(view, push))
    .map(({ before, after }): Question => ({ kind: "update_branch", before, after, base }));
  if (
    subject.reviews.some(
      (each) =>
        each.certainty === "unchecked" &&
        each.commit === revision &&
        !each.dismissed &&
        (each.sharedBy.length > 0 || !each.account.bot),
    )
  ) {
    questions.push({ kind: "timeline" });
  }
  const reviewing = openRequests(subject).length > 0 || unfinishedLease(subject, "review");
  if (openDuo(subject)?.mergeBase || (reviewing && !(known.mergeBase && isCurrent(subject, known.mergeBase)))) {
    questions.push({ kind: "merge_base", revision, base });
  }
  if (known.policyCopy?.revision !== revision) questions.push({ kind: "policy_copy", revision });
  else if (known.policyCopy.differs) questions.push({ kind: "files", revision, base });
  // One comment deleted and one added leave the count as it was.
  if (repository.polled || sighting.commentCount !== sighting.commentsRead)
    questions.push({ kind: "comments", count: sighting.commentCount });

  if (repository.policy.policy.carry_over === "identical_diff") {
    const approved = subject.verdicts.filter(
      (verdict) => verdict.verdict === "approved" && isCurrent(subject, verdict),
    );
    const sources = carryCandidates(view);
    for (const each of [...approved, ...sources, ...(sources.length > 0 ? [subject] : [])]) {
      if (!(diffKey(each) in known.diffs)) questions.push({ kind: "diff", revision: each.revision, base: each.base });
    }
  }
  return questions;
}

function artifactQuestions({ subject }: View): Question[] {
  const doubted =
    [subject.statusComment, ...subject.errands].some(({ notBefore }) => notBefore) ||
    (subject.kind === "issue" && subject.verdicts.some(({ posting }) => posting?.notBefore));
  const refs = subject.verdicts.flatMap((verdict) => {
    // A submitted review cannot be deleted, and its dismissal shows in the list of reviews.
    const deletable =
      verdict.verdict === "approved" &&
      verdict.delivery.kind === "delivered" &&
      isCurrent(subject, verdict) &&
      verdict.proof?.kind !== "review";
    return verdict.unverifiedProof ?? verdict.posting?.posted ?? (deletable ? verdict.proof : undefined) ?? [];
  });
  return [
    ...refs.map(({ kind, id }): Question => ({ kind: "artifact", ref: { kind, id } })),
    ...(doubted ? [{ kind: "comments" as const, count: subject.sighting.commentCount }] : []),
  ];
}

function teamsOf(view: View): string[] {
  const { assign, away } = view.repository.policy.policy;
  const names = requirementsOf(view, classify(view)).flatMap((requirement) => acceptedNames(view, requirement));
  return unique([...names, ...(assign ? away : [])]).filter((name) => name.startsWith("team:"));
}

/** What the gate would need and could not read, in words. A team matters only to a rule that is not met without it. */
export function describeUnread(view: View, rules: RuleResult[]): string[] {
  const { subject, repository } = view;
  const { failures, teams } = subject.known;
  if (subject.kind === "doc") return [];
  const retrying = (about: string, why: string | undefined): string =>
    `The App could not read ${about} yet, and keeps trying.${why ? ` ${why}` : ""}`;
  const named = rules.filter(({ met }) => !met).flatMap(({ requirement }) => acceptedNames(view, requirement));
  return unique([
    ...(failures.subject ? [retrying("its current state", failures.subject)] : []),
    ...(repository.policyUnread ? [retrying("the policy", repository.policyUnread)] : []),
    ...necessities(view)
      .filter(({ answered }) => !answered)
      .map(({ about, question }) => retrying(about, failures[keyOfQuestion(question)])),
    ...named
      .filter((name) => name.startsWith("team:"))
      .flatMap((team) => {
        const read = teams.find((each) => each.team === team);
        if (!read) return [retrying(`the ${team.replace(":", " ")}`, failures[team])];
        return read.hidden
          ? [
              `The App cannot see the ${team.replace(":", " ")}, so its members cannot be checked. It must exist, and the App needs read access to members.`,
            ]
          : [];
      }),
  ]);
}
