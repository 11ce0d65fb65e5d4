import { existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseUnavailable } from "../service/outages.ts";

export const movedNotePath = (dataDir: string): string => join(dataDir, "database", "MOVED");

/** A server on the old copy would honour revoked tokens, and post verdicts a second time. */
export function refuseIfMoved(dataDir: string): void {
  if (!existsSync(movedNotePath(dataDir))) return;
  throw new DatabaseUnavailable(
    `The embedded database in ${dataDir} has been moved to PostgreSQL, so run the server with DATABASE_URL. To go back to it as it was then, delete ${movedNotePath(dataDir)}.`,
  );
}
