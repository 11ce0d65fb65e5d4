import { inspect, isDeepStrictEqual, styleText } from "node:util";
import { until } from "../test/support/until.ts";

const paint = (style: Parameters<typeof styleText>[0], text: string): string =>
  process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;

export class CheckFailed extends Error {}

/** Tells a story, and stops it at the first claim that is not true. */
export class Narrator {
  checks = 0;
  #steps = 0;

  step(title: string, ...lines: string[]): void {
    console.log(`\n${paint("bold", `${++this.#steps}. ${title}`)}`);
    for (const line of lines) console.log(`   ${line}`);
  }

  /** Somebody's own words: a reply of the server's, or what GitHub shows. */
  quote(source: string, text: string): void {
    console.log(`   ${paint("dim", `${source} ›`)} ${paint("cyan", text)}`);
  }

  check(claim: string, actual: unknown, expected: unknown): void {
    const holds = isDeepStrictEqual(actual, expected);
    console.log(`   ${holds ? paint("green", "✓") : paint("red", "✗")} ${claim}`);
    if (!holds) throw new CheckFailed(`Expected ${inspect(expected)}, found ${inspect(actual)}.`);
    this.checks += 1;
  }

  /** For what the server does in the background. */
  async eventually(claim: string, read: () => unknown, expected: unknown): Promise<void> {
    await until(async () => isDeepStrictEqual(await read(), expected), { timeoutMs: 45_000 }).catch(() => undefined);
    this.check(claim, await read(), expected);
  }
}
