import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { FakeGitHub } from "../fake-github/index.ts";
import { Caller } from "../support/caller.ts";
import { freshDatabaseUrl } from "../support/database.ts";
import { type Env, productEnv } from "../support/product-env.ts";
import { type ProductProcess, spawnProduct } from "../support/product-process.ts";
import { createScene, type SceneOptions } from "../support/scene.ts";
import { until } from "../support/until.ts";

export const HEAP_MB = 128;

/** The built product as a process that dies if its heap passes the cap. After each test it must still do its job. */
export function cappedProduct(settings: Env = {}) {
  const running = {} as { github: FakeGitHub; product: ProductProcess; admin: Caller };
  const scene = (options?: SceneOptions) => createScene(running.github, running.admin, options);

  beforeAll(async () => {
    const github = await FakeGitHub.start();
    const NODE_OPTIONS = `--max-old-space-size=${HEAP_MB}`;
    const env = productEnv(github, { DATABASE_URL: await freshDatabaseUrl(), NODE_OPTIONS, ...settings });
    const product = await spawnProduct(env);
    github.deliverTo(product.url);
    Object.assign(running, { github, product, admin: new Caller(product.url, env.CUSTODY_ADMIN_TOKEN) });
  });

  afterEach(async () => {
    expect(running.product.log()).not.toContain("out of memory");
    const { repo, outsider, member } = scene({ policy: "comment: false" });
    const pr = repo.openPullRequest({ author: outsider });
    pr.approve(member);
    await until(() => pr.check?.conclusion === "success");
  });

  afterAll(async () => {
    await running.product?.kill();
    await running.github?.stop();
  });

  return Object.assign(running, { scene });
}
