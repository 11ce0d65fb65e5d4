import { expect, test } from "vitest";
import { parentsFirst, tablesOf } from "../../src/postgres/catalog.ts";
import { copySequences, copyTable, prepareForCopy } from "../../src/postgres/copy.ts";
import { freshDatabaseUrl, hasPostgres } from "../support/database.ts";
import { open } from "./fixtures.ts";

const LATER_MIGRATION = `
  CREATE TABLE "Z parent" (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, gone int, "order" text);
  ALTER TABLE "Z parent" DROP COLUMN gone;
  CREATE TABLE a_child (
    parent bigint REFERENCES "Z parent", whole numeric, twice numeric GENERATED ALWAYS AS (whole * 2) STORED,
    at timestamptz, bytes bytea, list text[], document json, ratio float8
  );
  CREATE FUNCTION adopt() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN INSERT INTO a_child (parent) VALUES (NEW.id); RETURN NEW; END';
  CREATE TRIGGER adopt AFTER INSERT ON "Z parent" FOR EACH ROW EXECUTE FUNCTION adopt()`;

const ROWS = String.raw`
  INSERT INTO "Z parent" ("order") SELECT CASE WHEN n % 2 = 0 THEN '' END FROM generate_series(1, 450) n;
  INSERT INTO a_child (parent, whole, at, bytes, list, document, ratio) VALUES
    (1, 9007199254740993, '2026-03-29 01:02:03.456789+00', '\x00ff', ARRAY['a,"b"', NULL], '{"a":  "\u0000"}', 0.1)`;

async function pair() {
  const made = async (options = "") => {
    const database = await open({ databaseUrl: `${await freshDatabaseUrl()}${options}` });
    await database.query(LATER_MIGRATION);
    return database;
  };
  const [source, target] = [await made(), await made("?options=-c TimeZone=Asia/Kolkata -c DateStyle=German")];
  await source.query(ROWS);
  const copy = () =>
    source.transaction((from) =>
      target.transaction(async (to) => {
        await Promise.all([prepareForCopy(from), prepareForCopy(to)]);
        const tables = parentsFirst(await tablesOf(from)).filter(({ name }) => /parent|child/.test(name));
        for (const table of tables) await copyTable(from, to, table);
        await copySequences(from, to);
      }),
    );
  return { source, target, copy };
}

test.skipIf(!hasPostgres)("tables that a later migration adds are found and copied exactly", async () => {
  const { target, copy } = await pair();

  await copy();

  const exact = `SELECT twice::text, extract(epoch FROM at)::text AS at, list, document::text FROM a_child WHERE whole > 0`;
  expect(await target.query(exact)).toEqual([
    { twice: "18014398509481986", at: "1774746123.456789", list: ['a,"b"', null], document: '{"a":  "\\u0000"}' },
  ]);
  expect(await target.query(`INSERT INTO "Z parent" DEFAULT VALUES RETURNING id`)).toEqual([{ id: 451 }]);
  expect(await target.query("SELECT count(*) FROM a_child")).toEqual([{ count: 452 }]);
});

test.skipIf(!hasPostgres)("a value that does not arrive as it was stops the copy", async () => {
  const { target, copy } = await pair();
  await target.query("ALTER TABLE a_child ALTER at TYPE timestamptz(3)");

  await expect(copy()).rejects.toThrow("public.a_child did not read back as it was written");
});
