import type { LRUCache } from "lru-cache";
import type { ProbotOctokit } from "probot";
import { GitHubFailure } from "../service/outages.ts";
import { limitEnd, limited, Pace } from "./pace.ts";

const TIME_LIMIT_MS = 10_000;
const PAGE_SIZE = 100;

type Params = Record<string, unknown>;
type Response = { status: number; headers: Record<string, unknown>; data: unknown };

/** What a reply came to, kept with its ETag. Only the fields that the App uses are kept, not the whole reply. */
export type ReplyCache = LRUCache<string, { etag: string; json: string }>;

export type Observer = {
  onCall(status: number, quota?: { left: number; resetsAt: number }): void;
  onRateLimit(until: Date): void;
};

/** The REST calls of one installation, or of the App itself: conditional, paced, timed, and never retried here. */
export class Connection {
  readonly pace = new Pace();
  readonly #name: string;
  readonly #octokit: Promise<ProbotOctokit>;
  readonly #cache: ReplyCache;
  readonly #observer: Observer;

  constructor(name: string, octokit: Promise<ProbotOctokit>, cache: ReplyCache, observer: Observer) {
    this.#name = name;
    this.#octokit = octokit;
    this.#cache = cache;
    this.#observer = observer;
  }

  /** Reads one resource; undefined if there is none. `key` names the cache entry when the parameters should not. */
  async find<Raw, Value>(
    route: string,
    params: Params,
    pick: (raw: Raw) => Value | Promise<Value>,
    key?: string,
  ): Promise<Value | undefined> {
    try {
      return await this.get(route, params, pick, key);
    } catch (error) {
      if (error instanceof GitHubFailure && (error.status === 404 || error.status === 410)) return undefined;
      throw error;
    }
  }

  async get<Raw, Value>(
    route: string,
    params: Params,
    pick: (raw: Raw) => Value | Promise<Value>,
    key?: string,
  ): Promise<Value> {
    const cacheKey = `${this.#name} ${route} ${pick.name} ${key ?? JSON.stringify(params)}`;
    const cached = this.#cache.get(cacheKey);
    this.pace.admit("read");
    const conditional = { ...params, headers: cached ? { "if-none-match": cached.etag } : {} };
    return this.#call(`GET ${route}`, conditional, async ({ status, headers: { etag }, data }) => {
      if (status === 304 && cached) return JSON.parse(cached.json)[0];
      const value = await pick(data as Raw);
      const json = JSON.stringify(value === undefined ? [] : [value]);
      if (typeof etag === "string") this.#cache.set(cacheKey, { etag, json });
      return value;
    });
  }

  /**
   * Reads every page. A full page is followed whatever its Link header said: when an item is added behind it, the
   * page itself is unchanged and is answered 304.
   */
  async list<Raw, Item>(route: string, params: Params, pick: (raw: Raw) => Item[], within?: string): Promise<Item[]> {
    const readPage = (data: Raw[] | Record<string, Raw[]>): { size: number; items: Item[] } => {
      const raws = Array.isArray(data) ? data : (data[within ?? ""] as Raw[]);
      return { size: raws.length, items: raws.flatMap(pick) };
    };
    const all: Item[] = [];
    for (let page = 1; ; page += 1) {
      const paged = { ...params, per_page: PAGE_SIZE, page };
      const { size, items } = await this.get(route, paged, readPage, `${pick.name} ${JSON.stringify(paged)}`);
      all.push(...items);
      if (size < PAGE_SIZE) return all;
    }
  }

  async write(kind: "write" | "content", route: string, params: Params): Promise<{ id: number }> {
    this.pace.admit(kind);
    return this.#call(route, params, ({ status, data }) => {
      if (status !== 204 && typeof data !== "object") throw new Error("it was cut short");
      return data as { id: number };
    });
  }

  /** The time limit covers the fetching of the installation's token, the call, and the reading of its reply. */
  async #call<Value>(
    route: string,
    params: Params,
    read: (response: Response) => Value | Promise<Value>,
  ): Promise<Value> {
    const call = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        reject(new GitHubFailure("outage", "GitHub did not answer."));
        call.abort();
      }, TIME_LIMIT_MS);
    });
    try {
      const request = { ...(params.request as object), signal: call.signal };
      return await Promise.race([this.#send(route, { ...params, request }).then(read), late]);
    } catch (error) {
      if (error instanceof GitHubFailure) throw error;
      throw new GitHubFailure(
        "outage",
        `GitHub's reply to ${route} could not be read (${(error as Error).message.slice(0, 200)}).`,
      );
    } finally {
      clearTimeout(timer);
    }
  }

  async #send(route: string, params: Params): Promise<Response> {
    try {
      return this.#note(await (await this.#octokit).request(route, params));
    } catch (error) {
      const { response, request, message } = error as {
        response?: Response;
        request?: { url: string };
        message: string;
      };
      if (response) this.#note(response);
      else this.#observer.onCall(0);
      if (response?.status === 304) return response;
      const failure = this.#failure(response, message);
      // A token that is refused says nothing of the resource, least of all that it does not exist.
      const forToken = failure.kind === "refused" && request?.url.endsWith("/access_tokens");
      throw forToken ? new GitHubFailure("refused", `The installation gave no token. ${failure.message}`) : failure;
    }
  }

  #note(response: Response): Response {
    const { "x-ratelimit-remaining": left, "x-ratelimit-reset": reset } = response.headers;
    this.#observer.onCall(
      response.status,
      left === undefined ? undefined : { left: Number(left), resetsAt: Number(reset) * 1000 },
    );
    return response;
  }

  #failure(response: Response | undefined, message: string): GitHubFailure {
    if (!response) return new GitHubFailure("outage", "GitHub did not answer.");
    const { status, headers } = response;
    if (status >= 500 || status === 408) return new GitHubFailure("outage", `GitHub answered ${status}.`, { status });
    const until = limitEnd(status, headers, message);
    if (until === undefined) {
      return new GitHubFailure(
        "refused",
        `GitHub answered ${status}: ${message.replace(/ - https?:\S+$/, "").slice(0, 300)}.`,
        { status },
      );
    }
    this.pace.pauseUntil(until);
    this.#observer.onRateLimit(new Date(until));
    return limited("GitHub's rate limit has been reached.", until);
  }
}
