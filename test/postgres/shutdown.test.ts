import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/postgres/database.ts";
import { DatabaseUnavailable } from "../../src/service/outages.ts";
import { freshDatabaseUrl, hasPostgres } from "../support/database.ts";
import { silent } from "./fixtures.ts";

function message(type: string, body: string): Buffer {
  const bytes = Buffer.from(`${type}\0\0\0\0${body}`);
  bytes.writeInt32BE(bytes.length - 1, 1);
  return bytes;
}

/** Signed in, ready, and shutting down: what a busy process finds in one read when PostgreSQL stops just then. */
const WELCOME_AND_FAREWELL = Buffer.concat([
  message("R", "\0\0\0\0"),
  message("Z", "I"),
  message("E", "SFATAL\0C57P01\0Mterminating connection due to administrator command\0\0"),
]);

test.skipIf(!hasPostgres)("a database that stops as a connection opens is an outage, and no crash", async () => {
  const url = new URL((await freshDatabaseUrl()) as string);
  const { port, hostname } = url;
  let stopping = false;
  const proxy = createServer((socket) => {
    if (stopping) socket.on("error", () => undefined).once("data", () => socket.end(WELCOME_AND_FAREWELL));
    else pipeline(socket, connect(Number(port), hostname), socket, () => undefined);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  url.port = `${(proxy.address() as AddressInfo).port}`;
  const database = await openDatabase({ databaseUrl: url.href, dataDir: "", log: silent });
  const uncaught: unknown[] = [];
  const hear = (error: unknown) => void uncaught.push(error);
  process.on("uncaughtException", hear);
  onTestFinished(async () => {
    process.off("uncaughtException", hear);
    await database.close();
    proxy.close();
  });

  stopping = true;
  await expect(database.query("SELECT 1")).rejects.toBeInstanceOf(DatabaseUnavailable);
  stopping = false;

  expect(uncaught).toEqual([]);
  expect(await database.query("SELECT 1 AS one")).toEqual([{ one: 1 }]);
});
