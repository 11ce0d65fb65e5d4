import { blobSha } from "../git.ts";
import { found } from "../refusal.ts";
import type { Repository } from "../repository.ts";
import { ok, routesFor } from "../route.ts";

function entryJson(repo: Repository, path: string, content: string | undefined) {
  const url = `${repo.apiUrl}/contents/${encodeURI(path)}`;
  return {
    type: content === undefined ? "dir" : "file",
    name: path.split("/").at(-1),
    path,
    sha: blobSha(content ?? path),
    size: Buffer.byteLength(content ?? ""),
    url,
    git_url: null,
    html_url: null,
    download_url: null,
    _links: { self: url, git: null, html: null },
  };
}

export const contentRoutes = routesFor(["installation", "user"], {
  "GET /repos/{owner}/{repo}/contents/{path}": ({ repo, query, param, accept }) => {
    const { tree } = repo().resolve(query.ref);
    const path = param("path");
    const content = tree.get(path);
    if (content === undefined) {
      const prefix = path && `${path}/`;
      const inside = [...tree.keys()].filter((file) => file.startsWith(prefix));
      const children = new Set(inside.map((file) => prefix + file.slice(prefix.length).split("/")[0]));
      return ok(found(children.size > 0 && [...children]).map((child) => entryJson(repo(), child, tree.get(child))));
    }
    if (/[.+]raw\b/.test(accept)) return ok(content);
    const entry = entryJson(repo(), path, content);
    if (entry.size > 1024 * 1024) return ok({ ...entry, encoding: "none", content: "" });
    const base64 = Buffer.from(content).toString("base64");
    return ok({ ...entry, encoding: "base64", content: base64.replaceAll(/.{1,60}/g, "$&\n") });
  },
});
