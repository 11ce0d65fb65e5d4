import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import type { Choices } from "./choices.ts";

const manifestSchema = z.object({
  name: z.string(),
  description: z.string(),
  public: z.boolean(),
  default_permissions: z.record(z.string(), z.enum(["read", "write"])),
  default_events: z.array(z.string()),
});

export type Manifest = z.infer<typeof manifestSchema>;

/** app.yml, from the package's root. */
export function readManifest(): Manifest {
  return manifestSchema.parse(parse(readFileSync(new URL("../../app.yml", import.meta.url), "utf8")));
}

/** The manifest to send to GitHub, for a server that the browser reaches at `localUrl`. */
export function manifestFor({ poll, publicUrl }: Choices, localUrl: string): object {
  const { default_events, ...manifest } = readManifest();
  const url = publicUrl ?? localUrl;
  return {
    ...manifest,
    url,
    redirect_url: `${localUrl}/registered`,
    callback_urls: [`${url}/auth/callback`],
    // GitHub refuses events without a hook, and a hook without a public URL, even an inactive one.
    ...(poll ? {} : { default_events, hook_attributes: { url: `${url}/api/github/webhooks`, active: true } }),
  };
}
