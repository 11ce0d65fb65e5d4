import { type Check, failed, ok, warning } from "./check.ts";
import type { AppFacts, HookAttempt, HookFacts } from "./facts.ts";

const PATH = "/api/github/webhooks";

export function checkHook(app: AppFacts, hook: HookFacts | undefined, publicUrl: string | undefined): Check[] {
  const wanted = `${publicUrl ?? "https://<this server>"}${PATH}`;
  const set = (what: string): string => `At ${app.settingsUrl}, ${what}.`;
  const url = URL.parse(hook?.url ?? "");
  if (!hook || !url) {
    const fix = `${set(`make the webhook active, with the URL ${wanted}`)} Or set CUSTODY_POLL=true.`;
    return [failed("webhook", "The App has no webhook, and the server does not poll.", fix)];
  }
  const address = url.origin + url.pathname;
  // A relay may have any address, so it is the deliveries that say whether this one works.
  const elsewhere = publicUrl ? address !== wanted : !address.endsWith(PATH);
  return [
    elsewhere && warning("webhook", `It goes to ${address}.`, set(`set its URL to ${wanted}, unless that is a relay`)),
    !hook.json &&
      failed("webhook", "It is sent as a form.", "Set its content_type to json with PATCH /app/hook/config."),
    !hook.signed && failed("webhook", "It has no secret.", set("set its secret to the value of WEBHOOK_SECRET")),
    !hook.verifiesTls &&
      warning("webhook", "GitHub does not check the server's certificate.", set("enable SSL verification")),
  ].filter((check) => check !== false);
}

export function checkAttempts(app: AppFacts, attempts: HookAttempt[]): Check {
  const [last] = attempts;
  const page = `${app.settingsUrl}/advanced`;
  if (!last) {
    const fix = `Open a pull request and run this again. If there is still none, make the webhook active at ${app.settingsUrl}.`;
    return warning("webhook", "GitHub has sent none lately.", fix);
  }
  const which = `The last one, ${last.event} at ${last.at},`;
  if (!arrived(last)) {
    return failed("webhook", `${which} failed: ${last.outcome}.`, `${fixFor(last.code)} Then redeliver it at ${page}.`);
  }
  const made = new Set(attempts.filter(arrived).map(({ guid }) => guid));
  const lost = new Set(attempts.map(({ guid }) => guid).filter((guid) => !made.has(guid)));
  if (lost.size === 0) return ok("webhook", `${which} arrived.`);
  return warning(
    "webhook",
    `${which} arrived, but ${lost.size} of the last ${lost.size + made.size} did not.`,
    `The sweep makes up for lost webhooks. If the server was not down, ${page} shows what went wrong.`,
  );
}

const arrived = ({ code }: HookAttempt): boolean => code >= 200 && code < 300;

function fixFor(code: number): string {
  if (code === 401) return "Give GitHub and WEBHOOK_SECRET the same secret.";
  if (code === 400) return "Give the webhook a secret, and have the proxy pass its headers and body unchanged.";
  if (code === 404 || code === 405) return `End the webhook's URL with ${PATH}.`;
  if (code === 413) return "Let the proxy pass bodies of 25 MB.";
  if (code >= 300 && code < 400) return "Give GitHub the final URL: it follows no redirect.";
  if (code === 503) return "Check that the server runs and reaches its database.";
  return "Check that the server runs, and that GitHub can reach it: HOST, the proxy, the firewall and the certificate.";
}
