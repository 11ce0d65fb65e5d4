import { identified } from "../ids.ts";
import type { Installation } from "../installation.ts";
import type { Site } from "../site.ts";
import { userJson } from "./accounts.ts";
import { all, links } from "./filler.ts";

export function appJson(site: Site) {
  const { id, slug, clientId, permissions, events } = site.app;
  return {
    ...identified(id),
    slug,
    name: "Review Custody",
    client_id: clientId,
    owner: userJson(site, site.accounts.ensure("app-owner")),
    description: null,
    permissions,
    events,
    ...all(`${site.url}/apps/${slug}`, "html_url external_url"),
    ...all(site.createdAt, "created_at updated_at"),
  };
}

export function installationJson({ id, owner, selected, suspendedAt }: Installation) {
  const { site, account, admin } = owner;
  return {
    id,
    account: userJson(site, account),
    app_id: site.app.id,
    app_slug: site.app.slug,
    target_id: account.id,
    target_type: account.type,
    repository_selection: selected ? "selected" : "all",
    permissions: site.app.permissions,
    events: site.app.events,
    single_file_name: null,
    suspended_at: suspendedAt,
    suspended_by: suspendedAt && userJson(site, site.accounts.ensure(admin)),
    ...links(`${site.apiUrl}/app/installations/${id}`, "access_tokens html repositories"),
    ...all(site.createdAt, "created_at updated_at"),
  };
}
