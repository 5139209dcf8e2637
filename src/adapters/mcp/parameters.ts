import { type OutputUnit, Validator } from "@cfworker/json-schema";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "../../tool.ts";

/** These only say that a fault lies further in, where another unit names it. */
const ENCLOSING = ["properties", "items", "prefixItems", "allOf", "$ref", "false"];

function issueOf({ instanceLocation, error }: OutputUnit): StandardSchemaV1.Issue {
  return { path: instanceLocation.split("/").slice(1).map(decodeURIComponent), message: error };
}

/** A JSON Schema as a Standard Schema. The validator interprets it, so it needs no `eval`. */
export function parametersOf(schema: JsonSchema): StandardSchemaV1 {
  let validator: Validator | undefined;
  function validate(value: unknown): StandardSchemaV1.Result<unknown> {
    // The validator writes to its schema. MCP's default dialect is 2020-12.
    validator ??= new Validator(structuredClone(schema), schema.$schema ? undefined : "2020-12");
    const { valid, errors } = validator.validate(value);
    if (valid) return { value };
    const named = errors.filter(({ keyword }) => !ENCLOSING.includes(keyword));
    return { issues: (named.length > 0 ? named : errors).map(issueOf) };
  }
  return { "~standard": { version: 1, vendor: "json-schema", validate } };
}
