/** The database is down, stalled or overloaded. If this ends a commit, the commit may still have happened. */
export class DatabaseUnavailable extends Error {
  override name = "DatabaseUnavailable";
}
