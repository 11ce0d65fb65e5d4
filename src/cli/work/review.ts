import { CustodyError, type InboxItem } from "../../api/client.ts";
import { quoted } from "../terminal.ts";
import { type Review, readReview } from "./answer.ts";
import { Custody } from "./custody.ts";
import { log } from "./log.ts";
import { noteUnfinished } from "./resume.ts";
import { CannotStart } from "./run-command.ts";
import { ask, inWorktree, nameOf, Overtaken, type Shift } from "./shift.ts";
import { watched } from "./watch.ts";

const OVERTAKING_CODES = ["subject_terminal", "stale_revision", "stale_generation", "not_holder", "replace_required"];

/** Has the command review the item, and records its answer. Returns false if the review could not be taken. */
export async function review(shift: Shift, item: InboxItem): Promise<boolean> {
  const custody = await Custody.take(shift, item).catch((error) => {
    if (!(error instanceof CustodyError) || error.code === "unauthenticated") throw error;
    log(`Could not take ${nameOf(item)}. ${error.message}`);
  });
  if (!custody) return false;

  const { subjectRef, revision, base, requestId, handoffId, duo } = item;
  const key = JSON.stringify([subjectRef, revision, base, requestId ?? handoffId, duo?.id, duo?.axis]);
  noteUnfinished(shift.notebook, subjectRef, true);
  try {
    const unsent = shift.notebook.read("review.json", key);
    log(
      unsent
        ? `Sending the saved review of ${nameOf(item)}.`
        : `Reviewing ${nameOf(item)}${duo ? ` for ${duo.axis}` : ""}.`,
    );
    const result = unsent ? readReview(unsent) : await runReviewer(shift, custody);
    shift.notebook.write("review.json", key, JSON.stringify(result));
    await custody.record(result);
    shift.notebook.erase("review.json", key);
    noteUnfinished(shift.notebook, subjectRef, false);
    log(`Recorded ${result.verdict} on ${nameOf(item)}.`);
    return true;
  } catch (error) {
    if (shift.signal.aborted || error instanceof CannotStart) {
      await custody.release("canceled", "The worker was stopped.");
      throw error;
    }
    // A fault of the server says nothing against the review, which is kept for the next try.
    if (!(error instanceof CustodyError && error.problem.status >= 500)) shift.notebook.erase("review.json", key);
    if (error instanceof Overtaken) throw error;
    if (error instanceof CustodyError && OVERTAKING_CODES.includes(error.code)) throw new Overtaken(error.message);
    await custody.release("failed", reasonFor(error as Error));
    throw error;
  }
}

async function runReviewer(shift: Shift, custody: Custody): Promise<Review> {
  const { item } = custody;
  const output = await watched(
    shift,
    item,
    (status, signal) => custody.check(status, signal),
    (signal) => inWorktree(shift, item, signal, (worktree) => ask(shift, "review", item, worktree, signal)),
  );
  try {
    return readReview(output);
  } catch (error) {
    log(`The command's output ends:\n${quoted(output.slice(-2000).trimEnd())}`);
    throw error;
  }
}

/** Others read the reason, and git's own words can hold a local path or a URL with a password. */
const reasonFor = ({ message }: Error): string =>
  message.startsWith("git ") ? "The worker could not check the revision out." : message;
