import { expect } from "../../input.ts";
import {
  type CallEntry,
  callEntry,
  citedSearch,
  type Entry,
  type Fields,
  fieldsOf,
  parsedInput,
  partsOf,
  plainOutput,
  resultEntry,
  userEntry,
} from "./entries.ts";

function toolCall(value: unknown): CallEntry {
  const call = fieldsOf(value, "a tool call");
  if (call.type === "custom") {
    const { name, input } = fieldsOf(call.custom, "a tool call's custom field");
    return { ...callEntry(call.id, name, parsedInput(input)), form: "custom" };
  }
  const { name, arguments: args } = fieldsOf(call.function, "a tool call's function");
  return callEntry(call.id, name, args);
}

/** OpenAI Chat Completions. A call in the older `function_call` form has its name as its id. */
export function chatCompletionsEntries(message: Fields): Entry[] {
  const { role, content } = message;
  if (role === "user") return [userEntry(partsOf(content))];
  if (role === "tool") return [resultEntry(message.tool_call_id, plainOutput(content), false)];
  if (role === "function") return [resultEntry(message.name, plainOutput(content), false)];
  if (role !== "assistant") return [];
  if (message.function_call) {
    const { name, arguments: args } = fieldsOf(message.function_call, "its function_call");
    return [callEntry(name, name, args)];
  }
  const calls = message.tool_calls ?? [];
  expect(Array.isArray(calls), "its tool_calls is not a list.");
  const { annotations } = message;
  const cites = Array.isArray(annotations) && annotations.some((each) => each?.url_citation);
  return cites ? [...citedSearch(), ...calls.map(toolCall)] : calls.map(toolCall);
}
