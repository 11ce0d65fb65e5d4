import { z } from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What a caller may send. An unknown field is refused, and the schema says so. */
export const inputSchemaOf = (input: z.ZodType): JsonSchema => convert(input, false);

/** What the server answers. A later version may add fields, so every object stays open. */
export const outputSchemaOf = (output: z.ZodType): JsonSchema => convert(output, true);

function convert(schema: z.ZodType, open: boolean): JsonSchema {
  const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, {
    io: "input",
    override: ({ jsonSchema }) => {
      if (open && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      // Every integer would state the safe range, which tells a reader nothing and costs a model tokens.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return converted;
}
