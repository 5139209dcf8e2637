import type { CallResult } from "../../catalog/codes.ts";
import type { Json } from "../../catalog/vocabulary.ts";
import type { Conversation } from "../api.ts";

const SUFFIX = /_late\d+$/;

/** Fixed words, so that nothing a tool or the model wrote is put in the assistant's mouth. */
export const LATE_NOTE =
  "What was waiting for the user has been decided. The calls below repeat the earlier ones to report their outcome; nothing runs twice.";

export interface LateCall {
  id: string;
  name: string;
  input: Json;
  /** A call whose arguments are text came from an OpenAI custom tool. */
  form?: "custom";
  result: CallResult;
}

/**
 * The late results as calls to repeat. A provider takes a result only straight after its call, and
 * under any other role a tool's text would pass for the person's or the app's.
 */
export async function takeLateCalls(chat: Conversation): Promise<LateCall[]> {
  if (chat.lateResults().length === 0) return [];
  return (await chat.takeLateResults()).map(({ call, result }) => ({
    // Providers want each id only once.
    id: `${call.id}_late${call.number}`,
    name: call.name,
    input: call.input ?? call.arguments,
    ...(typeof (call.input ?? call.arguments) === "string" && { form: "custom" }),
    result,
  }));
}

export function isLateId(id: string): boolean {
  return id.includes("_late") && SUFFIX.test(id);
}

export function originalId(id: string): string {
  return isLateId(id) ? id.replace(SUFFIX, "") : id;
}
