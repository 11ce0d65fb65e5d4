import { identified } from "../ids.ts";
import { userJson } from "../json/accounts.ts";
import { ok, routesFor } from "../route.ts";

export const refRoutes = routesFor(["installation"], {
  "GET /repos/{owner}/{repo}/git/matching-refs/{ref}": ({ repo, param, url }) =>
    ok(
      [...repo().branches]
        .filter(([name]) => `heads/${name}`.startsWith(param("ref")))
        .map(([name, { sha }]) => ({
          ref: `refs/heads/${name}`,
          node_id: name,
          url: url.href,
          object: { type: "commit", sha, url: url.href },
        })),
    ),
  "GET /repos/{owner}/{repo}/activity": ({ site, repo, query }) =>
    ok(
      repo()
        .activity.filter(({ ref }) => ref === (query.ref ?? ref))
        .map(({ by, ...push }, index) => ({
          ...identified(index + 1),
          ...push,
          timestamp: site.createdAt,
          activity_type: /^0+$/.test(push.before) ? "branch_creation" : "push",
          actor: userJson(site, site.accounts.ensure(by)),
        }))
        .reverse(),
    ),
});
