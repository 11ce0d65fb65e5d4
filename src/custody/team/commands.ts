import { type Account, type Actor, isAgent, nameOf, personActor, userId } from "../actor.ts";
import { declareAuthor } from "../declare-author.ts";
import { actOf, type Draft, decide, liveActors, record } from "../draft.ts";
import { evaluate } from "../evaluate/evaluate.ts";
import { refuseIfTerminal } from "../fences.ts";
import { decideResult } from "../handoff/decide.ts";
import { reassign } from "../handoff/reassign.ts";
import { listNames } from "../names.ts";
import { isRefusal, type Refusal, refuse } from "../refusal.ts";
import { claim, release } from "../review/claim.ts";
import { holderIn, isUnfinished, stateOf, unfinishedLease } from "../review/lease.ts";
import { override } from "../review/override.ts";
import { isAlive } from "../review/standing.ts";
import type { SlashCommand } from "../slash-commands.ts";
import { short, type TypedCommand } from "../subject.ts";
import type { Time } from "../time.ts";
import { addErrand } from "./errands.ts";

type Typed = { account: Account; at: Time; commentId?: number; revision?: string };

/** Queues the commands of one comment or review, once. They run when their writer's permission is known. */
export function noteCommands(draft: Draft, key: string, typed: Typed, commands: SlashCommand[]): void {
  const { subject } = draft;
  if (commands.length === 0 || typed.account.bot || subject.commandsSeen.includes(key)) return;
  subject.commandsSeen.push(key);
  const { commentId, revision } = typed;
  for (const command of commands)
    subject.commands.push({ ...actOf(draft, typed.account, typed.at), key, commentId, revision, ...command });
}

/** What a command does. A text is said in reply; with none, the command gets a reaction. */
type Handler = {
  needs: "anyone" | "write" | "operator";
  usage: string;
  run(draft: Draft, person: Actor, args: string): string | Refusal | undefined;
};

const needs = (what: string, usage: string): Refusal =>
  refuse("invalid_input", `It needs ${what}.`, `Write \`/custody ${usage}\`.`);

