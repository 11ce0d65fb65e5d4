import { checkJob, type MergeGroup } from "../service/signals.ts";
import type { CheckRun, Checks } from "../service/store.ts";
import type { Database } from "./database.ts";
import type { Queue } from "./queue.ts";

export const MERGE_GROUPS = `
  SELECT json_agg(json_strip_nulls(json_build_object('sha', sha, 'baseSha', base_sha, 'number', number))) AS groups
  FROM merge_groups`;

/** How long a write that GitHub did not answer is given to take effect. */
const LANDS_WITHIN = "interval '30 seconds'";

export function checkQueries(database: Database, queue: Queue): Checks {
  return {
    async load(repositoryId, sha) {
      const [row] = await database.query<{ digest: string | null; run: CheckRun | null }>(
        "SELECT digest, run FROM checks WHERE repository_id = $1 AND sha = $2",
        [repositoryId, sha],
      );
      return { digest: row?.digest ?? undefined, run: row?.run ?? undefined };
    },
    async begin(repositoryId, sha, run) {
      const [row] = await database.query<{ attempt: number }>(
        `INSERT INTO checks (repository_id, sha, attempt, run, unanswered) VALUES ($1, $2, 1, $3, true)
         ON CONFLICT (repository_id, sha) DO UPDATE SET attempt = checks.attempt + 1, digest = NULL, run = $3, unanswered = true,
           rewrite_at = CASE WHEN checks.unanswered THEN now() + ${LANDS_WITHIN} ELSE checks.rewrite_at END
         RETURNING attempt`,
        [repositoryId, sha, run],
      );
      return row?.attempt ?? 0;
    },
    async finish(repositoryId, sha, attempt, { digest, run, unanswered = false }) {
      const query = `UPDATE checks SET digest = $4, run = $5, unanswered = $6
        WHERE repository_id = $1 AND sha = $2 AND attempt = $3 RETURNING sha`;
      return (await database.query(query, [repositoryId, sha, attempt, digest, run, unanswered])).length > 0;
    },
    async rewriteDue() {
      if ((await database.query("SELECT FROM checks WHERE rewrite_at <= now() LIMIT 1")).length === 0) return;
      await database.transaction(async (tx) => {
        const due = await tx.query<{ sha: string; id: number; installationId: number }>(
          `UPDATE checks c SET rewrite_at = NULL, attempt = attempt + 1, digest = NULL, run = NULL FROM repositories r
           WHERE r.id = c.repository_id AND (c.repository_id, c.sha) IN (
             SELECT repository_id, sha FROM checks WHERE rewrite_at <= now() LIMIT 500 FOR UPDATE SKIP LOCKED)
           RETURNING c.sha, r.id, r.installation_id AS "installationId"`,
        );
        await queue.enqueue(
          tx,
          due.map((each) => checkJob(each, each.sha)),
        );
      });
    },
    async groups(repositoryId) {
      const [row] = await database.query<{ groups: MergeGroup[] | null }>(`${MERGE_GROUPS} WHERE repository_id = $1`, [
        repositoryId,
      ]);
      return row?.groups ?? [];
    },
    async addGroup(repositoryId, { sha, baseSha, number }) {
      await database.query("INSERT INTO merge_groups VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", [
        repositoryId,
        sha,
        baseSha,
        number,
      ]);
    },
    async keepGroups(repositoryId, shas) {
      await database.query(
        "DELETE FROM merge_groups WHERE repository_id = $1 AND sha <> ALL($2) AND created_at < now() - interval '1 minute'",
        [repositoryId, shas],
      );
    },
    async removeGroup(repositoryId, sha) {
      await database.query("DELETE FROM merge_groups WHERE repository_id = $1 AND sha = $2", [repositoryId, sha]);
    },
  };
}
