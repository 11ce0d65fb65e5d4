import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FakeGitHub } from "../test/fake-github/index.ts";
import { Caller } from "../test/support/caller.ts";
import { type Product, startProduct } from "../test/support/product.ts";
import { type Env, productEnv } from "../test/support/product-env.ts";

export type Stage = { github: FakeGitHub; product: Product; admin: Caller };

/**
 * Runs `play` with the real server, on a throw-away embedded database, as the App of a fake GitHub on loopback.
 * Ctrl-C ends it early, and still clears up.
 */
export async function withStage(settings: Env, play: (stage: Stage) => Promise<void>): Promise<"played" | "stopped"> {
  // The listeners stay, since npm passes on a Ctrl-C that the terminal has already delivered.
  const toldToStop = new Promise((told) => process.on("SIGINT", told).on("SIGTERM", told));
  const github = await FakeGitHub.start();
  const dataDir = await mkdtemp(join(tmpdir(), "custody-demo-"));
  const signIn = { GITHUB_CLIENT_ID: github.app.clientId, GITHUB_CLIENT_SECRET: github.app.clientSecret };
  const env = productEnv(github, { CUSTODY_DATA_DIR: dataDir, LOG_LEVEL: "warn", ...signIn, ...settings });
  let product: Product | undefined;
  try {
    product = await startProduct(env);
    github.deliverTo(product.url);
    const played = play({ github, product, admin: new Caller(product.url, env.CUSTODY_ADMIN_TOKEN) });
    return await Promise.race([played.then(() => "played" as const), toldToStop.then(() => "stopped" as const)]);
  } catch (error) {
    if (product?.log()) console.error(`\nThe end of the server's log:\n${product.log().slice(-3000)}`);
    throw error;
  } finally {
    await product?.stop();
    await github.stop();
    await rm(dataDir, { recursive: true, force: true });
  }
}
