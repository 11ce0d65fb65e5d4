import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { asTheApp } from "./as-the-app.ts";
import { FakeGitHub } from "./index.ts";

/** A GitHub whose webhooks reach a receiver that checks their signatures with Probot. */
async function setUp() {
  const github = await FakeGitHub.start();
  const probot = asTheApp(github);
  await probot.ready();
  const received = [];
  const receiver = createServer(async (request, response) => {
    const body = await text(request);
    const signed = await probot.webhooks.verify(body, request.headers["x-hub-signature-256"]);
    if (signed) received.push([request.headers["x-github-event"], JSON.parse(body).action].filter(Boolean).join("."));
    response.end();
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    receiver.close().closeAllConnections();
    return github.stop();
  });
  github.deliverTo(`http://127.0.0.1:${receiver.address().port}`);
  const owner = github.createOwner("acme");
  const repo = owner.createRepository("widgets");
  const pr = repo.openPullRequest({ author: "outsider" });
  const arrivals = () => github.webhooks.idle().then(() => received.splice(0));
  return { github, owner, repo, pr, arrivals, octokit: await probot.auth(owner.installation.id) };
}

test("what people and the App do arrives signed and in order", async () => {
  const { repo, pr, octokit, arrivals } = await setUp();

  await octokit.request("POST /repos/acme/widgets/pulls/1/reviews", { event: "APPROVE" });
  await octokit.request("POST /repos/acme/widgets/check-runs", { name: "custody", head_sha: pr.head });
  repo.rerun(pr.head);
  pr.enqueue().destroy("merged");
  pr.merge();

  expect(await arrivals()).toEqual([
    "installation.created",
    "installation_repositories.added",
    "pull_request.opened",
    "pull_request_review.submitted",
    "check_run.rerequested",
    "pull_request.enqueued",
    "merge_group.checks_requested",
    "merge_group.destroyed",
    "pull_request.closed",
    "push",
  ]);
});

test("withheld webhooks can be sent later, twice and out of order", async () => {
  const { github, pr, arrivals } = await setUp();
  await arrivals();
  const withheld = github.webhooks.withhold();
  pr.push();
  pr.close();
  expect(await arrivals()).toEqual([]);

  for (const index of [1, 0, 0]) await github.webhooks.send(withheld[index]);

  expect(await arrivals()).toEqual(["pull_request.closed", "pull_request.synchronize", "pull_request.synchronize"]);
});

test("nothing is sent for a repository that the App has lost", async () => {
  const { owner, repo, pr, arrivals } = await setUp();
  await arrivals();

  owner.installation.remove(repo);
  pr.push();

  expect(await arrivals()).toEqual(["installation_repositories.removed"]);
});

test("a transferred repository reports under its new owner's installation", async () => {
  const { github, repo } = await setUp();
  const buyer = github.createOwner("buyer");

  repo.transfer(buyer);

  expect(github.webhooks.emitted.at(-1)?.payload).toMatchObject({
    action: "transferred",
    repository: { id: repo.id, full_name: "buyer/widgets" },
    installation: { id: buyer.installation.id },
  });
});
