import { inputSchemaOf, outputSchemaOf } from "./json-schema.ts";
import { type Operation, operations } from "./operations.ts";
import { CODES } from "./problem.ts";
import { problem } from "./records.ts";
import { VERSION } from "./version.ts";

/** The API as OpenAPI 3.1, derived from the operation table. */
export function openApiDocument(): object {
  const statuses = [...new Set(Object.values(CODES).map(({ status }) => status))];
  const refusals = Object.fromEntries(statuses.map((status) => [status, { $ref: `#/components/responses/${status}` }]));
  return {
    openapi: "3.1.0",
    info: {
      title: "Review Custody",
      version: VERSION,
      description: "Later versions may add operations, optional inputs, output fields and codes.",
      license: { name: "MIT", identifier: "MIT" },
    },
    security: [{ token: [] }],
    paths: Object.fromEntries(
      Object.entries(operations).map(([name, each]) => [`/api/v1/${name}`, { post: route(name, each, refusals) }]),
    ),
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { Problem: outputSchemaOf(problem) },
      responses: Object.fromEntries(statuses.map((status) => [status, refusal(status)])),
    },
  };
}

function route(name: string, { description, access, readOnly, input, output }: Operation, refusals: object): object {
  return {
    operationId: name,
    description,
    "x-access": access,
    "x-read-only": readOnly,
    requestBody: { required: true, content: { "application/json": { schema: inputSchemaOf(input) } } },
    responses: {
      200: { description: "Success.", content: { "application/json": { schema: outputSchemaOf(output) } } },
      ...refusals,
    },
  };
}

function refusal(status: number): object {
  const codes = Object.entries(CODES).filter(([, meaning]) => meaning.status === status);
  return {
    description: codes.map(([code, { title }]) => `- \`${code}\`: ${title}.`).join("\n"),
    "x-codes": codes.map(([code]) => code),
    content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } },
  };
}
