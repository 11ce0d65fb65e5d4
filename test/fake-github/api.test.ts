import { generateKeyPairSync } from "node:crypto";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { asTheApp } from "./as-the-app.ts";
import { FakeGitHub } from "./index.ts";

const github = await FakeGitHub.start();
afterAll(() => github.stop());
afterEach(() => github.faults.mendAll());

async function setUp(options = {}) {
  const owner = github.createOwner(`acme-${github.owners.length}`);
  const repo = owner.createRepository("widgets", { roles: { member: "write" }, ...options });
  const pr = repo.openPullRequest({ author: "outsider" });
  const octokit = await asTheApp(github).auth(owner.installation.id);
  const { fullName } = repo;
  const ask = (route, input?) =>
    octokit.request(route.replace(" ", ` /repos/${fullName}`), input).catch((error) => error.response ?? error);
  return { owner, repo, pr, octokit, ask };
}

describe("access", () => {
  test("a JWT signed with another key is refused", async () => {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const impostor = await asTheApp(github, privateKey.export({ type: "pkcs1", format: "pem" })).auth();

    await expect(impostor.request("GET /app")).rejects.toMatchObject({ status: 401 });
  });

  test("one installation cannot see another's private repository or write to its public one", async () => {
    const [{ octokit }, hidden, open] = [await setUp(), await setUp({ private: true }), await setUp()];

    await expect(octokit.request(`GET /repos/${hidden.repo.fullName}`)).rejects.toMatchObject({ status: 404 });
    const write = octokit.request(`POST /repos/${open.repo.fullName}/issues/1/comments`, { body: "Hello" });
    await expect(write).rejects.toMatchObject({ status: 403 });
  });

  test("a suspended installation is refused, and an archived repository is read-only", async () => {
    const { owner, repo, ask } = await setUp();
    repo.archive();
    expect((await ask("GET /pulls/1")).status).toBe(200);
    expect((await ask("POST /issues/1/comments", { body: "Hello" })).status).toBe(403);

    owner.installation.suspend();
    expect((await ask("GET /pulls/1")).status).toBe(403);
  });

  test("a renamed repository answers under its old name until it is deleted", async () => {
    const { repo, pr, ask } = await setUp();
    repo.rename("gadgets");
    expect((await ask("GET /pulls/1")).data.html_url).toContain("/gadgets/pull/1");
    await ask("POST /issues/1/comments", { body: "Hello" });
    expect(pr.appComments).toHaveLength(1);

    repo.delete();
    expect((await ask("GET /pulls/1")).status).toBe(404);
  });
});

describe("reading", () => {
  test("an unchanged resource is a 304 that costs no quota", async () => {
    const { pr, ask } = await setUp();
    const first = await ask("GET /pulls/1");
    const headers = { "if-none-match": first.headers.etag };

    const second = await ask("GET /pulls/1", { headers });
    pr.push();

    expect(second.status).toBe(304);
    expect(second.headers["x-ratelimit-remaining"]).toBe(first.headers["x-ratelimit-remaining"]);
    expect((await ask("GET /pulls/1", { headers })).status).toBe(200);
  });

  test("files stop at 3,000 for a pull request and at 300 for a comparison", async () => {
    const { repo, pr, octokit, ask } = await setUp();
    pr.push({ files: Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`many/${n}`, `${n}\n`])) });

    const files = await octokit.paginate(`GET /repos/${repo.fullName}/pulls/1/files`, { per_page: 100 });

    expect(new Set(files.map((file) => file.filename)).size).toBe(3000);
    expect((await ask("GET /pulls/1")).data.changed_files).toBe(3001);
    expect((await ask(`GET /compare/main...${pr.head}`)).data.files).toHaveLength(300);
  });

  test("Update branch makes a merge by web-flow that moves the merge base and keeps the diff", async () => {
    const { repo, pr, ask } = await setUp();
    const { head, files } = pr;
    const tip = repo.commit({ "other.md": "other\n" });

    const { data } = await ask(`GET /compare/main...${pr.updateBranch({ by: "member" })}`);

    expect(data).toMatchObject({ merge_base_commit: { sha: tip }, files });
    expect(data.commits.at(-1)).toMatchObject({
      author: { login: "member" },
      committer: { login: "web-flow" },
      parents: [{ sha: head }, { sha: tip }],
    });
  });

  test("contents are read at the given ref", async () => {
    const { repo, ask } = await setUp();
    const ref = repo.commit({ ".github/policy.yml": "old" });
    repo.commit({ ".github/policy.yml": "new" });

    expect((await ask("GET /contents/.github%2Fpolicy.yml", { ref, mediaType: { format: "raw" } })).data).toBe("old");
    expect(atob((await ask("GET /contents/.github/policy.yml")).data.content)).toBe("new");
  });
});

