import { createHash } from "node:crypto";
import type { Table } from "./catalog.ts";
import type { Sql } from "./database.ts";

const ROWS_AT_ONCE = 200;

/** Makes a transaction write each value as any other would, and lets it wait while the other side works. */
export async function prepareForCopy(tx: Sql): Promise<void> {
  await tx.query(
    `SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres';
     SET LOCAL bytea_output = 'hex'; SET LOCAL extra_float_digits = 1;
     SET LOCAL idle_in_transaction_session_timeout = 0`,
  );
}

/** Copies every row, reads them all back, and returns how many there are. Both sides are in a transaction. */
export async function copyTable(from: Sql, to: Sql, { name, columns }: Table): Promise<number> {
  // What a trigger once wrote is in its own table, and is copied from there.
  await to.query(`ALTER TABLE ${name} DISABLE TRIGGER USER`);
  const sent = await readRows(from, name, (rows) =>
    to.query(`INSERT INTO ${name} (${columns}) OVERRIDING SYSTEM VALUE SELECT ${columns} FROM unnest($1::${name}[])`, [
      rows,
    ]),
  );
  await to.query(`ALTER TABLE ${name} ENABLE TRIGGER USER`);
  const arrived = await readRows(to, name);
  if (arrived.sum !== sent.sum) throw new Error(`${name} did not read back as it was written.`);
  return sent.count;
}

export async function copySequences(from: Sql, to: Sql): Promise<void> {
  const used = await from.query<{ name: string; value: string }>(
    `SELECT format('public.%I', sequencename) AS name, last_value::text AS value FROM pg_sequences
     WHERE schemaname = 'public' AND last_value IS NOT NULL`,
  );
  for (const { name, value } of used) await to.query("SELECT setval($1, $2)", [name, value]);
}

/** Rows travel as PostgreSQL's own text for them, so JavaScript rounds no number and no time. `sum` ignores order. */
async function readRows(
  sql: Sql,
  table: string,
  use?: (rows: string[]) => Promise<unknown>,
): Promise<{ count: number; sum: bigint }> {
  await sql.query(`DECLARE copied NO SCROLL CURSOR FOR SELECT (whole.*)::text AS text FROM ${table} whole`);
  const seen = { count: 0, sum: 0n };
  for (;;) {
    const rows = (await sql.query<{ text: string }>(`FETCH ${ROWS_AT_ONCE} FROM copied`)).map(({ text }) => text);
    if (rows.length === 0) break;
    await use?.(rows);
    seen.count += rows.length;
    for (const row of rows) seen.sum += BigInt(`0x${createHash("sha256").update(row).digest("hex")}`);
  }
  await sql.query("CLOSE copied");
  return seen;
}
