import { type CallOptions, type Client, CustodyError, type Input, type Lease, type Output } from "../api/client.ts";

/** Claims a slot. If its holder has failed and `mayReplace` agrees, takes that lease over by name. */
export async function claimOrReplace(
  client: Client,
  input: Input<"claim">,
  mayReplace: (failed: Lease) => boolean,
  options?: CallOptions,
): Promise<Output<"claim">> {
  try {
    return await client.call("claim", input, options);
  } catch (error) {
    const failed = error instanceof CustodyError && error.code === "replace_required" && error.problem.lease;
    if (!failed || !mayReplace(failed)) throw error;
    return client.call("claim", { ...input, replace: replacing(failed) }, options);
  }
}

export const replacing = ({ leaseId, generation }: Lease): Input<"claim">["replace"] => ({
  leaseId,
  expectedGeneration: generation,
});

/** Whether `actor` lost the lease only to its deadline. */
export const ranOutFor = (lease: Lease, actor: string): boolean =>
  lease.failed.some((each) => each.actor === actor && each.outcome === "unavailable");
