import { PgBoss } from "pg-boss";
import type { Logger } from "pino";
import { identityOf, type Job } from "../service/jobs.ts";
import { DatabaseUnavailable } from "../service/outages.ts";
import type { Database, Sql } from "./database.ts";

const QUEUE = "custody";

/** A job whose worker is silent for this long goes back to the queue. pg-boss allows no less. */
export const HEARTBEAT_SECONDS = 10;

/** One try at a job. `retryCount` fences it: a worker that lost the job can no longer renew or end it. */
export type Attempt = { id: string; retryCount: number; data: Job };

export type QueueStats = { pending: number; oldestSeconds: number };

/** Locks the waiting job, if any, that will start in time for each identity in $1 with its delay in $2. */
const LOCK_WAITING = `
  SELECT identity, due FROM unnest($1::text[], $2::int[]) AS wanted (identity, delay_ms), LATERAL (
    SELECT start_after <= clock_timestamp() AS due FROM pgboss.job
    WHERE name = '${QUEUE}' AND singleton_key = identity AND state < 'active' AND state <> 'retry'
      AND start_after <= clock_timestamp() + delay_ms * interval '1 millisecond'
    ORDER BY created_on DESC LIMIT 1 FOR UPDATE SKIP LOCKED
  ) AS waiting`;

type Waiting = { identity: string; due: boolean };

/** Of equal jobs, the one that may wait least. */
function soonest(jobs: Job[]): Map<string, Job> {
  return new Map(jobs.toSorted((a, b) => (b.delayMs ?? 0) - (a.delayMs ?? 0)).map((job) => [identityOf(job), job]));
}

function wanted(jobs: Map<string, Job>): [string[], number[]] {
  return [[...jobs.keys()], [...jobs.values()].map(({ delayMs = 0 }) => delayMs)];
}

function through(sql: Sql) {
  return { executeSql: async (text: string, values?: unknown[]) => ({ rows: await sql.query(text, values) }) };
}

/**
 * The jobs as pg-boss stores them, under its `singleton` policy: one running job for each key, any number waiting.
 * Its policies that coalesce do so through a unique index, which loses a wake-up when the waiting job starts before
 * the enqueuer commits, and makes enqueuers wait for each other. `add` and `absorbWaiting` coalesce instead, by
 * reading pg-boss's table, which is why its version is pinned.
 */
export class JobTable {
  readonly #database: Database;
  readonly #boss: PgBoss;

