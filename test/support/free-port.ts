import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

const TRIES = 50;

/**
 * For servers that must come back on the same port. It is below the range from which the system gives ports to
 * connections, one of which could take it meanwhile.
 */
export async function freePort(): Promise<number> {
  for (let tried = 0; tried < TRIES; tried += 1) {
    const port = randomInt(11_000, 32_000);
    const server = createServer().listen(port, "127.0.0.1");
    try {
      await once(server, "listening");
    } catch {
      continue;
    }
    await once(server.close(), "close");
    return port;
  }
  throw new Error(`None of ${TRIES} ports was free.`);
}
