import {
  callEntry,
  type Entry,
  type Fields,
  type Part,
  parsedInput,
  partsOf,
  plainOutput,
  resultEntry,
  userEntry,
} from "./entries.ts";

function toolUseEntry(block: Part): Entry {
  const { type } = block;
  const name = type === "mcp_tool_use" ? `${block.server_name}__${block.name}` : block.name;
  return callEntry(block.id, name, parsedInput(block.input), type !== "tool_use");
}

function outcomeEntry({ type, tool_use_id: id, content, is_error: isError }: Part): Entry {
  const hosted = type !== "tool_result";
  const failed = isError === true || (hosted && String(Object(content).type).endsWith("_error"));
  return resultEntry(id, plainOutput(content), failed, hosted);
}

/** Anthropic Messages. Tool results arrive under the user's role, and are not the person's. */
export function anthropicEntries({ role, content }: Fields): Entry[] {
  const entries: Entry[] = [];
  const own: Part[] = [];
  for (const block of partsOf(content)) {
    if (block.type.endsWith("tool_result")) entries.push(outcomeEntry(block));
    else if (block.type === "compaction") entries.push({ kind: "hidden" });
    else if (role === "user") own.push(block);
    else if (block.type.endsWith("tool_use")) entries.push(toolUseEntry(block));
  }
  if (own.length > 0) entries.push(userEntry(own));
  return entries;
}
