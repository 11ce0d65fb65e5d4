/** The database is down, stalled or overloaded. If this ends a commit, the commit may still have happened. */
export class DatabaseUnavailable extends Error {
  override name = "DatabaseUnavailable";
}

/**
 * A call to GitHub that did not succeed.
 * - `limited`: not made, or turned away, because of a rate limit. `retryAt` says until when.
 * - `outage`: a 5xx, a time-out or a broken connection. A write may still have happened.
 * - `refused`: a 4xx, which trying again will not change.
 */
export class GitHubFailure extends Error {
  override name = "GitHubFailure";
  readonly kind: "limited" | "outage" | "refused";
  readonly status?: number;
  readonly retryAt?: Date;

  constructor(kind: GitHubFailure["kind"], message: string, details: { status?: number; retryAt?: Date } = {}) {
    super(message);
    this.kind = kind;
    this.status = details.status;
    this.retryAt = details.retryAt;
  }
}

/** The call's result, or its failure as a value. Any other error is a fault of ours, and is thrown. */
export async function attempt<Result>(call: Promise<Result>): Promise<Result | GitHubFailure> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof GitHubFailure) return error;
    throw error;
  }
}
