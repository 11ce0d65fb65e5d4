import type { Sql } from "./database.ts";

/** Names are quoted, ready for a query. `columns` leaves out those that the database computes. */
export type Table = { name: string; columns: string; parents: string[] };

const TABLES = `
  SELECT format('public.%I', c.relname) AS name,
    (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
     WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns,
    ARRAY (SELECT format('public.%I', p.relname) FROM pg_constraint k JOIN pg_class p ON p.oid = k.confrelid
           WHERE k.conrelid = c.oid AND k.contype = 'f' AND p.oid <> c.oid) AS parents
  FROM pg_class c
  WHERE c.relnamespace = 'public'::regnamespace AND c.relkind IN ('r', 'p') AND NOT c.relispartition
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
  ORDER BY c.relname`;

/** The tables that migrations have made: all in the public schema, but for those of extensions. */
export const tablesOf = (sql: Sql): Promise<Table[]> => sql.query<Table>(TABLES);

/** An order in which they can be filled. */
export function parentsFirst(tables: Table[]): Table[] {
  if (tables.length === 0) return [];
  const names = new Set(tables.map(({ name }) => name));
  const free = tables.filter(({ parents }) => !parents.some((parent) => names.has(parent)));
  if (free.length === 0) throw new Error(`These tables refer to each other in a circle: ${[...names].join(", ")}.`);
  return [...free, ...parentsFirst(tables.filter((table) => !free.includes(table)))];
}
