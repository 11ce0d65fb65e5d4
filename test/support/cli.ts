import { spawn } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFailed, onTestFinished } from "vitest";
import type { Caller } from "./caller.ts";
import type { Env } from "./product-env.ts";
import { until } from "./until.ts";

export const cliPath = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export interface CliOptions {
  cwd?: string;
  env?: Env;
  input?: string;
}

/** A folder that lasts for one test. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "custody-test-")));
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Starts the built CLI as `caller`, with an empty home so that a developer's own server and git settings stay out. */
export function startCli(caller: Caller | undefined, words: string[], { cwd, env, input }: CliOptions = {}) {
  const home = scratchFolder();
  const settings = { PATH: process.env.PATH, HOME: home, CUSTODY_URL: caller?.url, CUSTODY_TOKEN: caller?.token };
  const child = spawn(process.execPath, [cliPath, ...words], { cwd: cwd ?? home, env: { ...settings, ...env } });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      printed[name] += text;
    });
  }
  child.stdin.on("error", () => {}).end(input);
  const exited = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
    child.once("close", (code) => resolve({ code, ...printed })),
  );
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return exited;
  };
  onTestFailed(() => console.error(`custody ${words.join(" ").slice(0, 80)}\n${printed.stdout}${printed.stderr}`));
  onTestFinished(async () => void (await stop()));
  const closeOutput = () => void child.stdout.destroy();
  return { exited, stop, closeOutput, printed, says: (text: string) => until(() => printed.stderr.includes(text)) };
}

export const custody = (...args: Parameters<typeof startCli>) => startCli(...args).exited;
