import { pino } from "pino";
import { openDatabase } from "../../src/postgres/database.ts";
import { openQueue } from "../../src/postgres/queue.ts";

// A process for tests to kill or freeze. It holds each job until told that it has lost it, and prints what happens.
const [dataDir = "", databaseUrl] = process.argv.slice(2);
const log = pino({ level: "silent" });
const database = await openDatabase({ databaseUrl, dataDir, log });
const queue = await openQueue(database, { log });
await database.transaction((tx) => queue.enqueue(tx, [{ kind: "subject", key: "held", installationId: 1 }]));
await queue.work(async (_job, signal) => {
  console.log("started");
  await new Promise((resolve) => signal.addEventListener("abort", resolve));
  console.log("aborted");
});
