import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CustodyError, type InboxItem, type Input, type Status } from "../../api/client.ts";
import { git } from "../git.ts";
import { short } from "../terminal.ts";
import { type Repair, readRepair } from "./answer.ts";
import { log } from "./log.ts";
import { ask, inWorktree, nameOf, patiently, type Shift } from "./shift.ts";
import { throwIfEnded, throwIfMoved, watched } from "./watch.ts";
import type { Worktree } from "./worktree.ts";

/** GitHub moves a pull request some seconds after its branch. These are the pauses between looks. */
const PAUSES_MS = [250, 500, 1000, 2000, 4000, 8000, 16_000];

/** Has the command make the requested changes, pushes them, and asks for the next review. */
export async function revise(shift: Shift, item: InboxItem): Promise<void> {
  log(`Revising ${nameOf(item)}.`);
  const { repair, head } = await inWorktree(shift, item, shift.signal, async (worktree) => {
    const branch = worktree && branchOf(item);
    const check = async (status: Status): Promise<number> => {
      throwIfEnded(status);
      // The command may push by itself, and its own push must not stop it.
      if (worktree && !(await isInHistory(worktree, status.revision))) throwIfMoved(status, item);
      return Infinity;
    };
    const repair = readRepair(
      await watched(shift, item, check, (signal) => ask(shift, "revise", item, worktree, signal)),
    );
    return { repair, head: worktree && branch ? await publish(shift, item, worktree, branch, repair) : undefined };
  });

  const unchanged = head === item.revision || (head === undefined && repair.rebuttal !== undefined);
  if (unchanged) await contest(shift, item, repair);
  else await askAgain(shift, item, await pushedRevision(shift, item, head), repair);
}

function branchOf({ branch }: InboxItem): string {
  if (branch) return branch;
  throw new Error(
    "Its branch is in a fork, where the worker cannot push. Use --no-checkout and a command that pushes.",
  );
}

function isInHistory({ path }: Worktree, revision: string): Promise<boolean> {
  return git(path, ["merge-base", "--is-ancestor", "--end-of-options", revision, "HEAD"]).then(
    () => true,
    () => false,
  );
}

/** Commits what the command left, pushes it without force, and returns the new head. */
async function publish(
  shift: Shift,
  item: InboxItem,
  { path, remote }: Worktree,
  branch: string,
  repair: Repair,
): Promise<string> {
  try {
    await git(path, ["add", "--all"]);
    if (await git(path, ["diff", "--cached", "--name-only"])) {
      await git(path, ["commit", "--quiet", "-m", "Make the requested changes", "-m", repair.summary ?? ""]);
    }
    const head = await git(path, ["rev-parse", "HEAD"]);
    if (head !== item.revision)
      await git(path, ["push", "--quiet", "--", remote, `${head}:refs/heads/${branch}`], shift.signal);
    return head;
  } catch (error) {
    // The worktree is about to be removed.
    const patch = await git(path, ["diff-index", "--cached", "--patch", "--binary", item.revision]);
    shift.notebook.write("patch", nameOf(item), `${patch}\n`);
    log(`The changes were not pushed. They are in ${shift.notebook.pathOf("patch", nameOf(item))}.`);
    throw error;
  }
}

async function pushedRevision({ client, signal }: Shift, item: InboxItem, head: string | undefined): Promise<string> {
  for (const pause of [0, ...PAUSES_MS]) {
    await sleep(pause, undefined, { signal });
    const status = await client.call("status", { subjectRef: item.subjectRef, refresh: true }, patiently(signal));
    throwIfEnded(status);
    if (status.revision === item.revision) continue;
    // Asking for a review declares authorship, which must not cover a push that was somebody else's.
    if (head) throwIfMoved(status, { ...item, revision: head });
    return status.revision;
  }
  throw new Error("GitHub shows no new revision.");
}

async function askAgain(shift: Shift, item: InboxItem, revision: string, { summary }: Repair): Promise<void> {
  log(`${item.subjectRef} is now at ${short(revision)}.`);
  if (item.intent !== "local") return;
  const note = {
    what: summary ?? `Changes since ${item.revision}, which the author did not describe.`,
    why: `Changes were requested at ${item.revision}.`,
    tradeoff: "None stated.",
    openQuestions: "None stated.",
    nextAction: "Review the new revision.",
  };
  await request(shift, { subjectRef: item.subjectRef, revision, note });
}

async function contest(shift: Shift, item: InboxItem, { rebuttal }: Repair): Promise<void> {
  const { subjectRef, revision, handoffId } = item;
  if (!rebuttal) throw new Error("The command changed nothing, and gave no rebuttal.");
  if (!handoffId) return request(shift, { subjectRef, revision, rebuttal });
  const answer = { subjectRef, handoffId, text: rebuttal, clientMessageId: randomUUID() };
  await shift.client.call("answer_handoff", answer, patiently(shift.signal));
  log(`Answered the request to revise ${nameOf(item)}.`);
}

async function request(
  { client, signal }: Shift,
  input: Omit<Input<"request_review">, "clientMessageId">,
): Promise<void> {
  try {
    const { request } = await client.call(
      "request_review",
      { ...input, clientMessageId: randomUUID() },
      patiently(signal),
    );
    log(`Asked ${request.to} to review ${short(input.revision)}.`);
  } catch (error) {
    // The command may have asked by itself, through its MCP tools.
    if (!(error instanceof CustodyError && error.code === "nothing_new") || input.rebuttal) throw error;
    log(error.message);
  }
}
