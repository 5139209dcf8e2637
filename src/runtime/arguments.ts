import type { StandardSchemaV1 } from "@standard-schema/spec";
import { messageOf } from "../../catalog/errors.ts";
import { LIMITS } from "../../catalog/limits.ts";
import type { Json } from "../../catalog/vocabulary.ts";
import type { Call } from "../../machines/call.ts";
import { canonicalJson } from "../../machines/json.ts";
import { toJson } from "../to-json.ts";
import type { Tool } from "../tool.ts";
import { withDeadline } from "./deadline.ts";

const MOST_ISSUES = 5;
const LONGEST_DETAIL = 1_000;

export interface Arguments {
  json: Json;
  invalid?: string;
  /** The validated value, where JSON cannot carry it. */
  rich?: { value: unknown };
}

/** Copies what the model sent, so that nothing can change it afterwards. */
export function parseArguments(sent: unknown): Arguments {
  const isText = typeof sent === "string";
  try {
    if (isText && sent.length > LIMITS.argumentsSize)
      throw new RangeError(`over the limit of ${LIMITS.argumentsSize} characters`);
    const value = isText ? JSON.parse(sent.trim() || "{}") : sent;
    return { json: toJson(value ?? {}, LIMITS.argumentsSize).json };
  } catch (error) {
    if (isText && error instanceof SyntaxError)
      return { json: sent, invalid: `they are not valid JSON: ${error.message}` };
    return {
      json: null,
      invalid: `they are ${error instanceof RangeError ? error.message : "not readable"}.`,
    };
  }
}

function describe(issues: readonly StandardSchemaV1.Issue[]): string {
  const lines = issues.slice(0, MOST_ISSUES).map(({ path = [], message }) => {
    const field = Array.from(path, (part) =>
      String(typeof part === "object" ? part.key : part),
    ).join(".");
    return field ? `${field}: ${message}` : message;
  });
  return lines.join("; ").slice(0, LONGEST_DETAIL);
}

export async function validate(tool: Tool, input: Json, timeoutMs: number): Promise<Arguments> {
  try {
    const result = await withDeadline(
      () => tool.parameters["~standard"].validate(structuredClone(input)),
      timeoutMs,
    );
    if (result.issues) return { json: input, invalid: describe(result.issues) };
    const { json, lossy } = toJson(result.value, LIMITS.argumentsSize);
    return { json, ...(lossy && { rich: { value: result.value } }) };
  } catch (error) {
    return {
      json: input,
      invalid: `they could not be checked: ${messageOf(error).slice(0, LONGEST_DETAIL)}`,
    };
  }
}

/** Validates a stored call again. The tool may only ever get what the card showed. */
export async function revalidate(
  tool: Tool,
  call: Call,
  timeoutMs: number,
  kept?: Arguments["rich"],
): Promise<Arguments> {
  const json = call.arguments;
  const again = await validate(tool, call.input === undefined ? json : call.input, timeoutMs);
  if (again.invalid !== undefined) return { json, invalid: again.invalid };
  if (kept || !again.rich) return { json, rich: kept };
  if (canonicalJson(again.json) === canonicalJson(json)) return { json, rich: again.rich };
  return { json, invalid: "they no longer validate to what the card showed." };
}

/** The value for the app's code, which is free to change it. */
export function argumentsValue({ json, rich }: Arguments): unknown {
  return rich ? rich.value : structuredClone(json);
}
