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

function blockEntries(block: Part): Entry[] {
  const { type, content } = block;
  if (type.endsWith("tool_use")) {
    const name = type === "mcp_tool_use" ? `${block.server_name}__${block.name}` : block.name;
    return [callEntry(block.id, name, parsedInput(block.input), type !== "tool_use")];
  }
  if (!type.endsWith("tool_result")) return [];
  const failed = block.is_error === true || String((content as Fields)?.type).endsWith("_error");
  return [resultEntry(block.tool_use_id, plainOutput(content), failed, type !== "tool_result")];
}

/** Anthropic Messages. Tool results arrive under the user's role, and are not the person's. */
export function anthropicEntries({ role, content }: Fields): Entry[] {
  const blocks = partsOf(content);
  const entries = blocks.flatMap(blockEntries);
  const own = role === "user" ? blocks.filter(({ type }) => !type.endsWith("tool_result")) : [];
  return own.length > 0 ? [...entries, userEntry(own)] : entries;
}
