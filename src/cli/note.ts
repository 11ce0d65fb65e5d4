import type { Command } from "commander";
import type { Input } from "../api/client.ts";
import { readText } from "./arguments.ts";

export type NoteOptions = {
  note?: string;
  noteFile?: string;
  what?: string;
  why?: string;
  tradeoff?: string;
  openQuestions?: string;
  nextAction?: string;
};

export function withNote(command: Command): Command {
  return command
    .option("--what <text>", "the note: what changed")
    .option("--why <text>", "the note: why")
    .option("--tradeoff <text>", "the note: what you gave up")
    .option("--open-questions <text>", 'the note: what is open ("None" is an answer)')
    .option("--next-action <text>", "the note: what they should do")
    .option("--note <markdown>", "the whole note, under those five headings")
    .option("--note-file <path>", "the same from a file, or - for standard input");
}

export async function noteFrom(options: NoteOptions): Promise<Input<"request_review">["note"]> {
  const { note, noteFile, what, why, tradeoff, openQuestions, nextAction } = options;
  const parts = { what, why, tradeoff, openQuestions, nextAction };
  const hasParts = Object.values(parts).some((part) => part !== undefined);
  if ([hasParts, note !== undefined, noteFile !== undefined].filter(Boolean).length > 1) {
    throw new Error("Give the note in one way: by its parts, with --note, or with --note-file.");
  }
  if (hasParts) return parts;
  return noteFile === undefined ? note : readText(noteFile);
}
