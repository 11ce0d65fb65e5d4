import { fork } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import type { FakeGitHub, PullRequest } from "../../test/fake-github/index.ts";
import type { Scene } from "../../test/support/scene.ts";
import type { Load, Sent } from "./sender.ts";

const SIZE = 25_000;

type Payload = { action: string; pull_request: object; repository: object };
const examples: { name: string; examples: Payload[] }[] = createRequire(import.meta.url)("@octokit/webhooks-examples");

/** For each pull request, a signed `pull_request` webhook of 25 kB, in the shape of one of GitHub's own examples. */
export function webhooksFor(github: FakeGitHub, { repo, installation }: Scene, pulls: PullRequest[]): Load["requests"] {
  const example = examples
    .find(({ name }) => name === "pull_request")
    ?.examples.filter(({ action }) => action === "ready_for_review")
    .filter((each) => JSON.stringify(each).length < SIZE)[0];
  if (!example) throw new Error("@octokit/webhooks-examples has no such pull request webhook under 25 kB.");
  return pulls.map(({ number }) => {
    const payload = {
      ...example,
      number,
      installation: { id: installation.id },
      repository: { ...example.repository, id: repo.id, full_name: repo.fullName },
      pull_request: { ...example.pull_request, number, body: "" },
    };
    payload.pull_request.body = "x".repeat(Math.max(0, SIZE - JSON.stringify(payload).length));
    return github.webhooks.request({ guid: "", event: "pull_request", name: "pull_request.ready_for_review", payload });
  });
}

/** Sends over 16 connections, as fast as the receiver answers, until the count or the time is reached. */
export function flood(
  url: string,
  requests: Load["requests"],
  { count = 1e6, seconds = 300 },
): { done: Promise<Sent>; stop(): void } {
  const child = fork(new URL("./sender.ts", import.meta.url));
  child.send({ port: Number(new URL(url).port), requests, count, seconds } satisfies Load);
  const done = once(child, "message").then(([sent]: Sent[]) => {
    if (!sent || sent.refused > 0) throw new Error(`${url} refused ${sent?.refused} webhooks.`);
    return sent;
  });
  return { done, stop: () => void child.send("stop") };
}
