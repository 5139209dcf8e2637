import {
  callEntry,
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

function modelPartEntries(part: Part, role: unknown): Entry[] {
  const { type, toolCallId } = part;
  if (type === "tool-call") {
    const input = parsedInput(part.input);
    return [callEntry(toolCallId, part.toolName, input, part.providerExecuted === true)];
  }
  if (type !== "tool-result") return [];
  const output = fieldsOf(part.output, "a tool result's output");
  const value = output.type === "content" ? plainOutput(output.value) : output.value;
  const failed = /^(?:error-|execution-denied)/.test(String(output.type));
  return [resultEntry(toolCallId, value ?? output.reason ?? null, failed, role === "assistant")];
}

/** The AI SDK's `ModelMessage`. */
export function modelMessageEntries({ role, content }: Fields): Entry[] {
  const parts = partsOf(content);
  return role === "user"
    ? [userEntry(parts)]
    : parts.flatMap((part) => modelPartEntries(part, role));
}

/** The AI SDK's `UIMessage`, where one message holds many steps and a part holds its result. */
export function uiMessageEntries({ role, parts }: Fields): Entry[] {
  // Data parts are the app's own, and reach the model only if the app converts them.
  const shown = partsOf(parts).filter(({ type }) => !type.startsWith("data-"));
  if (role === "user") return [userEntry(shown)];
  const entries: Entry[] = [];
  const results: Entry[] = [];
  for (const part of shown) {
    const { type, state, toolCallId } = part;
    if (type === "step-start") entries.push(...results.splice(0));
    if (state === "input-streaming" || !(type === "dynamic-tool" || type.startsWith("tool-")))
      continue;
    const hosted = part.providerExecuted === true;
    const name = type === "dynamic-tool" ? part.toolName : type.slice("tool-".length);
    entries.push(callEntry(toolCallId, name, parsedInput(part.input) ?? part.rawInput, hosted));
    if (String(state).startsWith("output-")) {
      const output = part.output ?? part.errorText ?? null;
      results.push(resultEntry(toolCallId, output, state !== "output-available", hosted));
    }
  }
  return [...entries, ...results];
}
