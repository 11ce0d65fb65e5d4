import type { Actor } from "../actor.ts";
import { type Draft, record } from "../draft.ts";
import { refuseIfMoved, refuseIfTerminal } from "../fences.ts";
import type { Refusal } from "../refusal.ts";
import { isCurrent } from "../subject.ts";

export function override(
  draft: Draft,
  operator: Actor,
  command: { revision: string; reason: string },
): Refusal | undefined {
  const { subject } = draft;
  const { revision, reason } = command;
  const old = subject.override;
  if (old?.by === operator.id && old.reason === reason && old.revision === revision && isCurrent(subject, old))
    return undefined;

  const refusal = refuseIfTerminal(draft) ?? refuseIfMoved(draft, revision);
  if (refusal) return refusal;
  subject.override = { by: operator.id, reason, revision, base: subject.base, at: draft.now };
  subject.quiet = false;
  record(draft, "overridden", operator.id, { reason });
  return undefined;
}
