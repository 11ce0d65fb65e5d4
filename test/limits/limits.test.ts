import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import type { Json } from "../support/caller.ts";
import { policyPath } from "../support/scene.ts";
import { until } from "../support/until.ts";
import { cappedProduct, HEAP_MB } from "./capped.ts";

const KB = 1024;
const MB = 1024 * KB;
const tooLarge = (detail: RegExp) => ({
  status: 413,
  body: { code: "too_large", detail: expect.stringMatching(detail) },
});

describe(`with a heap of ${HEAP_MB} MB`, () => {
  const w = cappedProduct();

  /** Stops sending when it is answered. A list of chunks is sent without saying how much will come. */
  async function post(path: string, body: string | Buffer[], headers: Record<string, string>) {
    const agent = new Agent({ keepAlive: true });
    const sending = request(`${w.product.url}${path}`, { method: "POST", headers, agent });
    if (typeof body === "string") sending.end(body);
    else Readable.from(body).pipe(sending);
    const [response] = (await once(sending, "response")) as [IncomingMessage];
    sending.on("error", () => undefined);
    const answer = await text(response);
    agent.destroy();
    return { status: response.statusCode, body: answer.startsWith("{") ? JSON.parse(answer) : answer };
  }

  const twiceTheHeap = Array(2 * HEAP_MB).fill(Buffer.alloc(MB, " "));

  describe("an API body", () => {
    const headers = () => ({ authorization: `Bearer ${w.admin.token}`, "content-type": "application/json" });

    test("of 1 MB is accepted, and one byte more is refused at either door", async () => {
      expect(await post("/api/v1/inbox", "{}".padEnd(MB), headers())).toMatchObject({ status: 200 });
      for (const door of ["/api/v1/inbox", "/mcp"])
        expect(await post(door, "{}".padEnd(MB + 1), headers())).toMatchObject(tooLarge(/1 MB/));
    });

    test("that is larger than the heap, and does not say so, is refused", async () => {
      expect(await post("/api/v1/inbox", twiceTheHeap, headers())).toMatchObject(tooLarge(/1 MB/));
    });

    const list = (item: string, length: number) => `[${Array(length).fill(item).join()}]`;
    test.each([
      ["one long list", list("{}", 340_000)],
      ["many lists", list(list("0", 1000), 500)],
      ["deep nesting", `${"[".repeat(500_000)}${"]".repeat(500_000)}`],
      ["unknown fields", list(JSON.stringify(Object.fromEntries([...Array(500).keys()].map((n) => [n, 0]))), 200)],
    ])("within 1 MB that is all %s is refused in a few words", async (_, findings) => {
      const { status, body } = await post("/api/v1/record_verdict", `{"findings":${findings}}`, headers());
      expect(`${status} ${body.code}`).toMatch(/^(400 invalid_input|413 too_large)$/);
      expect(body.detail.length).toBeLessThan(2000);
    });
  });

  describe("a webhook", () => {
    const path = "/api/github/webhooks";
    const signed = (body: string) => ({
      "x-github-event": "push",
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": `sha256=${createHmac("sha256", w.github.webhooks.secret).update(body).digest("hex")}`,
    });

    test("of 25 MB is acted on, and one byte more is refused", async () => {
      const { repo, outsider } = w.scene();
      const pr = repo.openPullRequest({ author: outsider });
      await until(() => pr.check);
      const withheld = w.github.webhooks.withhold();
      repo.commit({ [policyPath]: "approvals: many" });
      w.github.webhooks.resume();
      const { payload } = withheld[0] as Json;
      const added = Array.from({ length: 220 }, (_, n) => `packages/generated/src/models/model-${n}.generated.ts`);
      payload.commits.unshift(...Array(2000).fill({ ...payload.commits[0], added, modified: [] }));
      const body = JSON.stringify(payload).padEnd(25 * MB);

      expect(await post(path, `${body} `, signed(`${body} `))).toMatchObject(tooLarge(/25 MB/));
      expect(await post(path, body, signed(body))).toMatchObject({ status: 200 });
      await until(() => pr.check?.conclusion === "failure");
    });

    test("that is larger than the heap, and does not say so, is refused", async () => {
      expect(await post(path, twiceTheHeap, signed(""))).toMatchObject(tooLarge(/25 MB/));
    });
  });

  describe("a verdict", () => {
    const findings = (length: number) => Array.from({ length }, (_, n) => ({ title: `Note ${n}`, severity: "note" }));
    test.each([
      ["summary", 4000, (size: number) => ({ summary: "é".repeat(size) })],
      ["reason", 2000, (size: number) => ({ delivery: { kind: "pending_delivery", reason: "é".repeat(size) } })],
      ["findings", 200, (size: number) => ({ findings: findings(size) })],
    ])("is kept whole with its %s at %d, and refused at one more", async (field, limit, sized) => {
      const { repo, outsider, agent } = w.scene();
      const { subjectRef, head: revision } = repo.openPullRequest({ author: outsider });
      const reviewer = await agent("reviewer");
      const { leaseId, generation } = (await reviewer.ok("claim", { subjectRef })).lease;
      const verdict = { subjectRef, revision, leaseId, generation, verdict: "approved", clientMessageId: "1" };
      const input = (size: number) => ({ ...verdict, summary: "Fine.", delivery: { kind: "post" }, ...sized(size) });

      const refused = await reviewer.call("record_verdict", input(limit + 1));
      await reviewer.ok("record_verdict", input(limit));

      expect(refused).toMatchObject(tooLarge(new RegExp(`${field}.*${limit}`)));
      expect((await reviewer.status({ subjectRef })).verdicts).toMatchObject([sized(limit)]);
    });
  });

  describe("a policy", () => {
    const lines = (length: number, line: (n: number) => string) => Array.from({ length }, (_, n) => line(n)).join("\n");
    const rule = (paths: string) => `rules:\n  - { name: docs, paths: [${paths}] }`;

    /** Opens a pull request that a member approves, and gives the check that the policy leads to. */
    async function checkUnder(policy: string) {
      const { repo, outsider, member } = w.scene({ policy });
      const pr = repo.openPullRequest({ author: outsider });
      pr.approve(member);
      return until(() => pr.check?.conclusion && pr.check);
    }
    const blocked = (fault: RegExp) => ({ conclusion: "failure", summary: expect.stringMatching(fault) });

    test.each([
      [256 * KB, "bytes", /256 kB/, (size: number) => "approvals: 1\n#".padEnd(size, "x")],
      [100, "aliases", /100 YAML aliases/, (size: number) => rule(`&docs docs${", *docs".repeat(size)}`)],
      [
        200,
        "rules",
        /200 rules/,
        (size: number) => `rules:\n${lines(size, (n) => `  - { name: r${n}, paths: [src] }`)}`,
      ],
      [500, "characters in a glob", /500 characters/, (size: number) => rule("x".repeat(size))],
    ])("works with %d %s, and with one more blocks the gate and says why", async (limit, _, fault, sized) => {
      expect(await checkUnder(sized(limit))).toMatchObject({ conclusion: "success" });
      expect(await checkUnder(sized(limit + 1))).toMatchObject(blocked(fault));
    });

    const laughs = `a0: &a0 [x, x]\n${lines(24, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}, *a${n}]`)}`;
    const costly: [string, string, RegExp][] = [
      ["aliases that multiply", laughs, /aliases expand to too much/],
      ["braces that multiply", rule(`"${"{a,b}".repeat(100)}"`), /64 alternatives/],
      ["stars that backtrack", rule(`"${"*a".repeat(200)}b"`), /3 stars/],
      ["deep nesting", "[".repeat(250 * KB), /nested too deeply/],
      ["the most values that fit", rule("a,".repeat(127 * KB)), /a policy is limited to/],
      ["the most syntax errors that fit", "]".repeat(255 * KB), /not valid YAML|a policy is limited to/],
      ["20 MB of text", "# comment\n".repeat(2 * MB), /256 kB/],
    ];

    test.each(costly)("of %s blocks the gate and says why", async (_, policy, fault) => {
      expect(await checkUnder(policy)).toMatchObject(blocked(fault));
    });

    test("that an outsider's pull request brings along is read within the same limits", async () => {
      const { repo, outsider } = w.scene();
      const pr = repo.openPullRequest({ author: outsider, files: { [policyPath]: "]".repeat(255 * KB) } });

      expect((await until(() => pr.check?.annotations[0])).message).toMatch(/not valid YAML|a policy is limited to/);
    });
  });
});

describe("a token's request rate", () => {
  const PER_SECOND = 3;
  const w = cappedProduct({ CUSTODY_RATE_LIMIT: `${PER_SECOND}` });

  test("is refused past the setting with advice to wait, for that token alone and not for long", async () => {
    const { agent } = w.scene();
    const [eager, other] = [await agent("eager"), await agent("other")];
    const burst = (caller: typeof eager, length: number) =>
      Promise.all(Array.from({ length }, () => caller.call("inbox")));

    const refused = (await burst(eager, 200)).filter(({ status }) => status !== 200);
    const withinTheRate = await burst(other, PER_SECOND);

    expect(new Set(refused.map(({ status, body }) => `${status} ${body.code} ${body.detail}`))).toEqual(
      new Set([`429 rate_limited A token may send ${PER_SECOND} requests a second.`]),
    );
    expect(refused[0]?.headers.get("retry-after")).toBe("1");
    expect(withinTheRate.map(({ status }) => status)).toEqual([200, 200, 200]);
    await until(() => eager.ok("inbox"));
  });
});
