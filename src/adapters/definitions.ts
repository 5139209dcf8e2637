import { GateError } from "../../catalog/errors.ts";
import type { RegisteredTool } from "../api.ts";
import type { JsonSchema } from "../tool.ts";

export function schemaOf({ name, jsonSchema }: RegisteredTool): JsonSchema {
  if (jsonSchema) return jsonSchema;
  throw new GateError(
    "INVALID_TOOL",
    `"${name}" cannot be offered to a model: its schema's library gives no JSON Schema. Set the tool's jsonSchema.`,
  );
}
