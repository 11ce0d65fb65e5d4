import { existsSync, readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { openApiDocument } from "../../src/api/openapi.ts";
import { operations } from "../../src/api/operations.ts";
import { breaches, promisesOf } from "./promises.ts";

const PROMISED = "./promised.txt";

const inputOf = (document, name) =>
  document.paths[`/api/v1/${name}`].post.requestBody.content["application/json"].schema;
const outputOf = (document, name) =>
  document.paths[`/api/v1/${name}`].post.responses[200].content["application/json"].schema;

test("every operation has valid schemas, whose input is closed and whose output is open", () => {
  const document = openApiDocument();
  const ajv = new Ajv2020();

  for (const name of Object.keys(operations)) {
    expect(ajv.validateSchema(inputOf(document, name)) && ajv.validateSchema(outputOf(document, name))).toBe(true);
    expect(inputOf(document, name).additionalProperties).toBe(false);
    expect(JSON.stringify(outputOf(document, name))).not.toContain('"additionalProperties":false');
  }
});

test("the API keeps every promise that it has made (vitest -u records additions, and never a breach)", async () => {
  const file = new URL(PROMISED, import.meta.url);
  const now = promisesOf(openApiDocument());

  expect(breaches(existsSync(file) ? readFileSync(file, "utf8").trim().split(/\r?\n/) : [], now)).toEqual([]);
  await expect(`${now.join("\n")}\n`).toMatchFileSnapshot(PROMISED);
});

test.each([
  ["a removed operation", true, (api) => delete api.paths["/api/v1/claim"]],
  ["a removed input", true, (api) => delete inputOf(api, "claim").properties.revision],
  ["a newly required input", true, (api) => inputOf(api, "claim").required.push("revision")],
  ["a removed output", true, (api) => delete outputOf(api, "claim").properties.lease.properties.holders],
  ["an output that may now be absent", true, (api) => outputOf(api, "claim").required.pop()],
  ["a changed type", true, (api) => Object.assign(inputOf(api, "history").properties.limit, { type: "string" })],
  ["a removed enum value", true, (api) => outputOf(api, "claim").properties.outcome.enum.pop()],
  ["a removed code", true, (api) => api.components.responses[409]["x-codes"].pop()],
  ["an added output", false, (api) => Object.assign(outputOf(api, "claim").properties, { more: { type: "string" } })],
  [
    "an added optional input with required parts",
    false,
    (api) => Object.assign(inputOf(api, "status").properties, { more: inputOf(api, "claim").properties.replace }),
  ],
])("%s is a breach: %s", (_, isBreach, change) => {
  const changed = structuredClone(openApiDocument());
  change(changed);

  expect(breaches(promisesOf(openApiDocument()), promisesOf(changed)).length > 0).toBe(isBreach);
});
