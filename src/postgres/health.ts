import { readdir } from "node:fs/promises";
import { parse } from "node:path";
import type { DatabaseHealth } from "../service/doctor/facts.ts";
import type { Sql } from "./database.ts";

const MIGRATIONS = new URL("../../migrations", import.meta.url);

type Row = Pick<DatabaseHealth, "version" | "encoding" | "readOnly" | "mayCreate"> & { migrated: boolean };

/** Reads only, and works on a database that was never migrated. */
export async function readHealth(sql: Sql, embedded: boolean): Promise<DatabaseHealth> {
  const [{ migrated, ...facts }] = (await sql.query<Row>(
    `SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
       current_setting('server_encoding') AS encoding,
       current_setting('transaction_read_only') = 'on' AS "readOnly",
       has_database_privilege(current_database(), 'CREATE') AND has_schema_privilege('public', 'CREATE') AS "mayCreate",
       to_regclass('public.migrations') IS NOT NULL AS migrated`,
  )) as [Row];
  const rows = migrated ? await sql.query<{ name: string }>("SELECT name FROM public.migrations ORDER BY name") : [];
  const applied = rows.map(({ name }) => name);
  const shipped = (await readdir(MIGRATIONS)).filter((file) => !file.startsWith(".")).map((file) => parse(file).name);
  const migrations = {
    due: shipped.filter((name) => !applied.includes(name)),
    unknown: applied.filter((name) => !shipped.includes(name)),
  };
  return { ...facts, embedded, migrations };
}
