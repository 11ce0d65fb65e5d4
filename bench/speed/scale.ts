import { Visitor } from "../../test/dashboard/visitor.ts";
import type { Postgres } from "../../test/support/postgres.ts";
import { fill } from "./fill.ts";
import { type Figure, quantile, type Rig, startRig, timed } from "./rig.ts";

const REAL_PULLS = 100;
const SAMPLES = 600;
const WARM_UP = 50;

type Probes = Record<string, (sample: number) => Promise<unknown>>;

async function probesFor(rig: Rig, subjects: number): Promise<Probes> {
  const scene = rig.scene();
  const { repo, org, outsider, member } = scene;
  const agent = await scene.agent("agent", { repos: [`${org}/*`] });
  const pulls = Array.from({ length: REAL_PULLS }, () => repo.openPullRequest({ author: outsider }));
  await rig.settled();
  for (const pull of pulls.filter(({ number }) => number % 4 === 0)) pull.approve(member);
  await rig.settled();
  await fill(rig.databaseUrl, subjects);

  // A step that is prime to the size visits the whole table, not one warm corner of it.
  const anywhere = (sample: number): string => {
    const n = (sample * 7919) % subjects;
    return `${repo.fullName}-${1 + Math.floor(n / 500)}#${1 + (n % 500)}`;
  };
  const operator = await Visitor.withToken(rig.admin);
  const page = (path: (sample: number) => string) => async (sample: number) => {
    const { status, url, html } = await operator.open(path(sample));
    if (status !== 200 || url.pathname !== path(sample) || !html.includes(repo.fullName))
      throw new Error(`${path(sample)} showed no pull request (${status}).`);
  };
  return {
    status: (sample) => agent.ok("status", { subjectRef: anywhere(sample) }),
    async inbox() {
      const { items } = await agent.ok("inbox");
      if (items.length !== 50) throw new Error(`The inbox gave ${items.length} items.`);
    },
    claim: (sample) => agent.ok("claim", { subjectRef: pulls[sample % REAL_PULLS]?.subjectRef }),
    "the board": page(() => "/"),
    "a subject's page": page((sample) => `/r/${anywhere(sample).replace("#", "/")}`),
  };
}

/** Two servers, one with ten times the data, asked in turn. */
export async function scale(postgres: Postgres): Promise<Figure[]> {
  const rigs = [await startRig(postgres), await startRig(postgres)] as const;
  try {
    const [small, large] = [await probesFor(rigs[0], 10_000), await probesFor(rigs[1], 100_000)];
    const figures: Figure[] = [];
    for (const name of Object.keys(small)) {
      const times = [[], []] as [number[], number[]];
      for (let sample = 0; sample < WARM_UP + SAMPLES; sample += 1) {
        for (const [size, probes] of [small, large].entries())
          times[size]?.push(await timed(async () => probes[name]?.(sample)));
      }
      const [tenth, whole] = times.map((each) => quantile(each.slice(WARM_UP), 0.99)) as [number, number];
      const measured = `${(whole / tenth).toFixed(2)} (${whole.toFixed(1)} ms, ${tenth.toFixed(1)} ms)`;
      figures.push({
        name: `p99 of ${name} at 100,000 subjects, against 10,000`,
        measured,
        target: "2 or less",
        met: whole / tenth <= 2,
      });
    }
    return figures;
  } finally {
    await Promise.all(rigs.map((rig) => rig.stop()));
  }
}
