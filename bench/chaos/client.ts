import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../../test/support/caller.ts";
import type { Dice } from "./dice.ts";

const TIME_LIMIT_MS = 4000;
const GIVE_UP_MS = 45_000;

export type Reply = { ok: boolean; body: Json };

/** A well-behaved caller: without an answer, it sends the same request to another replica. */
export class Client {
  /** Requests that were sent again. */
  retries = 0;
  /** Replies that no outage explains. */
  readonly surprises: string[] = [];
  readonly #urls: string[];
  readonly #token: string;
  #at: number;

  constructor(urls: string[], token: string, dice: Dice) {
    this.#urls = urls;
    this.#token = token;
    this.#at = Math.floor(dice.between(0, urls.length));
  }

  moveOn(): void {
    this.#at = (this.#at + 1) % this.#urls.length;
  }

  async call(operation: string, input: object): Promise<Reply> {
    const deadline = Date.now() + GIVE_UP_MS;
    // A slow machine must not turn every try into a time-out.
    for (let limitMs = TIME_LIMIT_MS; Date.now() < deadline; limitMs += 500) {
      const { status, body } = await this.#try(operation, input, limitMs).catch(() => ({ status: 0, body: {} }));
      if (status === 400 || status === 500) this.surprises.push(`${operation}: ${status} ${JSON.stringify(body)}`);
      if (status !== 0 && status !== 429 && status < 500) return { ok: status === 200, body };
      this.retries += 1;
      this.moveOn();
      await sleep(200);
    }
    this.surprises.push(`${operation}: no answer in ${GIVE_UP_MS / 1000} s`);
    return { ok: false, body: { code: "no_answer" } };
  }

  async #try(operation: string, input: object, limitMs: number): Promise<{ status: number; body: Json }> {
    const response = await fetch(`${this.#urls[this.#at]}/api/v1/${operation}`, {
      method: "POST",
      headers: { authorization: `Bearer ${this.#token}`, "content-type": "application/json" },
      body: JSON.stringify(input),
      signal: AbortSignal.timeout(limitMs),
    });
    return { status: response.status, body: await response.json() };
  }
}
