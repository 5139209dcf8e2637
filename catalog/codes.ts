import type { Json } from "./vocabulary.ts";

const NO_DETOUR = "Do not retry it, and do not try to reach the same end another way.";

/** Every result code, with the fixed message that tells the model whether the tool ran. */
export const MESSAGES = {
  TALOS_DB_KEY_LOCKED: "The tool did not run: the app is locked. Ask the user to unlock it.",
  TALOS_DB_WRITE_FAILED:
    "The tool did not run: the app could not record the call. Tell the user that its storage is full or unavailable.",
  TALOS_TOOL_UNKNOWN: "The tool did not run: no tool has that name. Use only the tools offered.",
  TALOS_TOOL_DISABLED: `The tool did not run: the user has switched it off. ${NO_DETOUR}`,
  TALOS_TOOL_ARGUMENTS_INVALID:
    "The tool did not run: its arguments are not valid. Correct them and call it again.",
  TALOS_TOOL_DENIED_BY_POLICY: `The tool did not run: the user's settings never allow it. ${NO_DETOUR}`,
  TALOS_TOOL_DECLINED: `The tool did not run: the user declined this call. ${NO_DETOUR}`,
  TALOS_TOOL_PREMISE_ABSENT:
    "The tool did not run: what it acts on is not there. Nothing changed. Tell the user.",
  TALOS_TOOL_PREMISE_UNKNOWN:
    "The tool did not run: the app could not check what it acts on. Nothing changed. Tell the user.",
  TALOS_TOOL_CONSENT_BUSY:
    "The tool did not run: another request is waiting for the user's answer. Call it again after that.",
  TALOS_TOOL_AWAITING_AUTHORIZATION:
    "The tool has not run: the user has not answered yet. This is not a refusal. Say that the request is pending, and do not call it again.",
  TALOS_TOOL_NO_ONE_TO_ASK: `The tool did not run: it needs the user's approval, and no one can answer now. ${NO_DETOUR}`,
  TALOS_TOOL_CANCELLED:
    "The tool did not run: the call was cancelled before it started. Do not retry unless the user asks.",
  TALOS_TOOL_FAILED: "The tool ran and failed. Nothing changed. Do not claim that it worked.",
  TALOS_TOOL_POSTCONDITION_FAILED:
    "The tool ran, but a check shows that the change did not happen. Tell the user that it did not work.",
  TALOS_TOOL_EFFECT_UNKNOWN:
    "The tool ran, but the app cannot tell whether the change happened. Do not claim that it did, and do not retry: ask the user to check.",
  TALOS_TOOL_RESULT_WITHHELD: `The tool did run, but its result is withheld from you. Tell the user. ${NO_DETOUR}`,
} as const;

export type ResultCode = keyof typeof MESSAGES;

export const RESULT_CODES = Object.keys(MESSAGES) as [ResultCode, ...ResultCode[]];

/** What the model is told about one call. */
export type CallResult<Output = Json> =
  | { callId: string; ok: true; output: Output }
  | { callId: string; ok: false; code: ResultCode; message: string };

/** `detail` follows the fixed message: the field at fault, or the tool's own error text. */
export function failure(callId: string, code: ResultCode, detail?: string): CallResult {
  const message = detail ? `${MESSAGES[code]} Details: ${detail}` : MESSAGES[code];
  return { callId, ok: false, code, message };
}
