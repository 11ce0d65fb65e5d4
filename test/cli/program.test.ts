import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { custodyProgram } from "../../src/cli/program.ts";

const leavesOf = (command, path) =>
  command.commands.length === 0 ? [path] : command.commands.flatMap((each) => leavesOf(each, `${path} ${each.name()}`));

test("the CLI's page names every command", () => {
  const page = readFileSync(new URL("../../docs/cli.md", import.meta.url), "utf8");

  expect(leavesOf(custodyProgram(), "custody").filter((name) => !page.includes(`\`${name}`))).toEqual([]);
});
