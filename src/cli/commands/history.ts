import type { Command } from "commander";
import type { HistoryEvent } from "../../api/client.ts";
import { type SubjectOptions, subjectCommand, targetOf } from "../subject.ts";
import { columns, oneLine, short, show } from "../terminal.ts";

const TELLING_FIELDS = ["verdict", "decision", "outcome", "code", "to", "reason", "why", "detail", "summary"];
const LONGEST_REMARK = 120;

export function addHistory(program: Command): void {
  subjectCommand(program, "history", "list what has happened, oldest first").action(
    async (subject: string, options: SubjectOptions) => {
      const { client, subjectRef } = await targetOf(subject, options);
      const events: HistoryEvent[] = [];
      let cursor: string | undefined;
      do {
        const page = await client.call("history", { subjectRef, limit: 500, cursor });
        events.push(...page.events);
        cursor = page.cursor;
      } while (cursor);
      show(options, { events }, (safe) => columns(safe.events.map(rowOf)));
    },
  );
}

function rowOf(event: HistoryEvent): string[] {
  const remark = oneLine(TELLING_FIELDS.flatMap((name) => event[name] ?? []).join("; "));
  const cut = remark.length > LONGEST_REMARK ? `${remark.slice(0, LONGEST_REMARK).toWellFormed()}…` : remark;
  return [event.at, short(event.revision), event.type, event.actor ?? "-", cut];
}
