import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Call, type CallFilter, isRoute, matches } from "./calls.ts";
import { Faults } from "./faults.ts";
import { Owner } from "./owner.ts";
import { routes } from "./router.ts";
import { serve } from "./serve.ts";
import { Site } from "./site.ts";

export type { Call } from "./calls.ts";
export type { Issue } from "./issue.ts";
export type { Owner } from "./owner.ts";
export type { PullRequest } from "./pull-request.ts";
export type { Repository, RepositoryOptions } from "./repository.ts";
export type { Webhook } from "./webhooks.ts";

/** A mistyped route would match nothing, and the test would pass for the wrong reason. */
function checkFilter({ route }: CallFilter): void {
  if (typeof route === "string" && !routes.some(({ name }) => isRoute(name, route))) {
    throw new Error(`The fake GitHub has no route like "${route}".`);
  }
}

/** A GitHub on loopback. What people do on it takes effect at once; its webhooks follow in the background. */
export class FakeGitHub extends Site {
  readonly calls: Call[] = [];
  readonly faults = new Faults(checkFilter);
  private readonly server = createServer({ keepAliveTimeout: 60_000 }, (incoming, outgoing) => {
    serve(this, incoming, outgoing).catch((error) => {
      // A client that was killed mid-request is no fault of the fake's.
      if (incoming.complete) console.error(`The fake GitHub failed on ${incoming.method} ${incoming.url}`, error);
      outgoing.writeHead(500).end();
    });
  });

  static async start({ port = 0 } = {}): Promise<FakeGitHub> {
    const github = new FakeGitHub();
    await once(github.server.listen(port, "127.0.0.1"), "listening");
    github.url = `http://127.0.0.1:${(github.server.address() as AddressInfo).port}`;
    return github;
  }

  /** The settings that make a Probot app this GitHub's App. */
  get env(): Record<string, string> {
    return {
      APP_ID: `${this.app.id}`,
      PRIVATE_KEY: this.app.privateKey,
      WEBHOOK_SECRET: this.webhooks.secret,
      GHE_HOST: new URL(this.url).host,
      GHE_PROTOCOL: "http",
    };
  }

  createOwner(login: string, { type = "Organization" as "Organization" | "User", install = true } = {}): Owner {
    const owner = new Owner(this, login, type);
    if (install) owner.install();
    return owner;
  }

  /** Sends webhooks to these servers from now on, to each in turn. */
  deliverTo(...serverUrls: string[]): void {
    this.webhooks.targets = serverUrls.map((url) => new URL("/api/github/webhooks", url).href);
  }

  callsTo(filter: CallFilter): Call[] {
    checkFilter(filter);
    return this.calls.filter((call) => matches(call, filter));
  }

  async stop(): Promise<void> {
    this.deliverTo();
    this.faults.mendAll();
    this.server.close().closeAllConnections();
    await once(this.server, "close");
  }
}
