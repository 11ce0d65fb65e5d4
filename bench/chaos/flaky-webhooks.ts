import { setTimeout as sleep } from "node:timers/promises";
import type { Webhook } from "../../test/fake-github/index.ts";
import type { Courier, Webhooks } from "../../test/fake-github/webhooks.ts";
import type { Dice } from "./dice.ts";
import type { Replicas } from "./replicas.ts";
import type { Tally } from "./tally.ts";

/** Drops, repeats and delays webhooks. Some also go to a dead or frozen replica, and GitHub never tries again. */
export function flakyCourier(webhooks: Webhooks, replicas: Replicas, dice: Dice, tally: Tally): Courier {
  let emitted = 0;
  const newestSent = new Map<string, number>();

  function send(webhook: Webhook): Promise<number> {
    const urls = dice.chance(0.8) && replicas.awake.length > 0 ? replicas.awakeUrls : replicas.urls;
    return webhooks.send(webhook, `${dice.pick(urls)}/api/github/webhooks`);
  }

  return async (webhook) => {
    const place = ++emitted;
    const { repository, pull_request, issue } = webhook.payload;
    const subject = `${repository?.id}#${(pull_request ?? issue)?.number}`;
    const fate = dice.weighted({ prompt: 11, dropped: 2, repeated: 2, delayed: 5 });
    if (fate === "dropped") return tally.add("webhooks dropped");
    if (fate === "delayed") await sleep(dice.between(200, 4000));
    if (place < (newestSent.get(subject) ?? 0)) tally.add("webhooks overtaken");
    else newestSent.set(subject, place);
    const first = send(webhook);
    if (fate !== "repeated") return first;
    await sleep(dice.pick([0, dice.between(0, 3000)]));
    tally.add("webhooks repeated");
    return Promise.all([first, send(webhook)]);
  };
}
