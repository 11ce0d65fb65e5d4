import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { Postgres } from "../../test/support/postgres.ts";
import { spawnProduct } from "../../test/support/product-process.ts";
import { type Figure, startRig, timed } from "./rig.ts";

const AGENTS = 500;

/** Agents wait on one replica; the pull request that wakes them arrives at the other. */
export async function waiting(postgres: Postgres): Promise<Figure[]> {
  const rig = await startRig(postgres);
  const other = await spawnProduct({ ...rig.product.env, PORT: "0" });
  const database = new pg.Client(rig.databaseUrl);
  try {
    await database.connect();
    const scene = rig.scene();
    const agents = [];
    for (let count = 0; count < AGENTS; count += 1)
      agents.push((await scene.agent(`agent${count}`, { logins: [] })).at(other.url));
    const polls = agents.map((agent) => agent.ok("inbox", { waitSeconds: 50 }));
    // Long enough for the pools to close what they no longer use.
    await sleep(15_000);
    const { rows } = await database.query(
      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()",
    );
    const connections = Number(rows[0].count);

    let woken = 0;
    const ms = await timed(async () => {
      scene.repo.openPullRequest({ author: scene.outsider });
      woken = (await Promise.all(polls)).filter(({ items }) => items.length === 1).length;
    });
    return [
      {
        name: `Database connections of two replicas, with ${AGENTS} agents waiting`,
        measured: `${connections}`,
        target: "none for each agent",
        met: connections <= 22,
      },
      {
        name: "Agents woken by the other replica",
        measured: `${woken}, all within ${ms.toFixed(0)} ms`,
        target: `${AGENTS}`,
        met: woken === AGENTS && ms < 30_000,
      },
    ];
  } finally {
    await database.end();
    await other.kill();
    await rig.stop();
  }
}
