import type { Account } from "../custody/actor.ts";
import type { Questions } from "../custody/observe/observation.ts";
import type { changedLines } from "./diffs.ts";
import type { commits } from "./picks.ts";

type Commit = ReturnType<typeof commits>[number];
type Push = Questions["pushers"]["ask"];

export type History = {
  commit(sha: string): Promise<Commit | undefined>;
  /** The change that `head` would bring to `base`. Nothing if GitHub will not show it. */
  change(base: string, head: string): Promise<ReturnType<typeof changedLines> | undefined>;
};

const isGitHubsMerge = ({ madeByGitHub, parents }: Commit): boolean => madeByGitHub && parents.length === 2;

/**
 * GitHub makes the same kind of commit for "Update branch", for its conflict editor, and for another pull request that
 * is merged into this one. Only the first brings in nothing but the base, and leaves the change's own lines alone.
 */
async function onlyMergesBase(history: History, commit: Commit, base: string): Promise<boolean> {
  const [own, merged] = commit.parents;
  if (!own || !isGitHubsMerge(commit)) return false;
  const [before, after] = await Promise.all([history.change(base, own), history.change(base, commit.sha)]);
  const known = new Set(before?.lines);
  return after !== undefined && after.mergeBase === merged && after.lines.every((line) => known.has(line));
}

export async function isUpdateBranch(history: History, { before, after, base }: Push): Promise<boolean> {
  const commit = await history.commit(after);
  return commit !== undefined && commit.parents[0] === before && onlyMergesBase(history, commit, base);
}

function ancestry(listed: Commit[], tip: string | undefined): Set<Commit> {
  const bySha = new Map(listed.map((commit) => [commit.sha, commit]));
  const found = new Set(listed.filter(({ sha }) => sha === tip));
  for (const { parents } of found)
    for (const parent of parents.flatMap((sha) => bySha.get(sha) ?? [])) found.add(parent);
  return found;
}

/** The authors and committers of what a push added, for a push whose webhook never told who made it. */
export async function pushersOf(history: History, listed: Commit[], { before, after, base }: Push): Promise<Account[]> {
  const reached = ancestry(listed, after);
  const had = ancestry(listed, before);
  // The list stops at 250 commits, and may lag behind the push.
  const head = reached.size === 0 ? await history.commit(after) : undefined;
  const added = [...(reached.size === 0 ? listed : reached), ...(head ? [head] : [])].filter((each) => !had.has(each));

  const written = added.filter((commit) => !isGitHubsMerge(commit)).flatMap(({ by }) => by);
  const pushers = new Map(written.map((account) => [account.id, account]));
  for (const merge of added.filter(isGitHubsMerge)) {
    if (merge.by.every(({ id }) => pushers.has(id)) || (await onlyMergesBase(history, merge, base))) continue;
    for (const account of merge.by) pushers.set(account.id, account);
  }
  return [...pushers.values()];
}
