import pg from "pg";
import { expect, test } from "vitest";
import { custody, startCli } from "../support/cli.ts";
import { hasPostgres } from "../support/database.ts";
import { until } from "../support/until.ts";
import { world } from "../support/world.ts";

const w = world();

async function exported(...words) {
  const { code, stdout } = await custody(w.admin, ["export", ...words]);
  expect(code).toBe(0);
  return stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

const historyOf = async ({ subjectRef }) => (await w.admin.ok("history", { subjectRef, limit: 500 })).events;

async function offered() {
  const s = await w.scene();
  const pr = s.repo.openPullRequest({ author: s.outsider });
  await w.settled();
  return { s, pr, at: { subjectRef: pr.subjectRef, revision: pr.head } };
}

async function connected() {
  const client = new pg.Client(w.env.DATABASE_URL);
  await client.connect();
  return client;
}

const addEvents = (client, pr, count, text = "") =>
  client.query(
    `INSERT INTO events (subject_id, at, type, revision, data)
     SELECT $1, now(), 'noted', $2, json_build_object('text', $4::text) FROM generate_series(1, $3)`,
    [`${pr.repo.id}#${pr.number}`, pr.head, count, text],
  );

test("an empty history exports nothing", async () => {
  expect(await exported()).toEqual([]);
});

test("the export is every subject's history, one event a line, whatever its text holds", async () => {
  const [one, other] = [await offered(), await offered()];
  const reason = "Two\nlines, \u2028, \u001b[2J, \u0000 and 🙂";
  await w.admin.ok("override", { ...one.at, reason });
  other.pr.merge();
  await w.settled();
  const histories = [await historyOf(one.pr), await historyOf(other.pr)];
  other.s.installation.uninstall();
  await w.settled();

  const { stdout } = await custody(w.admin, ["export"]);
  const events = await exported();

  const placed = [one, other].flatMap(({ pr }, at) =>
    histories[at].map((event) => ({ ...event, subjectRef: pr.subjectRef, repositoryId: pr.repo.id })),
  );
  expect(events).toEqual(placed.sort((a, b) => a.id - b.id));
  expect(events.map((event) => event.reason)).toContain(reason);
  expect([...stdout].filter((character) => "\u2028\u001b\u0000".includes(character))).toEqual([]);
  expect(await exported("--after", `${events.at(-3).id}`)).toEqual(events.slice(-2));
});

test("a duo's results stay out of the export until both are in, and for good if it is canceled", async () => {
  const { s, at } = await offered();
  const [lead, partner] = [await s.agent("lead"), await s.agent("partner")];
  const start = async (clientMessageId) =>
    (await lead.ok("start_duo", { ...at, partner: partner.name, clientMessageId })).duo;
  const send = (by, { id, scope }, axis, summary) =>
    by.call("record_axis", {
      subjectRef: at.subjectRef,
      duoId: id,
      scope,
      axis,
      status: "complete",
      verdict: "commented",
      summary,
      findings: [{ title: summary, severity: "low" }],
      clientMessageId: summary,
    });
  const text = async () => JSON.stringify(await w.admin.ok("export_history"));

  const canceled = await start("first");
  await send(partner, canceled, "standards", "sealed-canceled");
  await lead.ok("cancel_duo", { subjectRef: at.subjectRef, duoId: canceled.id, reason: "Start again." });
  const duo = await start("second");
  await send(partner, duo, "standards", "sealed-until-both");
  await send(partner, duo, "requirements", "sealed-fenced");
  expect(await text()).toMatch(/axis_recorded.*axis_recorded.*result_fenced/);
  expect(await text()).not.toContain("sealed-");

  await send(lead, duo, "requirements", "the lead's");

  expect(new Set((await text()).match(/sealed-[a-z-]+/g))).toEqual(new Set(["sealed-until-both"]));
});

test("only the admin may export, and a mistyped id is refused", async () => {
  const operator = await (await w.scene()).operator("lead");

  expect(await custody(operator, ["export"])).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("forbidden"),
  });
  expect(await custody(w.admin, ["export", "--after", "yesterday"])).toMatchObject({ code: 2, stdout: "" });
});

test.skipIf(!hasPostgres)("an event that commits after a later one is not passed over", async () => {
  const { pr } = await offered();
  const after = (await historyOf(pr)).at(-1).id;
  const [slow, quick] = [await connected(), await connected()];
  await slow.query("BEGIN");
  await addEvents(slow, pr, 1, "slow");
  await addEvents(quick, pr, 1, "quick");

  const page = w.admin.ok("export_history", { after });
  const isWaiting =
    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND query ~ 'virtualtransaction = A[N]Y'";
  await Promise.race([page, until(async () => (await quick.query(isWaiting)).rowCount)]);
  await slow.query("COMMIT");

  expect((await page).events.map(({ text }) => text)).toEqual(["slow", "quick"]);
  await Promise.all([slow.end(), quick.end()]);
});

test.skipIf(!hasPostgres)(
  "a long history comes in bounded pages, whole, and stops when its reader leaves",
  async () => {
    const { pr } = await offered();
    const after = (await historyOf(pr)).at(-1).id;
    const client = await connected();
    await addEvents(client, pr, 6, "x".repeat(1_000_000));
    await addEvents(client, pr, 2100);
    await client.end();

    const first = await w.admin.ok("export_history", { after });
    const ids = (await exported("--after", `${after}`)).map(({ id }) => id);
    const left = startCli(w.admin, ["export"]);
    left.closeOutput();

    expect({ size: first.events.length, more: first.more }).toEqual({ size: 4, more: true });
    expect(ids).toEqual(Array.from({ length: 2106 }, (_, at) => ids[0] + at));
    expect(await left.exited).toMatchObject({ code: 0, stderr: "" });
  },
);