const HANDLERS: Record<string, Handler> = {
  help: {
    needs: "anyone",
    usage: "help",
    run: () =>
      `The commands are ${Object.values(HANDLERS)
        .map(({ usage }) => `\`/custody ${usage}\``)
        .join(", ")}. An ordinary review needs none.`,
  },
  status: {
    needs: "anyone",
    usage: "status",
    run(draft) {
      const { gate, turn } = evaluate(draft);
      return [...gate.reasons, ...turn.map(({ detail }) => detail)].join(" ");
    },
  },
  claim: {
    needs: "write",
    usage: "claim",
    run(draft, person) {
      const lease = unfinishedLease(draft.subject, "review");
      const replace =
        lease && stateOf(lease) === "replaceable"
          ? { leaseId: lease.leaseId, expectedGeneration: lease.generation }
          : undefined;
      const claimed = claim(draft, person, { replace });
      if (isRefusal(claimed)) return claimed;
      return claimed.outcome === "safe_wait"
        ? `${listNames(claimed.lease.holders.map(({ actor }) => actor))} is already reviewing this.`
        : undefined;
    },
  },
  release: {
    needs: "write",
    usage: "release [reason]",
    run(draft, person, reason) {
      const lease = draft.subject.leases.find((each) => isUnfinished(each) && holderIn(each, person.id));
      if (!lease) return refuse("not_holder", "You hold nothing here.", "");
      const released = release(draft, person, {
        ...lease,
        outcome: "canceled",
        reason: reason || "Released by a comment.",
      });
      return isRefusal(released) ? released : undefined;
    },
  },
  reassign: {
    needs: "operator",
    usage: "reassign <name> [reason]",
    run(draft, person, args) {
      const [name, reason] = firstWord(args);
      if (!name) return needs("a name", this.usage);
      return reassign(draft, person, {
        to: actorTyped(draft, person, name),
        reason: reason || "Reassigned by a comment.",
      });
    },
  },
  author: {
    needs: "operator",
    usage: "author <agent or me>",
    run(draft, person, args) {
      const [name] = firstWord(args);
      if (!name) return needs("a name", this.usage);
      return declareAuthor(draft, person, {
        revision: draft.subject.revision,
        author: actorTyped(draft, person, name),
      });
    },
  },
  revise: {
    needs: "operator",
    usage: "revise [@reviewer] <note>",
    run(draft, person, args) {
      const [word, rest] = firstWord(args);
      const reviewer = /^(@|agent:)/i.test(word) ? word.replace(/^(@|agent:)/i, "").toLowerCase() : undefined;
      const verdict = draft.subject.verdicts.findLast(
        (each) => nameOf(each.reviewer) === reviewer && isAlive(draft, each),
      );
      const note = verdict ? rest : args;
      return note
        ? decideResult(draft, person, { decision: "revise", note, verdictId: verdict?.id })
        : needs("a note", this.usage);
    },
  },
  override: {
    needs: "operator",
    usage: "override <reason>",
    run(draft, person, reason) {
      return reason
        ? override(draft, person, { revision: draft.subject.revision, reason })
        : needs("a reason", this.usage);
    },
  },
  duo: {
    needs: "write",
    usage: "duo",
    run(draft, person) {
      if (draft.subject.kind !== "pr") return refuse("invalid_input", "A duo reads a pull request.", "");
      if (!liveActors(draft).some(({ id }) => isAgent(id)))
        return refuse("no_partner", "No agent can review in this repository.", "");
      draft.subject.duoAskedBy = person.id;
      record(draft, "duo_asked_for", person.id);
      return undefined;
    },
  },
};

const MAX_ARGUMENT = 2000;

function firstWord(args: string): [string, string] {
  const [word = ""] = args.split(/\s/, 1);
  return [word, args.slice(word.length).trim()];
}

/** In a comment, a bare name is a token's if there is one, and otherwise a login. */
function actorTyped(draft: Draft, person: Actor, typed: string): string {
  const name = typed.toLowerCase();
  if (name === "me") return person.id;
  if (name.includes(":")) return name;
  const bare = name.replace(/^@/, "");
  const token = liveActors(draft).find(({ id }) => nameOf(id) === bare);
  return token && (!name.startsWith("@") || isAgent(token.id)) ? token.id : userId(bare);
}

/** Runs the queued commands. Each comment gets a reaction, or one reply. */
export function runCommands(draft: Draft): void {
  const { subject } = draft;
  const isOpen = subject.state === "open";
  const ready = subject.commands.filter(
    ({ account }) =>
      !isOpen ||
      (account.id in subject.known.roles &&
        !subject.known.failures.subject &&
        !subject.known.failures[`role ${account.id}`]),
  );
  subject.commands = subject.commands.filter((command) => !ready.includes(command));

  for (const key of new Set(ready.map((command) => command.key))) {
    const commands = ready.filter((command) => command.key === key);
    const replies = new Set(commands.flatMap((command) => runCommand(draft, command) ?? []));
    const [{ account, commentId }] = commands as [TypedCommand];
    if (replies.size > 0) addErrand(draft, { kind: "say", to: account.login, text: [...replies].join("\n\n") });
    else if (commentId) addErrand(draft, { kind: "react", commentId });
  }
}

function runCommand(draft: Draft, command: TypedCommand): string | undefined {
  const name = command.name || "help";
  const handler = Object.hasOwn(HANDLERS, name) ? HANDLERS[name] : undefined;
  const person = personActor(command.account, draft.subject.known.roles[command.account.id] ?? "none", command.at);
  const { subject, events, result } = decide(draft, `${draft.nonce}${++draft.idsMade}x`, (attempt) => {
    if (!handler) return refuse("invalid_input", "There is no such command.", "Write `/custody help` for the list.");
    return refuseCommand(attempt, handler, command) ?? handler.run(attempt, person, command.args);
  });
  if (isRefusal(result)) {
    if (draft.subject.state === "open")
      record(draft, "command_refused", person.id, { command: handler ? name : "unknown", detail: result.detail });
    return `${handler ? `\`/custody ${name}\`` : "That"} was not run. ${result.detail} ${result.refused === "invalid_input" || result.refused === "stale_revision" ? result.next : ""}`.trim();
  }
  Object.assign(draft.subject, subject, { quiet: false });
  draft.events.push(...events);
  return result;
}

function refuseCommand(draft: Draft, { needs }: Handler, command: TypedCommand): Refusal | undefined {
  const { subject } = draft;
  const terminal = refuseIfTerminal(draft);
  if (terminal || needs === "anyone") return terminal;
  const role = subject.known.roles[command.account.id];
  if (command.sharedBy.length > 0)
    return refuse("forbidden", "Agents share this login, so it proves nobody. Use your own token.", "");
  if (needs === "operator" ? role !== "maintain" : role === "none") {
    return refuse(
      "forbidden",
      `It needs ${needs === "operator" ? "maintain or admin" : "write"} permission on this repository.`,
      "",
    );
  }
  if (command.args.length > MAX_ARGUMENT)
    return refuse("too_large", `Its text is limited to ${MAX_ARGUMENT} characters.`, "");
  const { headSince, baseSince } = subject.sighting;
  const writtenFor =
    command.revision ?? (command.at > headSince && command.at > baseSince ? subject.revision : undefined);
  if (writtenFor === subject.revision) return undefined;
  const now = short(subject.revision);
  return refuse(
    "stale_revision",
    `It cannot be shown that it was written for ${now}, the current commit.`,
    `If you mean ${now}, write it again.`,
  );
}
