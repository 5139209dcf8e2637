import { LIMITS } from "../catalog/limits.ts";
import type { ToolRecord } from "../catalog/record.ts";
import { digestOf } from "../machines/json.ts";
import { toJson } from "./to-json.ts";
import type { JsonSchema, Tool } from "./tool.ts";

/** Keywords whose own keys are the names of arguments. */
const FIELD_MAPS = ["properties", "shape", "entries"];
const DEFAULTS = ["default", "defaultValue"];

/** Stands in for JSON Schema: the schema object's own data, which zod keeps under `_zod.def`. */
function shapeOf({ parameters }: Tool): unknown {
  try {
    const definition = (value: { _zod?: { def: object } }): object => value._zod?.def ?? value;
    return toJson(parameters, LIMITS.argumentsSize, definition).json;
  } catch {
    return parameters["~standard"].vendor;
  }
}

/** A schema without what can differ between two loads of the same tool. */
function comparable(schema: unknown, skipped: readonly string[], holdsFields = false): unknown {
  if (!schema || typeof schema !== "object") return schema;
  if (Array.isArray(schema)) return schema.map((item) => comparable(item, skipped));
  const entries = Object.entries(schema).filter(([key]) => holdsFields || !skipped.includes(key));
  return Object.fromEntries(
    entries.map(([key, value]) => [
      key,
      key === "required" && Array.isArray(value)
        ? value.toSorted()
        : comparable(value, skipped, !holdsFields && FIELD_MAPS.includes(key)),
    ]),
  );
}

/** The version of a tool that a grant, or a card, belongs to. */
export function fingerprintOf(
  tool: Tool,
  record: ToolRecord,
  jsonSchema: JsonSchema | undefined,
): string {
  const own = tool.source === undefined;
  // The app's own defaults may be computed anew at each load, such as today's date.
  const parameters = comparable(jsonSchema ?? shapeOf(tool), own ? DEFAULTS : []);
  return [record, parameters, own ? null : [tool.source, tool.description]].map(digestOf).join(".");
}