  constructor(database: Database, log: Logger) {
    this.#database = database;
    this.#boss = new PgBoss({
      db: through(database),
      backend: database.embedded ? "pglite" : "postgres",
      schedule: false,
      registerInstance: false,
      // A rebuild could outlast the statement time-out, and would leave an invalid index behind.
      reindex: false,
      flowIntervalSeconds: 3600,
      // Lets `recoverAbandoned` act whenever it is called.
      monitorIntervalSeconds: 1,
    });
    this.#boss.on("error", (error) => {
      log[error instanceof DatabaseUnavailable ? "debug" : "warn"]({ err: error }, "Queue maintenance failed");
    });
  }

  async open(): Promise<void> {
    try {
      await this.#boss.start();
      await this.#boss.createQueue(QUEUE, {
        policy: "singleton",
        heartbeatSeconds: HEARTBEAT_SECONDS,
        expireInSeconds: 3600,
        retryLimit: 2 ** 31 - 1,
        retryDelay: 0,
        retentionSeconds: 10 * 365 * 86_400,
      });
      if (this.#database.embedded) await this.#recoverAll();
    } catch (cause) {
      await this.close();
      const why = (cause as Error).message;
      throw new DatabaseUnavailable(`The job queue's schema cannot be set up in DATABASE_URL's database: ${why}`, {
        cause,
      });
    }
  }

  close(): Promise<void> {
    return this.#boss.stop({ graceful: false, close: false });
  }

  /**
   * Where an equal job is waiting, locks it, which keeps workers off it until `tx` ends. Inserts the others.
   * Neither step ever waits for another transaction, so enqueuers cannot deadlock.
   * Returns whether any of them can start now; the worker's regular glance finds the others.
   */
  async add(tx: Sql, jobs: Job[]): Promise<boolean> {
    const missing = soonest(jobs);
    const waiting = await tx.query<Waiting>(LOCK_WAITING, wanted(missing));
    for (const { identity } of waiting) missing.delete(identity);
    const rows = [...missing].map(([singletonKey, { delayMs, ...data }]) => ({
      singletonKey,
      data,
      ...(delayMs && { startAfter: delayMs / 1000 }),
      group: { id: String(data.installationId) },
    }));
    if (rows.length > 0) await this.#boss.insert(QUEUE, rows, { db: through(tx) });
    return waiting.some(({ due }) => due) || rows.some(({ startAfter }) => !startAfter);
  }

  /** Locks the equal jobs that are waiting and runs `statement`, which sees them as `waiting`, in one round trip. */
  joinWaiting(jobs: Job[], statement: string, values: unknown[]): Promise<Waiting[]> {
    const query = `WITH waiting AS (${LOCK_WAITING}), joined AS (${statement}) SELECT * FROM waiting`;
    return this.#database.query<Waiting>(query, [...wanted(soonest(jobs)), ...values]);
  }

  take(batchSize: number, exceptInstallations: number[]): Promise<Attempt[]> {
    return this.#boss.fetch<Job>(QUEUE, { batchSize, ignoreGroups: exceptInstallations.map(String) });
  }

  /**
   * Before its handler starts, an attempt replaces the equal jobs that are waiting or backing off, and takes the
   * age of the oldest. They are all committed, so the handler will see what each was enqueued for.
   */
  async absorbWaiting({ id, retryCount }: Attempt): Promise<boolean> {
    const absorbed = await this.#database.query(
      `WITH absorbed AS (
         DELETE FROM pgboss.job WHERE name = $1 AND id = ANY (ARRAY (
           SELECT id FROM pgboss.job
           WHERE name = $1 AND state < 'active' AND singleton_key = (
             SELECT singleton_key FROM pgboss.job WHERE name = $1 AND id = $2 AND state = 'active' AND retry_count = $3
           )
           FOR UPDATE SKIP LOCKED
         ))
         RETURNING created_on
       )
       UPDATE pgboss.job SET created_on = least(created_on, (SELECT min(created_on) FROM absorbed))
       WHERE name = $1 AND id = $2 AND EXISTS (SELECT FROM absorbed)
       RETURNING id`,
      [QUEUE, id, retryCount],
    );
    return absorbed.length > 0;
  }

  /** Returns the ids of the attempts that are still held. */
  async renew(attempts: Attempt[]): Promise<Set<string>> {
    const { settled } = await this.#boss.touch(QUEUE, attempts);
    return new Set(settled);
  }

  async finish(attempt: Attempt): Promise<void> {
    await this.#boss.deleteJob(QUEUE, attempt);
  }

  async retry(attempt: Attempt, delayMs: number): Promise<void> {
    await this.#database.transaction(async (tx) => {
      const db = through(tx);
      const { affected } = await this.#boss.fail(QUEUE, attempt, undefined, { db });
      if (affected === 0 || delayMs === 0) return;
      await this.#boss.update(QUEUE, undefined, { id: attempt.id, startAfter: delayMs / 1000, db });
    });
  }

  /** Whether any job is due, and whether any has lost its worker: the only query of an idle queue. */
  async glance(): Promise<{ due: boolean; abandoned: boolean }> {
    const [row] = await this.#database.query<{ due: boolean; abandoned: boolean }>(
      `SELECT EXISTS (SELECT FROM pgboss.job WHERE name = $1 AND state < 'active' AND start_after <= now()) AS due,
              EXISTS (SELECT FROM pgboss.job WHERE name = $1 AND state = 'active'
                      AND heartbeat_on < now() - make_interval(secs => heartbeat_seconds)) AS abandoned`,
      [QUEUE],
    );
    return row ?? { due: false, abandoned: false };
  }

  recoverAbandoned(): Promise<void> {
    return this.#boss.supervise(QUEUE);
  }

  async stats(): Promise<QueueStats> {
    const [row] = await this.#database.query<QueueStats>(
      `SELECT count(DISTINCT (singleton_key, state = 'active')) AS pending,
              greatest(extract(epoch FROM now() - min(created_on)), 0)::float8 AS "oldestSeconds"
       FROM pgboss.job WHERE name = $1 AND state <= 'active'`,
      [QUEUE],
    );
    return row ?? { pending: 0, oldestSeconds: 0 };
  }

  /** One process at a time has the embedded database, so whatever is running at the start was a dead one's. */
  async #recoverAll(): Promise<void> {
    const running = await this.#database.query<{ id: string }>(
      "SELECT id FROM pgboss.job WHERE name = $1 AND state = 'active'",
      [QUEUE],
    );
    const ids = running.map(({ id }) => id);
    if (ids.length > 0) await this.#boss.fail(QUEUE, ids);
  }
}
