import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../../test/support/caller.ts";
import type { Client, Reply } from "./client.ts";
import type { Dice } from "./dice.ts";
import type { Grant, SentVerdict } from "./evidence.ts";
import type { Case } from "./people.ts";

export type Cast = {
  name: string;
  login: string;
  repos: string[];
  client: Client;
  dice: Dice;
  cases: Map<string, Case>;
  /** Every agent of the run. */
  agents: Agent[];
  /** After this, it takes no new work. */
  end: AbortSignal;
};

type Held = { grant: Grant; revision: string };

/** A reviewer that keeps every receipt. Sometimes it gives up, or answers after its deadline. */
export class Agent {
  readonly #cast: Cast;
  /** Work that goes on while it takes the next. */
  readonly #aside: Promise<void>[] = [];
  #verdicts = 0;

  constructor(cast: Cast) {
    this.#cast = cast;
  }

  async work(): Promise<void> {
    const { client, dice, cases, end } = this.#cast;
    while (!end.aborted) {
      if (dice.chance(0.2)) client.moveOn();
      const item = await this.#offered();
      const subject = cases.get(item?.subjectRef);
      await (subject ? this.#contest(subject, item.replace) : sleep(dice.between(100, 400)));
    }
  }

  /** Call once every agent has ended its work. */
  async finish(): Promise<void> {
    while (this.#aside.length > 0) await this.#aside.pop();
  }

  /** Every claim has a rival's, made at the same moment or just after it. Whoever is granted a lease uses it. */
  async #contest(subject: Case, replace?: object): Promise<void> {
    const { agents, dice } = this.#cast;
    const rivals = agents.filter((agent) => agent !== this && agent.#cast.repos.includes(subject.pr.repo.fullName));
    const rival = dice.pick(rivals);
    const claiming = this.#claim(subject, replace);
    if (dice.chance(0.5)) await claiming;
    if (rival) {
      const theirs = rival.#claim(subject, replace);
      this.#aside.push(theirs.then((held) => held && rival.#use(subject, held)));
      // The rival may have called a frozen replica.
      await Promise.race([theirs, sleep(1000)]);
    }
    const mine = await claiming;
    if (mine) await this.#use(subject, mine);
  }

  async #use(subject: Case, held: Held): Promise<void> {
    const { dice, end } = this.#cast;
    await sleep(dice.between(50, 500));
    const course = dice.weighted({ answer: 15, renew: 2, release: 1, oversleep: 2 });
    if (course === "release") return this.#release(subject, held);
    if (course === "renew") {
      const renewed = await this.#claim(subject);
      // After a push it is a new lease, and the old one's verdict comes late.
      if (renewed && renewed.grant.leaseId !== held.grant.leaseId) await this.#answer(subject, renewed);
    }
    if (course !== "oversleep") return this.#answer(subject, held);
    const ms = Math.max(0, held.grant.expiresAt - Date.now() + dice.between(-300, 2000));
    if (end.aborted) return this.#answer(subject, held);
    const overslept = sleep(ms, undefined, { signal: end }).catch(() => undefined);
    this.#aside.push(overslept.then(() => this.#answer(subject, held)));
  }

  async #offered(): Promise<Json> {
    const { client, dice } = this.#cast;
    const { body } = await client.call("inbox", { actions: ["review"], waitSeconds: 1, limit: 10 });
    return dice.pick((body.items ?? []).filter(({ own }: Json) => !own));
  }

  async #claim(subject: Case, replace?: object): Promise<Held | undefined> {
    const { client, name } = this.#cast;
    const sentAt = Date.now();
    const { ok, body } = await client.call("claim", { subjectRef: subject.pr.subjectRef, replace });
    if (body.outcome === "safe_wait") subject.safeWaits += 1;
    if (!ok || body.outcome === "safe_wait") return undefined;
    const { leaseId, generation, revision, expiresAt } = body.lease;
    const times = { sentAt, answeredAt: Date.now(), expiresAt: Date.parse(expiresAt) };
    const grant = { agent: `agent:${name}`, leaseId, generation, ...times };
    subject.grants.push(grant);
    return { grant, revision };
  }

  async #release({ pr }: Case, { grant }: Held): Promise<void> {
    const { leaseId, generation } = grant;
    grant.givenUpAt = Date.now();
    const input = { subjectRef: pr.subjectRef, leaseId, generation, outcome: "failed", reason: "Out of quota." };
    await this.#cast.client.call("release", input);
  }

  async #answer(subject: Case, { grant, revision }: Held): Promise<void> {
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