describe("writing", () => {
  test("a completed check never returns to in_progress, and its summary is limited in bytes", async () => {
    const { repo, pr, ask } = await setUp();
    const { data } = await ask("POST /check-runs", { name: "custody", head_sha: pr.head, conclusion: "success" });

    await ask(`PATCH /check-runs/${data.id}`, { status: "in_progress" });
    const long = await ask(`PATCH /check-runs/${data.id}`, { output: { title: "Long", summary: "é".repeat(32_768) } });

    expect(long.status).toBe(422);
    expect(repo.checks.writes.map((write) => write.status)).toEqual(["completed", "completed"]);
  });

  test("one line outside the diff rejects the whole review", async () => {
    const { pr, ask } = await setUp();
    const at = (line) => ({ path: "src/change.ts", line, body: "Here" });

    expect((await ask("POST /pulls/1/reviews", { event: "COMMENT", comments: [at(1), at(11)] })).status).toBe(422);
    expect(pr.reviews).toEqual([]);
    expect((await ask("POST /pulls/1/reviews", { event: "COMMENT", comments: [at(10)] })).status).toBe(200);
  });

  test("one name that cannot review fails the whole request", async () => {
    const { pr, ask } = await setUp();

    expect((await ask("POST /pulls/1/requested_reviewers", { reviewers: ["member", "outsider"] })).status).toBe(422);
    expect(pr.requestedReviewers).toEqual([]);
  });
});

describe("faults", () => {
  test.each([
    ["before", 502, 1],
    ["after", 502, 2],
    ["after", 0, 2],
  ])("failing once %s the write with status %i leaves %i comments after a retry", async (when, status, comments) => {
    const { repo, pr, ask } = await setUp();
    github.faults.fail({ route: "POST /comments", repo, status, when, times: 1 });

    expect((await ask("POST /issues/1/comments", { body: "Hello" })).status).toBeGreaterThanOrEqual(500);
    expect((await ask("POST /issues/1/comments", { body: "Hello" })).status).toBe(201);
    expect(pr.comments).toHaveLength(comments);
  });

  test("a rate limit strikes only its installation", async () => {
    const [limited, other] = [await setUp(), await setUp()];
    github.faults.rateLimit({ installation: limited.owner.installation, route: "GET /pulls", retryAfter: 7 });

    expect(await limited.ask("GET /pulls")).toMatchObject({ status: 403, headers: { "retry-after": "7" } });
    expect((await other.ask("GET /pulls")).status).toBe(200);
  });

  test("a reply held after the read arrives out of date", async () => {
    const { pr, ask } = await setUp();
    const { head } = pr;
    const hold = github.faults.hold({ route: "GET /pulls/{n}", when: "after" });

    const reply = ask("GET /pulls/1");
    await hold.reached;
    pr.push();
    hold.mend();

    expect((await reply).data.head.sha).toBe(head);
  });

  test("stale reads show the old head and reviews, and no new pull request", async () => {
    const { repo, pr, ask } = await setUp();
    const { head } = pr;
    const review = pr.approve("member");
    const stale = github.faults.staleReads({ repo });
    pr.push();
    pr.dismiss(review);
    repo.openPullRequest({ author: "member" });

    expect((await ask("GET /pulls/1")).data.head.sha).toBe(head);
    expect((await ask("GET /pulls/1/reviews")).data).toMatchObject([{ state: "APPROVED" }]);
    expect((await ask("GET /pulls/2")).status).toBe(404);
    stale.mend();
    expect((await ask("GET /pulls/1")).data.head.sha).toBe(pr.head);
  });

  test("a fault on a route that does not exist is an error", () => {
    expect(() => github.faults.hold({ route: "POST /review" })).toThrow("no route like");
  });
});
