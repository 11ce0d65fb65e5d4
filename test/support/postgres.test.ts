import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { hasPostgres } from "./database.ts";
import { startPostgres } from "./postgres.ts";

async function query(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(sql).finally(() => client.end());
}

test.skipIf(!hasPostgres)("a crashed PostgreSQL comes back at the same address with its data", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.remove());
  const url = await postgres.createDatabase();
  await query(url, "CREATE TABLE kept AS SELECT 1 AS n");

  await postgres.stop("immediate");
  await expect(query(url, "SELECT 1")).rejects.toThrow("ECONNREFUSED");
  await postgres.start();

  expect((await query(url, "SELECT n FROM kept")).rows).toEqual([{ n: 1 }]);
});
