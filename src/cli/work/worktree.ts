import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { InboxItem } from "../../api/client.ts";
import { git, remotesOf } from "../git.ts";

export type Worktree = { path: string; remote: string; mergeBase: string; remove(): Promise<void> };
type Store = { path: string; remote: string };

/** Checks out the item's exact revision under `scratch`. The user's own branches, index and files stay as they are. */
export async function checkOut(item: InboxItem, scratch: string, signal: AbortSignal): Promise<Worktree> {
  const store = await storeFor(item, scratch);
  await obtain(store, item.revision, item.fetchRef ?? item.revision, signal);
  const mergeBase = item.mergeBase ?? (await mergeBaseOf(store, item, signal));
  await obtain(store, mergeBase, mergeBase, signal);

  const path = await mkdtemp(join(scratch, "worktree-"));
  const remove = async (): Promise<void> => {
    await rm(path, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
    // Failing to tidy up must not cost a finished review; git prunes the entry by itself in time.
    await git(store.path, ["worktree", "remove", "--force", "--force", path]).catch(() => {});
  };
  try {
    await git(store.path, ["worktree", "add", "--quiet", "--detach", "--", path, item.revision], signal);
  } catch (error) {
    await remove();
    throw error;
  }
  return { path, remote: store.remote, mergeBase, remove };
}

/** The checkout that the worker runs in, with its objects and credentials; or else a clone that lasts as long as it. */
async function storeFor({ subjectRef, cloneUrl = "" }: InboxItem, scratch: string): Promise<Store> {
  const repository = subjectRef.replace(/^pr:|#\d+$/g, "").toLowerCase();
  const own = (await remotesOf(process.cwd())).find((each) => each.repository.toLowerCase() === repository);
  if (own) return { path: process.cwd(), remote: own.name };

  const path = join(scratch, `${encodeURIComponent(repository)}.git`);
  if (!existsSync(path)) {
    await git(scratch, ["init", "--quiet", "--bare", path]);
    await git(path, ["remote", "add", "--", "origin", cloneUrl]);
  }
  return { path, remote: "origin" };
}

async function obtain(store: Store, sha: string, ref: string, signal: AbortSignal): Promise<void> {
  // After a push the ref no longer leads to the commit, which can still be asked for by name.
  for (const wanted of new Set([ref, sha])) {
    if (await has(store, sha)) return;
    // No ref is written, so two workers can share a checkout.
    const quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="];
    await git(store.path, ["fetch", ...quietly, "--", store.remote, wanted], signal);
  }
}

function has(store: Store, sha: string): Promise<boolean> {
  return git(store.path, ["cat-file", "-e", "--end-of-options", `${sha}^{commit}`]).then(
    () => true,
    () => false,
  );
}

async function mergeBaseOf(store: Store, { base, revision }: InboxItem, signal: AbortSignal): Promise<string> {
  const tip = (await branchesOf(store, signal)).get(base ?? "");
  if (!tip) throw new Error(`The remote has no branch ${base}.`);
  await obtain(store, tip, `refs/heads/${base}`, signal);
  return git(store.path, ["merge-base", "--end-of-options", tip, revision], signal);
}

/** The tip of each branch of the remote. */
async function branchesOf({ path, remote }: Store, signal: AbortSignal): Promise<Map<string, string>> {
  const listed = await git(path, ["ls-remote", "--heads", "--", remote], signal);
  return new Map([...listed.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, sha = "", name = ""]) => [name, sha]));
}
