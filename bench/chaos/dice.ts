import { createHash } from "node:crypto";

/** Seeded chance. Each part of a run forks its own, so that its choices do not depend on how the others interleave. */
export class Dice {
  readonly #seed: string;
  #thrown = 0;

  constructor(seed: string | number) {
    this.#seed = `${seed}`;
  }

  fork(name: string): Dice {
    return new Dice(`${this.#seed}/${name}`);
  }

  between(low: number, high: number): number {
    const unit =
      createHash("sha256")
        .update(`${this.#seed}#${this.#thrown++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32;
    return low + unit * (high - low);
  }

  chance(probability: number): boolean {
    return this.between(0, 1) < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.between(0, items.length))] as Item;
  }

  weighted<Name extends string>(weights: Record<Name, number>): Name {
    return this.pick(Object.entries<number>(weights).flatMap(([name, weight]) => Array(weight).fill(name)));
  }
}
