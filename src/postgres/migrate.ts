import { fileURLToPath } from "node:url";
import { runner } from "node-pg-migrate";
import pg from "pg";
import type { Logger } from "pino";
import { unavailable } from "./connection.ts";

// Two levels up is the package, from src/ and from dist/ alike.
const MIGRATIONS = fileURLToPath(new URL("../../migrations", import.meta.url));

/** Runs on a connection of its own, without the pool's time limits: a migration may be slow, or wait for a replica. */
export async function migrate(address: pg.ClientConfig, log: Logger): Promise<void> {
  const client = new pg.Client(address);
  // The statement in flight rejects with the same error.
  client.on("error", () => {});
  await client.connect().catch((error: unknown) => {
    throw unavailable(error);
  });
  try {
    const debug = (message: string) => log.debug(message);
    const applied = await runner({
      dbClient: client,
      dir: MIGRATIONS,
      direction: "up",
      migrationsTable: "migrations",
      singleTransaction: true,
      advisoryLockMode: "wait",
      logger: { info: debug, warn: debug, error: debug },
    });
    if (applied.length > 0) log.info({ migrations: applied.map(({ name }) => name) }, "Migrated the database");
  } finally {
    await client.end();
  }
}
