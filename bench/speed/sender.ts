// The load generator, as a process of its own so that it never holds up the fake GitHub.
import { randomUUID } from "node:crypto";
import { connect } from "node:net";

export type Load = {
  port: number;
  requests: { headers: Record<string, string>; body: string }[];
  count: number;
  seconds: number;
};
export type Sent = { accepted: number; refused: number; seconds: number };

const CONNECTIONS = 16;

function send({ port, requests, count, seconds }: Load): Promise<Sent> {
  const prepared = requests.map(({ headers: { "x-github-delivery": _, ...headers }, body }) => {
    const lines = Object.entries({ ...headers, host: "127.0.0.1", "content-length": Buffer.byteLength(body) });
    return Buffer.from(`${lines.map(([name, value]) => `${name}: ${value}\r\n`).join("")}\r\n${body}`);
  });
  const start = performance.now();
  const sent = { accepted: 0, refused: 0, seconds: 0 };
  let [begun, stopped] = [0, false];
  process.once("message", () => {
    stopped = true;
  });

  const connection = (): Promise<unknown> =>
    new Promise((closed, failed) => {
      const socket = connect(port, "127.0.0.1").setNoDelay();
      const next = (): void => {
        if (stopped || begun >= count || performance.now() - start > seconds * 1000) return void socket.destroy();
        socket.cork();
        socket.write(`POST /api/github/webhooks HTTP/1.1\r\nx-github-delivery: ${randomUUID()}\r\n`);
        socket.write(prepared[begun++ % prepared.length] as Buffer);
        socket.uncork();
      };
      socket.on("connect", next).on("close", closed).on("error", failed);
      socket.on("data", (chunk) => {
        const head = chunk.toString("latin1", 0, 12);
        if (!head.startsWith("HTTP/1.1")) return;
        sent[head.endsWith("200") ? "accepted" : "refused"] += 1;
        next();
      });
    });
  return Promise.all(Array.from({ length: CONNECTIONS }, connection)).then(() => ({
    ...sent,
    seconds: (performance.now() - start) / 1000,
  }));
}

process.once("message", async (load: Load) => process.send?.(await send(load), () => process.exit(0)));
