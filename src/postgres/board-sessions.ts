import type { SessionStore, StoredSession } from "../service/board/ports.ts";
import type { Sql } from "./database.ts";

type SessionRow = { credential: string; person: StoredSession["person"] | null; checked_at: Date; now: Date };

export function sessionQueries(sql: Sql): SessionStore {
  return {
    async add(id, { credential, person }, lifeMs) {
      await sql.query("DELETE FROM sessions WHERE expires_at < now()");
      await sql.query(
        "INSERT INTO sessions (id, credential, person, expires_at) VALUES ($1, $2, $3, now() + $4 * interval '1 millisecond')",
        [id, credential, person && JSON.stringify(person), lifeMs],
      );
    },
    async find(id) {
      const [row] = await sql.query<SessionRow>(
        "SELECT credential, person, checked_at, now() FROM sessions WHERE id = $1 AND expires_at > now()",
        [id],
      );
      if (!row) return undefined;
      const { credential, person, checked_at, now } = row;
      return { credential, person: person ?? undefined, checkedAt: checked_at.toISOString(), now: now.toISOString() };
    },
    async recheck(id, person) {
      await sql.query("UPDATE sessions SET person = $2, checked_at = now() WHERE id = $1", [
        id,
        JSON.stringify(person),
      ]);
    },
    async remove(id) {
      await sql.query("DELETE FROM sessions WHERE id = $1", [id]);
    },
  };
}
