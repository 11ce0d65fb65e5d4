import type { Commit } from "./git.ts";
import { simpleCommitJson } from "./json/commits.ts";
import type { PullRequest } from "./pull-request.ts";

export interface MergeGroup {
  sha: string;
  destroy(reason?: "merged" | "invalidated" | "dequeued"): void;
}

/** The payload lists no pull requests, and the SHA in the ref is the base's. */
export function enqueue(pr: PullRequest, base: Commit, by: string): MergeGroup {
  const head = pr.mergeOnto(base, by);
  const branch = `gh-readonly-queue/${pr.base}/pr-${pr.number}-${base.sha}`;
  const merge_group = {
    head_sha: head.sha,
    head_ref: `refs/heads/${branch}`,
    base_sha: base.sha,
    base_ref: `refs/heads/${pr.base}`,
    head_commit: simpleCommitJson(head),
  };
  pr.repo.setBranch(branch, head, "github-merge-queue[bot]");
  pr.repo.emit("merge_group", by, { action: "checks_requested", merge_group });
  return {
    sha: head.sha,
    destroy(reason = "dequeued") {
      pr.repo.branches.delete(branch);
      pr.repo.emit("merge_group", by, { action: "destroyed", reason, merge_group });
    },
  };
}
