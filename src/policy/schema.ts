import { z } from "zod";
import {
  actor,
  count,
  duration,
  durationOrNever,
  expected,
  flag,
  glob,
  labels,
  listOf,
  oneOf,
  reviewer,
  text,
} from "./values.ts";

export const POLICY_PATH = ".github/review-custody.yml";
export const MAX_RULES = 200;

const MAX_RULE_NAME_LENGTH = 100;

const humanApprovals = count(0)
  .prefault(0)
  .describe("How many of the approvals must be a person's. More than `approvals` raises the total.");

const reviewers = listOf(reviewer)
  .prefault([])
  .describe(
    "Whose approval counts: logins, @org/team, agent:name, codeowners. Empty: anyone with write permission, or an agent scoped to the repository.",
  );

const ruleFields = {
  name: text("a name for the rule")
    .max(MAX_RULE_NAME_LENGTH, `a rule's name is limited to ${MAX_RULE_NAME_LENGTH} characters`)
    .describe("Shown in the check. Unique in the file."),
  paths: listOf(glob)
    .prefault([])
    .describe(
      "Applies when a changed file matches one of these globs, from the repository's root. A leading ! excludes.",
    ),
  authors: listOf(oneOf("outsider", "member", "agent", "unknown"))
    .prefault([])
    .describe("Applies when the author is of one of these kinds."),
  base: listOf(glob)
    .prefault([])
    .describe("Applies when the base branch matches one of these globs. A leading ! excludes."),
  labels: labels.prefault([]).describe("Applies when any of these labels is set, in any letter case."),
  approvals: count(0).prefault(1).describe("How many approvals this rule needs."),
  human_approvals: humanApprovals,
  reviewers,
  duo: flag.prefault(false).describe("Whether this rule needs a review duo."),
};

const duoFields = {
  required: flag.prefault(false).describe("Whether every pull request needs a review duo."),
  allow_solo: flag.prefault(false).describe("Whether a duo can approve when one reviewer did both axes."),
  allow_not_assessed: flag.prefault(false).describe("Whether a duo can approve with no requirement source to assess."),
  open_per_lead: count(1).prefault(1).describe("How many open duos one lead may have in the repository."),
};

const rule = z.strictObject(ruleFields, expected("a rule with a name")).transform(withHumansInTotal);
const rules = z.preprocess((value) => value ?? [], z.array(rule, expected('a list of rules, each begun with "- "')));

const policyFields = {
  mode: oneOf("enforce", "observe_only")
    .prefault("enforce")
    .describe("Under observe_only the App writes nothing to GitHub."),
  approvals: count(1).prefault(1).describe("How many approvals every pull request needs."),
  human_approvals: humanApprovals,
  reviewers,
  comment: flag.prefault(true).describe("Whether to keep one status comment on each pull request."),
  lease: duration.prefault("30m").describe("How long an agent holds a slot without renewing, with a unit: 30m, 2h."),
  handoff_note: oneOf("required", "optional")
    .prefault("required")
    .describe("Whether an agent's handoff needs all five parts."),
  repair_rounds: count(0).prefault(3).describe("Rounds of changes between agents before the turn goes to a person."),
  proposals: oneOf("shadow", "required")
    .prefault("shadow")
    .describe(
      "Under required, a proposal that carries no action cannot be approved. Under shadow it is noted and allowed.",
    ),
  assign: flag.prefault(false).describe("Whether to pick reviewers and ask them."),
  away: listOf(actor).prefault([]).describe("Who is never picked. Their approvals still count."),
  remind_after: durationOrNever
    .prefault("never")
    .describe("When to send one reminder for a turn: never, or a duration such as 24h."),
  carry_over: oneOf("never", "identical_diff")
    .prefault("never")
    .describe("Under identical_diff, an approval follows a rebase that leaves the pull request's own change the same."),
  turn_labels: flag
    .prefault(false)
    .describe("Whether to keep the labels waiting-on-review and waiting-on-author true."),
  post_local_verdicts: flag.prefault(false).describe("Whether a verdict between agents is also posted on GitHub."),
  duo: z
    .preprocess((value) => value ?? {}, z.strictObject(duoFields, expected("a mapping such as { required: true }")))
    .prefault({})
    .describe("Review by two reviewers, one for requirements and one for standards."),
  rules: rules.prefault([]).describe("Each adds a requirement wherever all its conditions hold."),
  locked_rules: rules
    .prefault([])
    .describe("Rules for every repository of the owner. Only in the owner's .github repository."),
};

export const policySchema = z
  .strictObject(policyFields, expected('a mapping of keys such as "approvals: 1"'))
  .transform(withHumansInTotal);

/** Plain JSON with every default filled in. Durations are milliseconds; a rule's empty condition always holds. */
export type Policy = z.output<typeof policySchema>;
export type Rule = z.output<typeof rule>;

/** The keys that each mapping in the file takes. */
export const KNOWN_KEYS = {
  policy: Object.keys(policyFields),
  duo: Object.keys(duoFields),
  rule: Object.keys(ruleFields),
};

export const DEFAULT_POLICY: Policy = policySchema.parse({});

/** The file as it is typed, for editors. */
export function policyJsonSchema(): Record<string, unknown> {
  return {
    title: "Review Custody policy",
    description: `The file ${POLICY_PATH}. Every key is optional.`,
    ...z.toJSONSchema(policySchema, { io: "input", target: "draft-7" }),
  };
}

function withHumansInTotal<Counts extends { approvals: number; human_approvals: number }>(counts: Counts): Counts {
  return { ...counts, approvals: Math.max(counts.approvals, counts.human_approvals) };
}
