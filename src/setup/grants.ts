import type { Grants } from "../service/doctor/facts.ts";
import { readManifest } from "./manifest.ts";

/** The permissions and events that app.yml asks for. */
export function neededGrants(): Grants {
  const { default_permissions: permissions, default_events: events } = readManifest();
  return { permissions, events };
}
