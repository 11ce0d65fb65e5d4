import { inject } from "vitest";
import { createDatabase } from "./postgres.ts";

const serverUrl = inject("postgresUrl");

/** The embedded database hides races, so race tests are `skipIf(!hasPostgres)`. */
export const hasPostgres: boolean = serverUrl !== undefined;

/** An empty database on the run's PostgreSQL, or undefined where the embedded one has to do. */
export async function freshDatabaseUrl(): Promise<string | undefined> {
  return serverUrl === undefined ? undefined : createDatabase(serverUrl);
}
