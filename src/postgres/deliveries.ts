import { type Delivery, jobFor, targetOf } from "../service/signals.ts";
import type { Deliveries } from "../service/store.ts";
import type { Database, Sql } from "./database.ts";
import type { Queue } from "./queue.ts";

export async function markApplied(sql: Sql, ids: string[]): Promise<void> {
  if (ids.length > 0) await sql.query("UPDATE deliveries SET signal = NULL WHERE id = ANY($1)", [ids]);
}

export function deliveryQueries(database: Database, queue: Queue): Deliveries {
  return {
    async add(deliveries) {
      if (deliveries.length === 0) return;
      const jobs = deliveries.map(({ signal, delayMs }) => ({ ...jobFor(signal), delayMs }));
      await database.transaction(async (tx) => {
        const added = await tx.query<{ target: string }>(
          `INSERT INTO deliveries (id, target, signal) SELECT * FROM unnest($1::text[], $2::text[], $3::json[])
           ON CONFLICT DO NOTHING RETURNING target`,
          [deliveries.map(({ id }) => id), jobs.map(targetOf), deliveries.map(({ signal }) => JSON.stringify(signal))],
        );
        const targets = new Set(added.map(({ target }) => target));
        await queue.enqueue(
          tx,
          jobs.filter((job) => targets.has(targetOf(job))),
        );
      });
    },
    unapplied: (job) =>
      database.query<Delivery<typeof job.kind>>(
        "SELECT id, signal FROM deliveries WHERE target = $1 AND signal IS NOT NULL ORDER BY position",
        [targetOf(job)],
      ),
    markApplied: (ids) => markApplied(database, ids),
  };
}
