import { setTimeout as sleep } from "node:timers/promises";
import type { Postgres } from "../../test/support/postgres.ts";
import type { Scene } from "../../test/support/scene.ts";
import { until } from "../../test/support/until.ts";
import { flood, webhooksFor } from "./load.ts";
import { type Figure, median, type Rig, startRig, timed } from "./rig.ts";

const SAMPLES = 40;
/** Far quicker than GitHub answers from anywhere, so that it hides little. */
const GITHUB_MS = 20;

/** Pushes to a new installation's pull request, and times each webhook until its commit's check is written. */
async function pushes(rig: Rig, scene: Scene): Promise<{ ms: number; calls: number }> {
  const { repo, member, installation } = scene;
  const pull = repo.openPullRequest({ author: member });
  await until(() => pull.check);
  // The clock starts when the webhook leaves, after the fake GitHub has made the commit and the payload.
  let sentAt = 0;
  rig.github.webhooks.passThrough((webhook, send) => {
    if (webhook.payload.installation.id === installation.id) sentAt = Date.now();
    return send(webhook);
  });
  const samples: { ms: number; calls: number }[] = [];
  for (let count = 0; count < SAMPLES; count += 1) {
    await sleep(200);
    const from = rig.github.calls.length;
    pull.push();
    const { at } = await until(() => repo.checks.writes.find(({ headSha }) => headSha === pull.head));
    samples.push({
      ms: at - sentAt,
      calls: rig.github.calls.slice(from).filter((call) => call.installation === installation.id).length,
    });
  }
  return { ms: median(samples.map(({ ms }) => ms)), calls: median(samples.map(({ calls }) => calls)) };
}

export async function latency(postgres: Postgres): Promise<Figure[]> {
  const rig = await startRig(postgres);
  try {
    await pushes(rig, rig.scene());
    const { ms, calls } = await pushes(rig, rig.scene());
    // The cheapest call there is, refused for want of a token, stands for each: this can only understate GitHub's share.
    const bare: number[] = [];
    for (let count = 0; count < 200; count += 1)
      bare.push(await timed(async () => (await fetch(`${rig.github.url}/api/v3/app`)).text()));
    const own = ms - calls * median(bare);
    const measured = `${own.toFixed(0)} ms (${ms} ms in all, with ${calls} calls)`;
    return [
      { name: "Webhook to check written, beyond GitHub's calls", measured, target: "50 ms or less", met: own <= 50 },
    ];
  } finally {
    await rig.stop();
  }
}

export async function isolation(postgres: Postgres): Promise<Figure[]> {
  const rig = await startRig(postgres);
  try {
    const noisy = rig.scene();
    const pulls = Array.from({ length: 20 }, () => noisy.repo.openPullRequest({ author: noisy.member }));
    await rig.settled();
    rig.github.faults.delay({ ms: GITHUB_MS });
    const alone = (await pushes(rig, rig.scene())).ms;

    const load = flood(rig.product.url, webhooksFor(rig.github, noisy, pulls), { seconds: 120 });
    await sleep(2000);
    const flooded = (await pushes(rig, rig.scene())).ms;
    load.stop();
    const { accepted, seconds } = await load.done;
    await rig.settled();

    rig.github.faults.rateLimit({ installation: noisy.installation, retryAfter: 2 });
    const pushing = setInterval(() => pulls[Math.floor(performance.now()) % pulls.length]?.push(), 50);
    const limited = (await pushes(rig, rig.scene()).finally(() => clearInterval(pushing))).ms;

    const figure = (name: string, ms: number): Figure => ({
      name,
      measured: `${(ms / alone).toFixed(2)} (${ms} ms, ${alone} ms)`,
      target: "2 or less",
      met: ms / alone <= 2,
    });
    return [
      figure(
        `Another's median, while one installation sends ${(accepted / seconds).toFixed(0)} webhooks a second`,
        flooded,
      ),
      figure("Another's median, while one installation is rate-limited", limited),
    ];
  } finally {
    await rig.stop();
  }
}
