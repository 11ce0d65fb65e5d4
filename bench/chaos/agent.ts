import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../../test/support/caller.ts";
import type { Client, Reply } from "./client.ts";
import type { Dice } from "./dice.ts";
import type { Grant, SentVerdict } from "./evidence.ts";
import type { Case } from "./people.ts";

export type Cast = { name: string; login: string; client: Client; dice: Dice; cases: Map<string, Case> };

/** A reviewer that races for work, and keeps every receipt. Sometimes it gives up, or answers after its deadline. */
export class Agent {
  readonly #cast: Cast;
  readonly #owns: (subject: Case) => boolean;
  #verdicts = 0;

  constructor(cast: Cast, owns: (subject: Case) => boolean) {
    this.#cast = cast;
    this.#owns = owns;
  }

  /** Takes new work until `end`, and then finishes what it holds. */
  async work(end: AbortSignal): Promise<void> {
    const { client, dice, cases } = this.#cast;
    const overdue: Promise<void>[] = [];
    while (!end.aborted) {
      if (dice.chance(0.2)) client.moveOn();
      const item = dice.chance(0.25) ? this.#newest() : await this.#offered();
      const subject = cases.get(item?.subjectRef);
      const claimed = subject && (await this.#claim(subject, item.replace));
      if (!claimed) {
        await sleep(dice.between(100, 400));
        continue;
      }
      await sleep(dice.between(50, 500));
      const course = dice.weighted({ answer: 15, renew: 2, release: 1, oversleep: 2 });
      if (course === "renew") await this.#claim(subject);
      if (course === "release") await this.#release(subject, claimed);
      else if (course !== "oversleep") await this.#answer(subject, claimed);
      else {
        const overslept = sleep(
          Math.max(0, claimed.grant.expiresAt - Date.now() + dice.between(-300, 2000)),
          undefined,
          { signal: end },
        ).catch(() => undefined);
        overdue.push(overslept.then(() => this.#answer(subject, claimed)));
      }
    }
    await Promise.all(overdue);
  }

  /** Every agent's idea of the newest pull request is the same, which makes claims collide. */
  #newest(): Json {
    return [...this.#cast.cases.values()].findLast(this.#owns)?.pr;
  }

  async #offered(): Promise<Json> {
    const { client, dice } = this.#cast;
    const { body } = await client.call("inbox", { actions: ["review"], waitSeconds: 1, limit: 10 });
    return dice.pick((body.items ?? []).filter(({ own }: Json) => !own));
  }

  async #claim(subject: Case, replace?: object): Promise<{ grant: Grant; revision: string } | undefined> {
    const { client, name } = this.#cast;
    const sentAt = Date.now();
    const { ok, body } = await client.call("claim", { subjectRef: subject.pr.subjectRef, replace });
    if (!ok || body.outcome === "safe_wait") return undefined;
    const { leaseId, generation, revision, expiresAt } = body.lease;
    const times = { sentAt, answeredAt: Date.now(), expiresAt: Date.parse(expiresAt) };
    const grant = { agent: `agent:${name}`, leaseId, generation, ...times };
    subject.grants.push(grant);
    return { grant, revision };
  }

  async #release({ pr }: Case, { grant }: { grant: Grant }): Promise<void> {
    const { leaseId, generation } = grant;
    grant.givenUpAt = Date.now();
    const input = { subjectRef: pr.subjectRef, leaseId, generation, outcome: "failed", reason: "Out of quota." };
    await this.#cast.client.call("release", input);
  }

  async #answer(subject: Case, { grant, revision }: { grant: Grant; revision: string }): Promise<void> {
    const { client, dice, name } = this.#cast;
    const { agent, leaseId, generation } = grant;
    const { subjectRef } = subject.pr;
    const summary = `Verdict ${++this.#verdicts} of ${name}.`;
    const word = dice.weighted({ approved: 7, changes_requested: 2, commented: 1 });
    const route = dice.weighted({ post: 6, delivered: 2, pending_delivery: 2 });
    const sent: SentVerdict = { agent, summary, word, revision, generation, sentAt: Date.now(), receipts: [] };
    grant.givenUpAt = sent.sentAt;
    subject.verdicts.push(sent);
    const keep = ({ ok, body }: Reply): boolean => {
      if (ok) sent.receipts.push({ id: body.verdict.id, delivery: body.verdict.delivery.kind });
      return ok;
    };

    const details = {
      post: () => ({}),
      delivered: () => ({ proofUrl: this.#postItself(subject, sent) }),
      pending_delivery: () => ({ reason: "Not yet." }),
    };
    const input = {
      ...{ subjectRef, revision, leaseId, generation, summary, verdict: word, clientMessageId: summary },
      findings: dice.pick([[], [{ title: "A remark", severity: "note", path: "src/change.ts", line: 1 }]]),
      delivery: { kind: route, ...details[route]() },
    };
    if (!keep(await client.call("record_verdict", input))) return;
    if (dice.chance(0.3)) {
      // As if the first answer had been lost on its way.
      client.moveOn();
      const repeat = await client.call("record_verdict", input);
      if (!keep(repeat)) sent.repeatRefused = repeat.body.code;
    }
    if (route === "pending_delivery")
      keep(await client.call("deliver", { subjectRef, verdictId: sent.receipts[0]?.id, delivery: { kind: "post" } }));
  }

  #postItself({ pr, agentPosts }: Case, { summary: body, revision, word }: SentVerdict): string {
    const at = Date.now();
    const event = word === "approved" ? "APPROVE" : "COMMENT";
    const { url } = pr.review(this.#cast.login, event, { body, commit: revision });
    agentPosts.push({ url, revision, body, at });
    return url;
  }
}
