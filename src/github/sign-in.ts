import { createHash } from "node:crypto";
import { z } from "zod";
import type { SignIn } from "../service/board/ports.ts";
import { GitHubFailure } from "../service/outages.ts";

const TIME_LIMIT_MS = 10_000;
const PAGE_SIZE = 100;

const grantReply = z.object({ access_token: z.string().optional(), error: z.string().optional() });
const user = z.object({ id: z.int(), login: z.string() });
const installations = z
  .object({ installations: z.array(z.object({ id: z.int(), suspended_at: z.string().nullish() })) })
  .transform((page) => page.installations);
const permissions = z.object({ admin: z.boolean().optional(), maintain: z.boolean().optional() });
const repository = z.object({ id: z.int(), permissions: permissions.optional() });
const repositories = z.object({ repositories: z.array(repository) }).transform((page) => page.repositories);

async function call<Value>(url: string, shape: z.ZodType<Value>, init: RequestInit): Promise<Value> {
  try {
    const headers = { accept: "application/json", "user-agent": "review-custody", ...init.headers };
    const response = await fetch(url, { ...init, headers, signal: AbortSignal.timeout(TIME_LIMIT_MS) });
    const text = await response.text();
    if (response.ok) return shape.parse(JSON.parse(text));
    const { status } = response;
    throw new GitHubFailure(status >= 500 ? "outage" : "refused", `GitHub answered ${status}.`, { status });
  } catch (error) {
    throw error instanceof GitHubFailure ? error : new GitHubFailure("outage", "GitHub did not answer.");
  }
}

const unless =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (error instanceof GitHubFailure && statuses.includes(error.status ?? 0)) return undefined;
    throw error;
  };

export function gitHubSignIn(
  { apiUrl, webUrl }: { apiUrl: string; webUrl: string },
  client: { id: string; secret: string },
): SignIn {
  const get = <Value>(token: string, path: string, shape: z.ZodType<Value>): Promise<Value> =>
    call(`${apiUrl}${path}`, shape, { headers: { authorization: `Bearer ${token}` } });

  async function list<Item>(token: string, path: string, shape: z.ZodType<Item[]>): Promise<Item[]> {
    const all: Item[] = [];
    for (let page = 1; ; page += 1) {
      const items = await get(token, `${path}?per_page=${PAGE_SIZE}&page=${page}`, shape);
      all.push(...items);
      if (items.length < PAGE_SIZE) return all;
    }
  }

  async function readPerson(token: string): ReturnType<SignIn["person"]> {
    const account = { ...(await get(token, "/user", user)), bot: false };
    const found: z.infer<typeof repository>[] = [];
    for (const { id, suspended_at } of await list(token, "/user/installations", installations)) {
      if (suspended_at) continue;
      found.push(
        ...((await list(token, `/user/installations/${id}/repositories`, repositories).catch(unless(404))) ?? []),
      );
    }
    return {
      account,
      repositories: found.map(({ id, permissions }) => ({
        id,
        maintains: permissions?.admin === true || permissions?.maintain === true,
      })),
    };
  }

  return {
    authorizeUrl({ redirectUri, state, verifier }) {
      const query = new URLSearchParams({
        client_id: client.id,
        redirect_uri: redirectUri,
        state,
        code_challenge: createHash("sha256").update(verifier).digest("base64url"),
        code_challenge_method: "S256",
      });
      return `${webUrl}/login/oauth/authorize?${query}`;
    },
    async exchange({ redirectUri, code, verifier }) {
      const { access_token, error } = await call(`${webUrl}/login/oauth/access_token`, grantReply, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({
          client_id: client.id,
          client_secret: client.secret,
          code,
          redirect_uri: redirectUri,
          code_verifier: verifier,
        }),
      });
      // GitHub refuses a grant with a 200.
      if (!access_token) throw new GitHubFailure("refused", `GitHub refused the sign-in (${error ?? "no token"}).`);
      return access_token;
    },
    person: (token) => readPerson(token).catch(unless(401)),
    canRead: async (token, { id, fullName }) =>
      (await get(token, `/repos/${fullName}`, repository).catch(unless(401, 404)))?.id === id,
  };
}
