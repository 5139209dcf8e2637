import type { StandardSchemaV1 } from "@standard-schema/spec";
import { GateError } from "../catalog/errors.ts";
import { LIMITS } from "../catalog/limits.ts";
import { CAUTIOUS_RECORD, parseRecord, type ToolRecord } from "../catalog/record.ts";
import { TALOS_RECORDS } from "../catalog/talos-records.ts";
import type { Mark, Postcondition, Premise } from "../catalog/vocabulary.ts";
import type { Conversation } from "./api.ts";

type MaybePromise<Value> = Value | PromiseLike<Value>;

export type JsonSchema = Record<string, unknown>;

export interface CheckContext {
  callId: string;
  /** Aborts when the check has taken too long. */
  signal: AbortSignal;
}

export interface ToolContext {
  callId: string;
  /** Aborts with the turn, on a timeout, and when the gate closes. */
  signal: AbortSignal;
  /** For nested calls and sub-agents. */
  conversation: Conversation;
  /** The `context` that came with the call. Undefined after a reload or a "Decide later". */
  context: unknown;
  /** Adds marks to this result, beyond its record's. */
  addMarks(...marks: Mark[]): void;
  /** Says that this result is the person's own. Counts only if the record has `mayDeclareOwn`. */
  declareOwn(): void;
}

export interface Tool<Args = unknown, Output = unknown, Found = Premise, Checked = Postcondition> {
  name: string;
  description?: string;
  /** Any Standard Schema, such as a zod object. */
  parameters: StandardSchemaV1<unknown, Args>;
  /** The parameters as JSON Schema, where the schema's library cannot give that itself. */
  jsonSchema?: JsonSchema;
  /** Without it, a tool given to `createGate` takes the catalog's record, else the cautious one. */
  security?: ToolRecord;
  /**
   * Where a tool that the app did not write comes from, such as an MCP server. Such a tool never
   * takes a catalog record by name, and its grant lapses when this or its description changes.
   */
  source?: string;
  /** After this long the call is abandoned. There is no limit unless the tool or gate sets one. */
  timeoutMs?: number;
  /** One plain sentence for the card: what this call will do. */
  summary?(args: Args): string;
  /** Is what the tool acts on there? A throw counts as `"unknown"`. */
  premise?(args: Args, context: CheckContext): MaybePromise<Found>;
  execute(args: Args, context: ToolContext): MaybePromise<Output>;
  /** Did the change happen? `output` is undefined after a throw or a crash. */
  postcondition?(
    args: Args,
    output: Output | undefined,
    context: CheckContext,
  ): MaybePromise<Checked>;
}

/** Throw it from `execute` to say that the tool failed and certainly changed nothing. */
export class NothingChangedError extends Error {
  override readonly name = "NothingChangedError";
}

/** Checks a tool and returns the record that the gate will use for it. */
export function recordOf(tool: Tool, mayUseCatalog: boolean): ToolRecord {
  const name: unknown = tool?.name;
  if (typeof name !== "string" || !name || name.length > LIMITS.nameSize) {
    throw new GateError(
      "INVALID_TOOL",
      `A tool's name must be text of 1 to ${LIMITS.nameSize} characters.`,
    );
  }
  if (typeof tool.parameters?.["~standard"]?.validate !== "function") {
    throw new GateError(
      "INVALID_TOOL",
      `The parameters of "${name}" must be a Standard Schema, such as z.object({}).`,
    );
  }
  if (typeof tool.execute !== "function")
    throw new GateError("INVALID_TOOL", `"${name}" has no execute function.`);
  if (tool.security !== undefined) return parseRecord(name, tool.security);
  return (mayUseCatalog && tool.source === undefined && TALOS_RECORDS.get(name)) || CAUTIOUS_RECORD;
}

/** Declares a tool. `premise`, `execute` and `postcondition` get the type of `parameters`. */
export function defineTool<
  Args,
  Output,
  // Without `const`, TypeScript widens `async () => "present"` to a promise of any string.
  const Found extends Premise = Premise,
  const Checked extends Postcondition = Postcondition,
>(tool: Tool<Args, Output, Found, Checked>): Tool<Args, Output> {
  recordOf(tool, true);
  return tool;
}
