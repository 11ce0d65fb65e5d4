import { setTimeout as sleep } from "node:timers/promises";
import { type Call, type CallFilter, matches } from "./calls.ts";
import type { Reply } from "./route.ts";

/** Which calls a fault strikes: all that match, until it is mended or has struck `times` times. */
export type Scope = CallFilter & { times?: number };
/** `after`: GitHub has already done the work, and only the reply suffers. */
type Timed = Scope & { when?: "before" | "after" };
/** `asOf` is a `performance.now()` in the past at which to read subjects. */
export type Serve = (asOf?: number) => Promise<Reply>;

export interface Fault {
  hits: number;
  /** Resolves when the first call meets the fault. */
  reached: Promise<void>;
  /** Ends the fault and releases the calls it holds. */
  mend(): void;
}

type Effect = (serve: Serve, mended: Promise<void>) => Promise<Reply>;

function signal() {
  let fire = () => {};
  const fired = new Promise<void>((resolve) => {
    fire = resolve;
  });
  return { fire, fired };
}

export class Faults {
  private readonly active = new Map<Fault, (call: Call, serve: Serve) => Serve>();
  private readonly checkFilter: (filter: CallFilter) => void;

  constructor(checkFilter: (filter: CallFilter) => void) {
    this.checkFilter = checkFilter;
  }

  /** Status 0 cuts the connection. */
  fail(options: Timed & { status: number; message?: string; headers?: Record<string, string> }): Fault {
    const { status, headers, message = "Server Error" } = options;
    return this.add(options, async (serve) => {
      if (options.when === "after") await serve();
      return { status, headers, body: { message } };
    });
  }

  /** `retryAfter` is the secondary limit and `resetIn` the hourly one, both in seconds. */
  rateLimit(options: Scope & { status?: 403 | 429 } & ({ retryAfter: number } | { resetIn: number })): Fault {
    const limited = { status: 403, ...options };
    if ("retryAfter" in options) {
      const headers = { "retry-after": `${options.retryAfter}` };
      return this.fail({ ...limited, headers, message: "You have exceeded a secondary rate limit." });
    }
    const reset = Math.ceil(Date.now() / 1000 + options.resetIn);
    const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${reset}` };
    return this.fail({ ...limited, headers, message: "API rate limit exceeded for installation." });
  }

  delay(options: Timed & { ms: number }): Fault {
    return this.pause(options, () => sleep(options.ms));
  }

  hold(options: Timed = {}): Fault {
    return this.pause(options, (mended) => mended);
  }

  /** Subjects are read as they were `ms` ago or, without `ms`, as they are now. A newer subject is a 404. */
  staleReads({ ms, ...scope }: Scope & { ms?: number } = {}): Fault {
    const start = performance.now();
    return this.add(scope, (serve) => serve(ms === undefined ? start : performance.now() - ms));
  }

  /** Until it is mended, `handle` decides what becomes of every call. */
  intercept(handle: (call: Call, serve: Serve) => Promise<Reply>): Fault {
    const fault = this.add({}, (serve) => serve());
    const counted = this.active.get(fault) as (call: Call, serve: Serve) => Serve;
    this.active.set(fault, (call, serve) => counted(call, () => handle(call, serve)));
    return fault;
  }

  mendAll(): void {
    for (const fault of this.active.keys()) fault.mend();
  }

  around(call: Call, serve: Serve): Promise<Reply> {
    return [...this.active.values()].reduceRight((inner, wrap) => wrap(call, inner), serve)();
  }

  private pause(options: Timed, wait: (mended: Promise<void>) => Promise<void>): Fault {
    return this.add(options, async (serve, mended) => {
      const reply = options.when === "after" ? await serve() : undefined;
      await wait(mended);
      return reply ?? serve();
    });
  }

  private add(scope: Scope, effect: Effect): Fault {
    this.checkFilter(scope);
    const [reached, mended] = [signal(), signal()];
    const mend = () => {
      this.active.delete(fault);
      mended.fire();
    };
    const fault: Fault = { hits: 0, reached: reached.fired, mend };
    this.active.set(fault, (call, serve) => (outerAsOf) => {
      if (!matches(call, scope) || fault.hits >= (scope.times ?? Infinity)) return serve(outerAsOf);
      fault.hits++;
      reached.fire();
      return effect((asOf) => serve(asOf ?? outerAsOf), mended.fired);
    });
    return fault;
  }
}
