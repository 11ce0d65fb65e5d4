import type { CallOptions, Client, InboxItem } from "../../api/client.ts";
import { short } from "../terminal.ts";
import { briefFor } from "./brief.ts";
import { log } from "./log.ts";
import type { Notebook } from "./notebook.ts";
import { runCommand } from "./run-command.ts";
import { checkOut, type Worktree } from "./worktree.ts";

/** What stays the same from one task of a worker to the next. */
export type Shift = {
  client: Client;
  actor: string;
  command: string[];
  checkout: boolean;
  timeoutMs: number;
  scratch: string;
  notebook: Notebook;
  /** Aborted by Ctrl-C. */
  signal: AbortSignal;
};

/** The task is no longer this worker's: there was a push, a merge or a replacement. */
export class Overtaken extends Error {}

export const nameOf = ({ subjectRef, revision }: InboxItem): string => `${subjectRef} at ${short(revision)}`;

/** For a call that waits out any outage, and says so once. */
export function patiently(signal: AbortSignal): CallOptions {
  let told = false;
  return {
    signal,
    retries: Infinity,
    onRetry({ message }) {
      if (!told) log(`${message} Trying until it answers.`);
      told = true;
    },
  };
}

export async function inWorktree<Result>(
  shift: Shift,
  item: InboxItem,
  signal: AbortSignal,
  use: (worktree?: Worktree) => Promise<Result>,
): Promise<Result> {
  const worktree = shift.checkout && item.fetchRef ? await checkOut(item, shift.scratch, signal) : undefined;
  try {
    return await use(worktree);
  } finally {
    await worktree?.remove();
  }
}

/** Gives the command its brief, and returns what it printed. */
export function ask(
  shift: Shift,
  task: "review" | "revise",
  item: InboxItem,
  worktree: Worktree | undefined,
  signal: AbortSignal,
): Promise<string> {
  const mergeBase = worktree?.mergeBase ?? item.mergeBase;
  return runCommand(shift.command, {
    cwd: worktree?.path ?? process.cwd(),
    env: {
      CUSTODY_TASK: task,
      CUSTODY_SUBJECT: item.subjectRef,
      CUSTODY_REVISION: item.revision,
      CUSTODY_MERGE_BASE: mergeBase,
    },
    input: briefFor(task, { ...item, mergeBase }, worktree !== undefined),
    timeoutMs: shift.timeoutMs,
    signal,
  });
}
