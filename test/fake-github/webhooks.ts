import { createHmac, randomUUID } from "node:crypto";

export interface Webhook {
  guid: string;
  event: string;
  /** `pull_request.opened`, or the event alone when it has no action. */
  name: string;
  // biome-ignore lint/suspicious/noExplicitAny: payloads differ by event, and tests reach into them
  payload: any;
}

export interface Delivery {
  webhook: Webhook;
  at: number;
  /** 0: no answer. */
  status: number;
  redelivery: boolean;
}

/** Decides what becomes of a webhook: it may call `send` late, twice or never. */
export type Courier = (webhook: Webhook, send: (webhook: Webhook) => Promise<number>) => unknown;

export class Webhooks {
  readonly secret = randomUUID();
  /** Full URLs, taken in turn as a load balancer would. */
  targets: string[] = [];
  readonly emitted: Webhook[] = [];
  readonly deliveries: Delivery[] = [];
  private readonly inFlight = new Set<Promise<unknown>>();
  private readonly lastByInstallation = new Map<number, Promise<unknown>>();
  private readonly attempted = new Set<string>();
  private courier?: Courier;
  private turn = 0;

  /** One installation's webhooks go out in order, so a story has disorder only where it asks for it. */
  emit(event: string, payload: Webhook["payload"]): void {
    const name = payload.action ? `${event}.${payload.action}` : event;
    const webhook = { guid: randomUUID(), event, name, payload };
    this.emitted.push(webhook);
    if (this.courier) this.track(Promise.resolve(this.courier(webhook, (chosen) => this.send(chosen))));
    else this.sendInOrder(webhook);
  }

  /** Resolves to the receiver's status. Like GitHub, it never retries. */
  send(webhook: Webhook, target = this.targets[this.turn++ % this.targets.length]): Promise<number> {
    return this.track(this.deliver(webhook, target));
  }

  /** The signed request, for a load generator or a test that tampers with it. */
  request(webhook: Webhook): { headers: Record<string, string>; body: string } {
    const body = JSON.stringify(webhook.payload);
    const headers = {
      "content-type": "application/json",
      "x-github-event": webhook.event,
      "x-github-delivery": webhook.guid,
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.secret).update(body).digest("hex")}`,
    };
    return { headers, body };
  }

  /** Until `resume`, matching webhooks collect in the returned list and are not sent. */
  withhold(matches: (webhook: Webhook) => boolean = () => true): Webhook[] {
    const withheld: Webhook[] = [];
    this.passThrough((webhook) => (matches(webhook) ? withheld.push(webhook) : this.sendInOrder(webhook)));
    return withheld;
  }

  passThrough(courier: Courier): void {
    this.courier = courier;
  }

  /** What was withheld stays lost unless the test sends it. */
  resume(): void {
    this.courier = undefined;
  }

  get busy(): boolean {
    return this.inFlight.size > 0;
  }

  async idle(): Promise<void> {
    while (this.busy) await Promise.all(this.inFlight);
  }

  private sendInOrder(webhook: Webhook): void {
    const installation = webhook.payload.installation.id;
    const previous = this.lastByInstallation.get(installation) ?? Promise.resolve();
    this.lastByInstallation.set(installation, this.track(previous.then(() => this.send(webhook))));
  }

  private track<T>(work: Promise<T>): Promise<T> {
    const tracked = work.finally(() => this.inFlight.delete(tracked));
    this.inFlight.add(tracked);
    return tracked;
  }

  private async deliver(webhook: Webhook, target: string | undefined): Promise<number> {
    const redelivery = this.attempted.has(webhook.guid);
    this.attempted.add(webhook.guid);
    const status = target ? await this.post(webhook, target).catch(() => 0) : 0;
    this.deliveries.push({ webhook, at: Date.now(), status, redelivery });
    return status;
  }

  private async post(webhook: Webhook, target: string): Promise<number> {
    const response = await fetch(target, {
      method: "POST",
      ...this.request(webhook),
      signal: AbortSignal.timeout(10_000),
    });
    await response.arrayBuffer();
    return response.status;
  }
}
