import { printable } from "../terminal.ts";

export function log(text: string): void {
  process.stderr.write(`${new Date().toTimeString().slice(0, 8)} ${printable(text)}\n`);
}
