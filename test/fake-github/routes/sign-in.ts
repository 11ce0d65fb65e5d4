import { createHash, randomUUID } from "node:crypto";
import type { Account } from "../accounts.ts";
import type { Installation } from "../installation.ts";
import { profileJson } from "../json/accounts.ts";
import { installationJson } from "../json/app.ts";
import { permissionsJson, repositoryJson } from "../json/repositories.ts";
import { found } from "../refusal.ts";
import { counted, ok, type Request, routesFor } from "../route.ts";
import { installationIn } from "./app.ts";

const userOf = ({ identity }: Request) => found(identity?.kind === "user" && identity).user;

/** Only a role counts here; being able to read a public repository does not. */
const reachable = (installation: Installation, user: Account) =>
  installation.repositories.filter((repo) => repo.roles.has(user));

function authorize({ site, query }: Request) {
  const redirectUri = found(query.client_id === site.app.clientId && query.redirect_uri);
  const location = new URL(redirectUri);
  if (site.browserUser) {
    const code = randomUUID();
    const user = site.accounts.ensure(site.browserUser);
    site.credentials.codes.set(code, { user, redirectUri, challenge: query.code_challenge });
    location.searchParams.set("code", code);
  } else location.searchParams.set("error", "access_denied");
  if (query.state) location.searchParams.set("state", query.state);
  return { status: 302, headers: { location: location.href } };
}

function exchange({ site: { app, credentials }, query, body }: Request): Record<string, string> {
  const { client_id, client_secret, code, redirect_uri, code_verifier = "" } = { ...query, ...body };
  if (client_id !== app.clientId || client_secret !== app.clientSecret) {
    return { error: "incorrect_client_credentials" };
  }
  const grant = credentials.codes.get(code);
  credentials.codes.delete(code);
  const challenge = createHash("sha256").update(code_verifier).digest("base64url");
  if (!grant || (grant.challenge && grant.challenge !== challenge)) return { error: "bad_verification_code" };
  if (redirect_uri && redirect_uri !== grant.redirectUri) return { error: "redirect_uri_mismatch" };
  return { access_token: credentials.issue({ kind: "user", user: grant.user }), token_type: "bearer", scope: "" };
}

export const signInRoutes = [
  ...routesFor(["web"], {
    "GET /login/oauth/authorize": authorize,
    // Failures are 200s too, and the reply is a form unless JSON is asked for.
    "POST /login/oauth/access_token": (request) =>
      ok(request.accept.includes("json") ? exchange(request) : `${new URLSearchParams(exchange(request))}`),
  }),
  ...routesFor(["user"], {
    "GET /user": (request) => ok(profileJson(request.site, userOf(request))),
    "GET /user/installations": (request) => {
      const installations = request.site.installations.filter((one) => reachable(one, userOf(request)).length > 0);
      return counted(request, "installations", installations, installationJson);
    },
    "GET /user/installations/{installation_id}/repositories": (request) =>
      counted(request, "repositories", reachable(installationIn(request), userOf(request)), (repo) => ({
        ...repositoryJson(repo),
        permissions: permissionsJson(repo, userOf(request)),
      })),
  }),
];
