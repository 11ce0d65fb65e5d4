import { randomUUID } from "node:crypto";
import type { FakeGitHub } from "../fake-github/index.ts";

export type Env = Record<string, string | undefined>;

/** Settings for a product on loopback. It sweeps hourly, so that a story sees only the catching up it asks for. */
export function productEnv(github: FakeGitHub, settings: Env = {}): Env & { CUSTODY_ADMIN_TOKEN: string } {
  const defaults = { HOST: "127.0.0.1", PORT: "0", LOG_LEVEL: "info", CUSTODY_SWEEP_INTERVAL: "1h" };
  return { ...github.env, ...defaults, CUSTODY_ADMIN_TOKEN: `admin-${randomUUID()}`, ...settings };
}
