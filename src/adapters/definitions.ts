import { GateError } from "../../catalog/errors.ts";
import type { Gate, RegisteredTool } from "../api.ts";
import type { JsonSchema } from "../tool.ts";

function notOffered(name: string, cause: string): GateError {
  return new GateError("INVALID_TOOL", `"${name}" cannot be offered to the model: ${cause}`);
}

export function schemaOf({ name, jsonSchema }: RegisteredTool): JsonSchema {
  // MCP lets an object's schema leave out `properties`, which OpenAI requires.
  if (jsonSchema?.type === "object" && !jsonSchema.properties)
    return { ...jsonSchema, properties: {} };
  if (jsonSchema) return jsonSchema;
  throw notOffered(name, "its schema's library gives no JSON Schema. Set the tool's jsonSchema.");
}

interface Definition {
  name: string;
  description?: string;
  schema: JsonSchema;
}

/** The tools that are not off, checked against what OpenAI and Anthropic accept. */
export function definitionsOf(gate: Gate, types: readonly string[]): Definition[] {
  return gate.tools.offered().map((tool) => {
    const { name } = tool;
    const { description } = tool.tool;
    const schema = schemaOf(tool);
    if (!/^[\w-]{1,64}$/.test(name))
      throw notOffered(name, "a name may have only letters, digits, _ and -, and at most 64.");
    if (!types.includes(schema.type as string))
      throw notOffered(name, `its parameters must be of type ${types.join(" or ")}.`);
    return { name, ...(description !== undefined && { description }), schema };
  });
}
