import type { ModelMessage, ToolResultPart, ToolSet } from "ai";

export type SdkTool = ToolSet[string];

export type ModelOutput = ToolResultPart["output"];

/** The part of `execute`'s options that versions 6 and 7 share. The rest is passed on as it is. */
export interface ExecuteOptions {
  toolCallId: string;
  messages: ModelMessage[];
  abortSignal?: AbortSignal;
}

/** Travels with a call as its `context`. */
export interface CallContext {
  tool: SdkTool;
  options: ExecuteOptions;
  /** Told of each value that a streaming tool yields. */
  onValue?(value: unknown): void;
  /** What the tool returned, before the gate made JSON of it. */
  returned?: { value: unknown };
}
