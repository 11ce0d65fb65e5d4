import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { inputSchemaOf, outputSchemaOf } from "../api/json-schema.ts";
import { isOperationName, mayCall, type Operation, type OperationName, operations } from "../api/operations.ts";

export type Caller = { role: string; admin?: boolean };

/** Actor management is no tool, so that no model can make or read a token. */
export function isToolName(name: string): name is OperationName {
  return isOperationName(name) && operations[name].access !== "admin";
}

let tools: { name: OperationName; tool: Tool }[] | undefined;

export function toolsFor(caller: Caller): Tool[] {
  tools ??= Object.keys(operations)
    .filter(isToolName)
    .map((name) => ({ name, tool: toolOf(name, operations[name]) }));
  return tools.filter(({ name }) => mayCall(caller, operations[name])).map(({ tool }) => tool);
}

function toolOf(name: string, { description, readOnly, input, output }: Operation): Tool {
  return {
    name,
    description,
    inputSchema: inputSchemaOf(input) as Tool["inputSchema"],
    outputSchema: outputSchemaOf(output) as Tool["outputSchema"],
    annotations: { readOnlyHint: readOnly },
  };
}
