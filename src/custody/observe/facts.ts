import { ownersOf } from "../../policy/codeowners.ts";
import { everSharedBy } from "../authorship.ts";
import { actOf, type Draft, record } from "../draft.ts";
import { endOpenDuo, openDuo } from "../duo/duo.ts";
import { isRefusal } from "../refusal.ts";
import { applyProof, markDelivered, pendingFor, withdraw } from "../review/delivery.ts";
import type { Artifact } from "../review/proof.ts";
import { type ArtifactRef, sameArtifact, type Verdict } from "../review/verdict.ts";
import { isCurrent, type Push, type Subject } from "../subject.ts";
import { later } from "../time.ts";
import { type Answered, answersOf, type Fact } from "./observation.ts";

export const diffKey = ({ revision, base }: { revision: string; base: string }): string => `${revision} ${base}`;

/** Stores what was read about people, pushes, files and sources. */
export function learnFacts(draft: Draft, facts: Fact[]): void {
  const { subject } = draft;
  for (const fact of facts) if (fact.kind !== "failure") learn(draft, fact);
  subject.pushes = subject.pushes.filter(
    (push) => push.toldByWebhook || push.before !== undefined || push.by?.length !== 0,
  );
  for (const push of subject.pushes) push.byOutsider ??= wasByOutsider(draft, push);

  const { files } = subject.known;
  for (const { answer, stamp } of answersOf(facts, "codeowners")) {
    if (!files || stamp !== ownersStamp(draft)) continue;
    const byPath = files.paths.map((path): [string, string[]] => [path, ownersOf(answer, path)]);
    subject.known.owners = { stamp, byPath: byPath.filter(([, owners]) => owners.length > 0) };
  }
}

/** Changes whenever the owners of the changed files may have. */
export function ownersStamp({ subject, repository }: Pick<Draft, "subject" | "repository">): string {
  return [repository.stamp, subject.revision, subject.base, subject.known.files?.paths.length].join(" ");
}

function learn(draft: Draft, fact: Answered): void {
  const { subject } = draft;
  const { known } = subject;
  const pushesOf = ({ before, after }: Pick<Push, "before" | "after">): Push[] =>
    subject.pushes.filter((push) => push.before === before && push.after === after);
  switch (fact.kind) {
    case "role":
      known.roles[fact.account.id] = fact.answer;
      break;
    case "pushers":
      for (const push of pushesOf(fact)) {
        // Of the commits that it was opened with, only other people's say anything new.
        const accounts = fact.answer.filter(({ id }) => push.before !== undefined || id !== subject.opener?.account.id);
        push.by ??= accounts.map((account) => actOf(draft, account, push.at));
      }
      break;
    case "update_branch":
      for (const push of pushesOf(fact)) push.nature = fact.answer ? "update_branch" : "authored";
      break;
    case "files":
      if (!isCurrent(subject, fact)) break;
      if (known.files?.paths.join("\n") !== fact.answer.paths.join("\n")) known.owners = undefined;
      known.files = {
        revision: fact.revision,
        base: fact.base,
        paths: fact.answer.paths,
        complete: fact.answer.count >= subject.sighting.changedFiles,
      };
      break;
    case "team":
      known.teams = known.teams.filter(({ team }) => team !== fact.team);
      known.teams.push({
        team: fact.team,
        members: fact.answer === "hidden" ? [] : fact.answer,
        hidden: fact.answer === "hidden",
      });
      known.teams.sort((a, b) => a.team.localeCompare(b.team));
      break;
    case "merge_base": {
      if (!isCurrent(subject, fact)) break;
      known.mergeBase = { revision: fact.revision, base: fact.base, sha: fact.answer };
      if ((openDuo(subject)?.mergeBase ?? fact.answer) !== fact.answer)
        endOpenDuo(draft, "stale", "The merge base changed.");
      break;
    }
    case "issue": {
      const duo = openDuo(subject);
      const source = duo && [...duo.requirements, ...duo.standards].find(({ issue }) => issue === fact.number);
      const revision = fact.answer === "missing" ? undefined : fact.answer.revision;
      if (source && source.revision !== revision) endOpenDuo(draft, "stale", `The source ${source.ref} changed.`);
      break;
    }
    case "diff":
      known.diffs[diffKey(fact)] = fact.answer;
      break;
    case "policy_copy": {
      const differs = fact.answer.digest !== undefined && fact.answer.digest !== draft.repository.policyDigest;
      known.policyCopy = { revision: fact.revision, differs, faults: differs ? fact.answer.faults : [] };
      break;
    }
  }
}

function wasByOutsider(draft: Draft, push: Push): boolean | undefined {
  const strangers = push.by?.filter((act) => everSharedBy(draft, act).length === 0);
  const roles = strangers?.map(({ account }) => (account.bot ? "none" : draft.subject.known.roles[account.id]));
  return !roles || roles.includes(undefined) ? undefined : roles.includes("none");
}

/** Settles the verdicts that were waiting for an artifact to be read back, and those whose proof is gone. */
export function learnArtifact(draft: Draft, ref: ArtifactRef, artifact: Artifact | "missing"): void {
  for (const verdict of [...draft.subject.verdicts]) {
    if (sameArtifact(verdict.posting?.posted, ref) && artifact !== "missing") markDelivered(draft, verdict, artifact);
    else if (sameArtifact(verdict.unverifiedProof, ref)) {
      const refusal = applyProof(draft, verdict, ref, artifact);
      if (!isRefusal(refusal)) continue;
      verdict.unverifiedProof = undefined;
      verdict.delivery = pendingFor(verdict.reviewer, `Its proof was rejected. ${refusal.detail}`);
      record(draft, "proof_rejected", verdict.reviewer, { verdictId: verdict.id, detail: refusal.detail });
    } else if (artifact === "missing" && sameArtifact(verdict.proof, ref)) missProof(draft, verdict, ref);
  }
}

/** How long after showing something GitHub may still answer 404 for it, from a replica that lags. */
const LAG_MS = 5_000;

/** A withdrawal is final, so a 404 counts only where it cannot be lag. A submitted review cannot be deleted at all. */
function missProof(draft: Draft, { provenAt }: Verdict, ref: ArtifactRef): void {
  if (ref.kind === "review") return;
  const { sighting } = draft.subject;
  const sureAt = provenAt && later(provenAt, LAG_MS);
  if (sureAt && sighting.readAt < sureAt) sighting.lookAgainAt ??= sureAt;
  else forgetArtifact(draft, ref);
}

export function forgetArtifact(draft: Draft, ref: ArtifactRef): void {
  const { subject } = draft;
  for (const verdict of subject.verdicts) {
    if (verdict.verdict === "approved" && sameArtifact(verdict.proof, ref))
      withdraw(draft, verdict, "Its proof was deleted.");
  }
  if (ref.kind === "comment" && subject.statusComment.id === ref.id) subject.statusComment = {};
}

export function noteFailures(subject: Subject, facts: Fact[]): void {
  const failures = facts.flatMap((fact) => (fact.kind === "failure" ? [[fact.key, fact.reason]] : []));
  subject.known.failures = Object.fromEntries(failures);
}
