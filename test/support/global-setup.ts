import type { TestProject } from "vitest/node";
import { postgresBinaries, startPostgres } from "./postgres.ts";

declare module "vitest" {
  export interface ProvidedContext {
    postgresUrl: string | undefined;
  }
}

export default async function setup(project: TestProject) {
  if (!postgresBinaries()) {
    const missing = "PostgreSQL's server binaries were not found through `pg_config --bindir`";
    if (process.env.CI === "true") throw new Error(`${missing}, and CI must run the race tests.`);
    console.warn(`${missing}: using the embedded database. The race tests were skipped.`);
    return undefined;
  }
  const postgres = await startPostgres();
  project.provide("postgresUrl", postgres.url);
  return () => postgres.remove();
}
