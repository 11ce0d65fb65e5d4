import { once } from "node:events";
import { createServer, request } from "node:http";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Json } from "../../test/support/caller.ts";
import { freePort } from "../../test/support/free-port.ts";

const APP = { app_id: 4242, slug: "review-custody", name: "Review Custody", webhook_secret: "a-secret-for-loopback" };
const PEOPLE = ["maintainer", "member", "outsider", "reviewer-login"];

/**
 * The `emulate` package from the folder in which it was installed. It serves the API at its root, and `GHE_HOST`
 * means /api/v3, so a proxy takes that prefix off and counts the App's calls.
 */
export async function emulatedGitHub(folder: string, productUrl: string, manifest: Json) {
  const { createEmulator } = await import(
    pathToFileURL(join(resolve(folder), "node_modules/emulate/dist/api.js")).href
  );
  const [port, front] = [await freePort(), await freePort()];
  const app = {
    ...APP,
    permissions: manifest.default_permissions,
    events: manifest.default_events,
    webhook_url: `${productUrl}/api/github/webhooks`,
    installations: [{ installation_id: 100, account: "maintainer", repository_selection: "all" }],
  };
  const emulator = await createEmulator({
    service: "github",
    port,
    baseUrl: `http://127.0.0.1:${front}`,
    seed: {
      tokens: Object.fromEntries(PEOPLE.map((login) => [login, { login, scopes: ["repo", "user"] }])),
      github: {
        users: PEOPLE.map((login) => ({ login })),
        repos: [{ owner: "maintainer", name: "widgets", auto_init: true }],
        apps: [app],
      },
    },
  });

  const calls = new Map<string, number>();
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers, url = "" } = incoming;
    const path = url.replace(/^\/api\/v3/, "");
    const forwarded = request({ host: "127.0.0.1", port, method, headers, path }, (reply) => {
      const route = decodeURIComponent(path)
        .replace(/\?.*/, "")
        .replace(/[0-9a-f]{40}|\b\d+\b/g, "_");
      const line = `${method} ${route} ${reply.statusCode}`;
      calls.set(line, (calls.get(line) ?? 0) + 1);
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(front, "127.0.0.1"), "listening");

  return {
    calls,
    env: {
      APP_ID: `${APP.app_id}`,
      PRIVATE_KEY: emulator.generatedSecrets[0].value,
      WEBHOOK_SECRET: APP.webhook_secret,
      GHE_HOST: `127.0.0.1:${front}`,
      GHE_PROTOCOL: "http",
    },
    /** A person's call on the one repository. */
    async as(login: string, method: string, path: string, body?: object): Promise<Json> {
      const response = await fetch(`http://127.0.0.1:${port}/repos/maintainer/widgets${path}`, {
        method,
        headers: { authorization: `Bearer ${login}`, "content-type": "application/json" },
        body: JSON.stringify(body),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${login}'s ${method} ${path}: ${response.status} ${text}`);
      return text && JSON.parse(text);
    },
    async stop() {
      proxy.close().closeAllConnections();
      await emulator.close();
    },
  };
}
