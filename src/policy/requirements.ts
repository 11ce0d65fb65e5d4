import { LRUCache } from "lru-cache";
import { compileGlobs, type GlobTarget } from "./globs.ts";
import type { Policy, Rule } from "./schema.ts";

export type Requirement = {
  name: string;
  approvals: number;
  humanApprovals: number;
  reviewers: string[];
  duo: boolean;
  locked: boolean;
  /** For a path rule, the changed paths that it matched. */
  paths?: string[];
  /** The file list was cut off, so this path rule may apply and is taken to. */
  assumed: boolean;
};

/** `paths` holds both names of a renamed file. */
export type Change = { authorKind: string; base: string; labels: string[]; paths: string[]; pathsComplete: boolean };

// Keyed by content, because a policy is plain JSON and may be a new object at each evaluation.
const matchers = new LRUCache<string, (text: string) => boolean>({
  max: 2000,
  maxSize: 2_000_000,
  sizeCalculation: (_matcher, key) => key.length,
});

/** The top-level requirement, then one for each rule and locked rule that applies. Each must be met on its own. */
export function requirementsFor(policy: Policy, change: Change): Requirement[] {
  const { approvals, human_approvals, reviewers } = policy;
  return [
    requirementOf({ name: "default", approvals, human_approvals, reviewers, duo: policy.duo.required }, false),
    ...policy.rules.flatMap((rule) => applied(rule, change, false)),
    ...policy.locked_rules.flatMap((rule) => applied(rule, change, true)),
  ];
}

export function needsPaths(policy: Policy): boolean {
  return needsCodeowners(policy) || allRules(policy).some((rule) => rule.paths.length > 0);
}

export function needsCodeowners(policy: Policy): boolean {
  return allReviewers(policy).includes("codeowners");
}

function allRules(policy: Policy): Rule[] {
  return [...policy.rules, ...policy.locked_rules];
}

function allReviewers(policy: Policy): string[] {
  return [policy, ...allRules(policy)].flatMap((each) => each.reviewers);
}

function applied(rule: Rule, change: Change, locked: boolean): Requirement[] {
  if (!holdsApartFromPaths(rule, change)) return [];
  if (rule.paths.length === 0) return [requirementOf(rule, locked)];

  const paths = change.paths.filter(matcherFor(rule.paths, "path"));
  if (paths.length === 0 && change.pathsComplete) return [];
  return [{ ...requirementOf(rule, locked), paths, assumed: paths.length === 0 }];
}

function holdsApartFromPaths({ authors, base, labels }: Rule, change: Change): boolean {
  const isSet = (label: string): boolean => change.labels.some((each) => each.toLowerCase() === label.toLowerCase());
  return (
    (authors.length === 0 || authors.some((kind) => kind === change.authorKind)) &&
    (labels.length === 0 || labels.some(isSet)) &&
    (base.length === 0 || matcherFor(base, "branch")(change.base))
  );
}

function requirementOf(
  rule: Pick<Rule, "name" | "approvals" | "human_approvals" | "reviewers" | "duo">,
  locked: boolean,
): Requirement {
  const { name, approvals, human_approvals: humanApprovals, reviewers, duo } = rule;
  return { name, approvals, humanApprovals, reviewers, duo, locked, assumed: false };
}

function matcherFor(globs: string[], target: GlobTarget): (text: string) => boolean {
  const key = JSON.stringify([target, globs]);
  let matcher = matchers.get(key);
  if (!matcher) {
    matcher = compileGlobs(globs, target);
    matchers.set(key, matcher);
  }
  return matcher;
}
