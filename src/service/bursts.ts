import { jobFor, type Signal } from "./signals.ts";

const WINDOW_MS = 2000;
const LONGEST_DELAY_MS = { edits: 5000, others: 2000 };
/** How many webhooks in one window are each acted on at once. An edit tells nothing that a later read will not. */
const AT_ONCE = { edits: 3, others: 20 };

/** Spots a subject whose webhooks come in a burst, so that it is read once for the lot. */
export class Bursts {
  #began = 0;
  #counts = new Map<string, number>();
  #before = new Map<string, number>();

  delayFor(signal: Signal): number {
    const elapsed = performance.now() - this.#began;
    if (elapsed > WINDOW_MS) {
      this.#before = elapsed < 2 * WINDOW_MS ? this.#counts : new Map();
      this.#counts = new Map();
      this.#began += elapsed;
    }
    const sort = signal.on === "subject" && signal.hint.kind === "edited" ? "edits" : "others";
    const key = `${sort} ${jobFor(signal).key}`;
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    const recent = Math.max(count, this.#before.get(key) ?? 0);
    // The harder the flood, the longer the wait.
    return recent > AT_ONCE[sort] ? Math.min(LONGEST_DELAY_MS[sort], 250 * recent) : 0;
  }
}
