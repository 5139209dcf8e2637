import {
  callEntry,
  type Entry,
  type Fields,
  parsedInput,
  partsOf,
  plainOutput,
  resultEntry,
  userEntry,
} from "./entries.ts";

/** Built-in tools that the app runs, unless the call names one of OpenAI's own containers. */
const RUN_BY_APP = ["computer_call", "local_shell_call", "shell_call", "apply_patch_call"];

function hosted(item: Fields, name: unknown, args: unknown, output: unknown): Entry[] {
  const failed = Boolean(item.error) || item.status === "failed";
  return [
    callEntry(item.id, name, args, true),
    resultEntry(item.id, item.error ?? output ?? null, failed, true),
  ];
}

function builtInCall(item: Fields, type: string): Entry[] {
  const name = type.slice(0, -"_call".length);
  const { action, actions, operation, queries, code } = item;
  const args = action ?? operation ?? item.arguments ?? { actions, queries, code };
  const remote = (item.environment as Fields | undefined)?.type === "container_reference";
  if (RUN_BY_APP.includes(type) || item.execution === "client")
    return [{ ...callEntry(item.call_id, name, args, remote), form: "built-in" }];
  return hosted(item, name, args, item.results ?? item.outputs);
}

/** An input or output item of the OpenAI Responses API. */
export function responsesEntries(item: Fields): Entry[] {
  const type = String(item.type ?? (item.role ? "message" : "item_reference"));
  switch (type) {
    case "message":
      return item.role === "user" ? [userEntry(partsOf(item.content))] : [];
    case "compaction":
    case "item_reference":
      return [{ kind: "hidden" }];
    case "function_call":
      return [callEntry(item.call_id, item.name, item.arguments)];
    case "custom_tool_call":
      return [{ ...callEntry(item.call_id, item.name, parsedInput(item.input)), form: "custom" }];
    case "mcp_call":
      return hosted(item, `${item.server_label}__${item.name}`, item.arguments, item.output);
  }
  if (type.endsWith("_call_output"))
    return [
      resultEntry(item.call_id ?? item.id, plainOutput(item.output), item.status === "failed"),
    ];
  return type.endsWith("_call") ? builtInCall(item, type) : [];
}
