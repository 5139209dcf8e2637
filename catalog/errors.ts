import type { $ZodIssue } from "zod/v4/core";

export type GateErrorCode =
  | "INVALID_INPUT"
  | "INVALID_TOOL"
  | "INVALID_LOG"
  | "NEWER_FORMAT"
  | "LOG_DAMAGED"
  | "CHOICE_NOT_OFFERED"
  | "CONVERSATION_EXISTS"
  | "LOCKED"
  | "WRONG_PASSPHRASE"
  | "CLOSED"
  | "STORE_UNAVAILABLE"
  | "STORE_BLOCKED"
  | "STORE_FULL"
  | "STORE_FAILED";

/** A fault in the app's input or in storage. A refused tool call is a result, never an error. */
export class GateError extends Error {
  override readonly name = "GateError";
  readonly code: GateErrorCode;

  constructor(code: GateErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** The text of anything thrown. */
export function messageOf(thrown: unknown): string {
  try {
    const message = (thrown as Error | undefined)?.message;
    if (typeof message === "string") return message;
    return (typeof thrown === "object" && JSON.stringify(thrown)) || String(thrown);
  } catch {
    return "an error without text";
  }
}

/** Words for the first fault that zod/mini found; it carries no messages of its own. */
export function describeIssues(issues: readonly $ZodIssue[]): string {
  const [issue] = issues;
  const field = issue?.path.join(".") || "the value";
  if (issue?.code === "invalid_value") return `${field} must be one of ${issue.values.join(", ")}`;
  if (issue?.code === "invalid_type") return `${field} must be of type ${issue.expected}`;
  if (issue?.code === "unrecognized_keys") return `unknown field ${issue.keys.join(", ")}`;
  return `${field} is not valid`;
}
