import { CustodyError } from "../../api/client.ts";
import { replacing } from "../leases.ts";
import { log } from "./log.ts";
import type { Notebook } from "./notebook.ts";
import type { Shift } from "./shift.ts";

/** The subjects whose review this worker claimed and has not finished. */
export const unfinished = (notebook: Notebook): string[] => JSON.parse(notebook.read("unfinished.json", "") ?? "[]");

export function noteUnfinished(notebook: Notebook, subjectRef: string, isUnfinished: boolean): void {
  const others = unfinished(notebook).filter((each) => each !== subjectRef);
  notebook.write("unfinished.json", "", JSON.stringify(isUnfinished ? [...others, subjectRef] : others));
}

/**
 * The inbox does not offer a review to whoever failed at it, so a worker that is to try again must take its own lease
 * back. Returns whether it did; the review is then in its inbox.
 */
export async function resume(shift: Shift, subjectRef: string, retryFailed?: boolean): Promise<boolean> {
  const { client, actor, notebook } = shift;
  try {
    const { leases, gate } = await client.call("status", { subjectRef });
    const lease = leases.findLast(({ slot, holders }) => slot === "review" && holders.includes(actor));
    if (lease?.state === "active") return false;

    const failed = lease?.failed.some((each) => each.actor === actor && each.outcome === "failed");
    if (lease?.state !== "replaceable" || !failed || gate.state === "clear") {
      noteUnfinished(notebook, subjectRef, false);
      return false;
    }
    if (!retryFailed) {
      log(`Leaving ${subjectRef}, which failed before. Start with --retry-failed to try it again.`);
      return false;
    }
    const claimed = await client.call("claim", { subjectRef, revision: lease.revision, replace: replacing(lease) });
    return claimed.outcome !== "safe_wait";
  } catch (error) {
    if (!(error instanceof CustodyError)) throw error;
    log(`Could not resume ${subjectRef}. ${error.message}`);
    if (!error.transient) noteUnfinished(notebook, subjectRef, false);
    return false;
  }
}
