import type { Command } from "commander";
import type { InboxItem } from "../../api/client.ts";
import { list } from "../arguments.ts";
import { connect } from "../connection.ts";
import { describeVerdict } from "../describe.ts";
import { JSON_HELP } from "../subject.ts";
import { oneLine, paint, quoted, short, show } from "../terminal.ts";
import { wholeInbox } from "../whole-inbox.ts";

export function addInbox(program: Command): void {
  program
    .command("inbox")
    .description("list what you owe, then what you may take")
    .option("--wait", "if there is nothing, wait until there is")
    .option("--action <action>", "only such items, such as review; repeatable", list)
    .option("--json", JSON_HELP)
    .action(async (options: { wait?: boolean; action?: string[]; json?: boolean }) => {
      const client = connect();
      const actions = options.action;
      let inbox = await wholeInbox(client, { actions });
      while (options.wait && inbox.items.length === 0) {
        inbox = await wholeInbox(client, { actions, waitSeconds: 50 }, { retries: Infinity });
      }
      show(options, inbox, ({ actor, items }) =>
        items.length > 0 ? items.flatMap(describeItem) : [`Nothing is waiting for ${actor}.`],
      );
    });
}

export function addWhoami(program: Command): void {
  program
    .command("whoami")
    .description("show which actor you are, and at which server")
    .option("--json", JSON_HELP)
    .action(async (options: { json?: boolean }) => {
      const client = connect();
      show(options, await client.call("whoami", {}), ({ actor, admin, repos }) => [
        `${actor} at ${client.url}, for ${admin ? "every repository" : repos.join(", ")}`,
      ]);
    });
}

function describeItem({ action, own, subjectRef, revision, detail, handoffId, untrusted }: InboxItem): string[] {
  const { title, note = {}, text, rebuttal, instructions, verdicts = [] } = untrusted;
  const said = Object.entries({ ...note, text, rebuttal, instructions: instructions?.text }).filter(([, part]) => part);
  return [
    `${paint("bold", action)} ${subjectRef} at ${short(revision)}${own ? "" : " (on offer)"}: ${oneLine(title)}`,
    `  ${oneLine(detail)}${handoffId ? ` (${handoffId})` : ""}`,
    ...said.map(([name, part]) => quoted(`${name}: ${typeof part === "string" ? part : JSON.stringify(part)}`)),
    ...verdicts.flatMap(describeVerdict).map((line) => line.replace(/^/gm, "  ")),
  ];
}
