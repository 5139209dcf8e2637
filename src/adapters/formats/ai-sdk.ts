import { isRefusal } from "../refusal.ts";
import {
  callEntry,
  citedSearch,
  type Entry,
  type Fields,
  fieldsOf,
  type Part,
  parsedInput,
  partsOf,
  plainOutput,
  resultEntry,
  userEntry,
} from "./entries.ts";

/** What a UI's history has in place of an error's text, where the server redacts errors. */
export const HIDDEN_ERROR = "An error occurred.";

/** The SDK's words for a call that it could not parse. */
const SDK_ERROR =
  /^(?:AI_\w+: )?(?:Model tried to call unavailable tool|Invalid input for tool|Error repairing tool call)/;

function sdkResult(id: unknown, output: unknown, state: unknown, hosted: boolean): Entry {
  const denied = state === "execution-denied" || state === "output-denied";
  const failed =
    denied || state === "error-text" || state === "error-json" || state === "output-error";
  const fromSdk =
    denied ||
    (failed && typeof output === "string" && (output === HIDDEN_ERROR || SDK_ERROR.test(output)));
  return resultEntry(id, output ?? null, failed || isRefusal(output), hosted, fromSdk);
}

function modelPartEntry(part: Part, role: unknown): Entry | undefined {
  const { type, toolCallId } = part;
  if (type === "tool-call") {
    const input = parsedInput(part.input);
    return callEntry(toolCallId, part.toolName, input, part.providerExecuted === true);
  }
  if (type !== "tool-result") return undefined;
  const output = fieldsOf(part.output, "a tool result's output");
  const value = output.type === "content" ? plainOutput(output.value) : output.value;
  return sdkResult(toolCallId, value ?? output.reason, output.type, role === "assistant");
}

/** The AI SDK's `ModelMessage`. */
export function modelMessageEntries({ role, content }: Fields): Entry[] {
  const parts = partsOf(content);
  return role === "user"
    ? [userEntry(parts)]
    : parts.map((part) => modelPartEntry(part, role)).filter((entry) => entry !== undefined);
}

/** The AI SDK's `UIMessage`, where one message holds many steps and a part holds its result. */
export function uiMessageEntries({ role, parts }: Fields): Entry[] {
  // Data parts are the app's own, and reach the model only if the app converts them.
  const shown = partsOf(parts).filter(({ type }) => !type.startsWith("data-"));
  if (role === "user") return [userEntry(shown)];
  const onlyCites =
    shown.some(({ type }) => type === "source-url") && !shown.some((part) => part.providerExecuted);
  const entries: Entry[] = onlyCites ? citedSearch() : [];
  const results: Entry[] = [];
  for (const part of shown) {
    const { type, state, toolCallId } = part;
    if (type === "step-start") entries.push(...results.splice(0));
    if (state === "input-streaming" || !(type === "dynamic-tool" || type.startsWith("tool-")))
      continue;
    const hosted = part.providerExecuted === true;
    const name = type === "dynamic-tool" ? part.toolName : type.slice("tool-".length);
    entries.push(callEntry(toolCallId, name, parsedInput(part.input) ?? part.rawInput, hosted));
    if (String(state).startsWith("output-") && !part.preliminary)
      results.push(sdkResult(toolCallId, part.output ?? part.errorText, state, hosted));
  }
  return [...entries, ...results];
}
