import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { CustodyError, createClient } from "../../src/api/client.ts";

const json = (body) => (response) =>
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
const problem = (status, code) => (response) =>
  response
    .writeHead(status, { "content-type": "application/problem+json" })
    .end(JSON.stringify({ status, code, detail: "No." }));
const hangUp = (response) => response.destroy();
const badGateway = (response) => response.writeHead(502, { "content-type": "text/html" }).end("<h1>Bad gateway</h1>");

/** A server that gives these replies in turn. */
async function clientOf(...replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ path: request.url, token: request.headers.authorization, body: await text(request) });
    replies[requests.length - 1](response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    requests,
    client: createClient({ url: ` http://127.0.0.1:${server.address().port}/custody/ `, token: "t\r\n" }),
  };
}

test("a lost reply and a proxy's error are followed by the very same request", async () => {
  const { client, requests } = await clientOf(hangUp, badGateway, json({ state: "open" }));

  expect(await client.call("status", { subjectRef: "a/b#1" })).toEqual({ state: "open" });
  expect(requests).toEqual(
    Array(3).fill({ path: "/custody/api/v1/status", token: "Bearer t", body: '{"subjectRef":"a/b#1"}' }),
  );
});

test("a refusal is thrown with its code, and not repeated", async () => {
  const { client, requests } = await clientOf(problem(409, "self_review"));

  const error = await client.call("claim", { subjectRef: "a/b#1" }).catch((thrown) => thrown);

  expect(error).toBeInstanceOf(CustodyError);
  expect([error.code, error.problem.status, requests.length]).toEqual(["self_review", 409, 1]);
});

test("create_actor is never repeated, since its token is shown once", async () => {
  const { client, requests } = await clientOf(hangUp);

  await expect(client.call("create_actor", { name: "a", role: "agent", repos: ["a/b"] })).rejects.toMatchObject({
    code: "unavailable",
  });
  expect(requests).toHaveLength(1);
});

test("a redirect is not followed", async () => {
  const { client, requests } = await clientOf((response) => response.writeHead(307, { location: "/elsewhere" }).end());

  await expect(client.call("whoami", {}, { retries: 0 })).rejects.toThrow("answered 307");
  expect(requests).toHaveLength(1);
});

test("a signal ends a long poll", async () => {
  const controller = new AbortController();
  const { client } = await clientOf(() => controller.abort(new Error("Enough.")));

  await expect(client.call("inbox", { waitSeconds: 50 }, { signal: controller.signal })).rejects.toThrow("Enough.");
});

test("a wrong setting is named, and its value is not shown", () => {
  expect(() => createClient({ url: "localhost:3000", token: "t" })).toThrow("CUSTODY_URL must be like");
  expect(() => createClient({ url: "http://127.0.0.1", token: "sec\nret" })).toThrow(/^CUSTODY_TOKEN(?!.*sec)/);
});
