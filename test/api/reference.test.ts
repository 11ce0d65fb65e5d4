import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { reference } from "./reference.ts";

const PAGE = "../../docs/api.md";
const MARK = "<!-- The rest is generated from src/api: npx vitest run test/api -u -->";

test("the API reference is current (vitest -u writes it again)", async () => {
  const [introduction] = readFileSync(new URL(PAGE, import.meta.url), "utf8").split(MARK);

  await expect(`${introduction}${MARK}\n\n${reference()}\n`).toMatchFileSnapshot(PAGE);
});
