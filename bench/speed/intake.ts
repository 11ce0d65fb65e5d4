import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { freePort } from "../../test/support/free-port.ts";
import type { Postgres } from "../../test/support/postgres.ts";
import { until } from "../../test/support/until.ts";
import { flood, webhooksFor } from "./load.ts";
import { type Figure, median, memoryOf, startRig } from "./rig.ts";

const ROUNDS = 5;
const IN_A_ROUND = 20_000;

/** 100,000 webhooks to each receiver, in alternating rounds so that both meet the same machine. */
export async function intake(postgres: Postgres): Promise<Figure[]> {
  const rig = await startRig(postgres);
  const port = await freePort();
  const env = { ...rig.github.env, HOST: "127.0.0.1", PORT: `${port}`, LOG_LEVEL: "error", NODE_ENV: "production" };
  const bare = spawn(process.execPath, [fileURLToPath(new URL("./bare-probot.mjs", import.meta.url))], {
    env,
    stdio: "inherit",
  });
  const database = new pg.Client(rig.databaseUrl);
  try {
    await database.connect();
    const bareUrl = `http://127.0.0.1:${port}`;
    await until(async () => (await fetch(`${bareUrl}/ping`)).ok);
    const scene = rig.scene();
    const pulls = Array.from({ length: 20 }, () => scene.repo.openPullRequest({ author: scene.member }));
    await rig.settled();
    const requests = webhooksFor(rig.github, scene, pulls);
    const stored = async (): Promise<number> =>
      Number((await database.query("SELECT count(*) FROM deliveries")).rows[0].count);
    const before = await stored();

    const rates = { bare: [] as number[], ours: [] as number[] };
    const memory: number[] = [];
    for (let round = 0; round < ROUNDS; round += 1) {
      for (const [name, url] of [
        ["bare", bareUrl],
        ["ours", rig.product.url],
      ] as const) {
        const { accepted, seconds } = await flood(url, requests, { count: IN_A_ROUND }).done;
        rates[name].push(accepted / seconds);
      }
      memory.push(memoryOf(rig.product.pid, "VmRSS"));
      await rig.settled();
    }
    if ((await stored()) - before !== ROUNDS * IN_A_ROUND)
      throw new Error("Not every webhook that was answered 200 was stored.");

    const [ours, theirs] = [median(rates.ours), median(rates.bare)];
    const [ourPeak, theirPeak] = [memoryOf(rig.product.pid, "VmHWM"), memoryOf(bare.pid ?? 0, "VmHWM")];
    const growth = (memory.at(-1) ?? 0) / (memory[0] ?? 1);
    return [
      {
        name: "Durable intake, against bare Probot",
        measured: `${(ours / theirs).toFixed(2)} (${ours.toFixed(0)}/s, ${theirs.toFixed(0)}/s)`,
        target: "0.45 or more",
        met: ours / theirs >= 0.45,
      },
      {
        name: "Peak RSS, against bare Probot",
        measured: `${(ourPeak / theirPeak).toFixed(2)} (${ourPeak.toFixed(0)} MB, ${theirPeak.toFixed(0)} MB)`,
        target: "1.5 or less",
        met: ourPeak / theirPeak <= 1.5,
      },
      {
        name: "RSS after 100,000 events, against after 20,000",
        measured: `${growth.toFixed(2)} (${memory.map((each) => each.toFixed(0)).join(", ")} MB)`,
        target: "1.1 or less",
        met: growth <= 1.1,
      },
    ];
  } finally {
    bare.kill("SIGKILL");
    await database.end();
    await rig.stop();
  }
}
