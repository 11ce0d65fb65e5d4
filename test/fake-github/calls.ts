/** One request to the fake and, once answered, its reply. */
export interface Call {
  method: string;
  /** Without `/api/v3` or the query. */
  path: string;
  /** As GitHub's OpenAPI description names it: `GET /repos/{owner}/{repo}`. Absent if the fake has no such route. */
  route?: string;
  query: Record<string, string>;
  // biome-ignore lint/suspicious/noExplicitAny: whatever JSON the client sent
  body: any;
  at: number;
  /** The `X-Client` header, by which a test tells its processes apart. */
  client?: string;
  installation?: number;
  /** `owner/name`. */
  repository?: string;
  /** Absent while the request is held. */
  status?: number;
  reply?: unknown;
}

const withoutNames = (route: string) => route.replaceAll(/\{\w+\}/g, "{}");

/** A text is a method (or `*`) and the end of a route: `POST /reviews`, `GET /pulls/{n}`. */
export function isRoute(route: string, pattern: string): boolean {
  const [method, ending = ""] = withoutNames(pattern).split(" ");
  return (method === "*" || route.startsWith(`${method} `)) && withoutNames(route).endsWith(ending);
}

export interface CallFilter {
  /** See `isRoute`. A regular expression is tried on the method and the real path. */
  route?: string | RegExp;
  installation?: { id: number };
  repo?: { fullName: string };
}

export function matches(call: Call, { route, installation, repo }: CallFilter): boolean {
  if (installation && call.installation !== installation.id) return false;
  if (repo && call.repository !== repo.fullName) return false;
  if (route instanceof RegExp) return route.test(`${call.method} ${call.path}`);
  return route === undefined || isRoute(call.route ?? "", route);
}
