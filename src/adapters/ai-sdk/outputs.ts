import type { CallResult } from "../../../catalog/codes.ts";
import type { Json } from "../../../catalog/vocabulary.ts";
import type { Conversation } from "../../api.ts";
import { mcpContent } from "../mcp/content.ts";
import { isRefusal, type Refusal, refusalText } from "../refusal.ts";
import { bindingOf } from "./register.ts";
import type { ModelOutput, SdkTool } from "./types.ts";

/** A refusal is an output, not a throw: the SDK may hide a thrown error's text from a UI's history. */
export function outputOf(result: CallResult): Json | Refusal {
  return result.ok ? result.output : { ok: false, code: result.code, message: result.message };
}

/** What the model gets. The tool's own `toModelOutput` sees only outputs of its own. */
export async function modelOutput(
  chat: Conversation,
  name: string,
  call: { toolCallId: string; input: unknown; output: unknown },
  tool: SdkTool | undefined = bindingOf(chat, name)?.sdkTool,
): Promise<ModelOutput> {
  const { output } = call;
  if (isRefusal(output)) return { type: "error-text", value: refusalText(output) };
  if (tool?.toModelOutput) return tool.toModelOutput(call as never);
  if (typeof output === "string") return { type: "text", value: output };
  const parts = mcpContent(chat.gate.tools.get(name)?.tool, output, true);
  if (parts === undefined) return { type: "json", value: (output ?? null) as Json };
  if (typeof parts === "string") return { type: "text", value: parts };
  return {
    type: "content",
    value: parts.map((part) => (part.type === "text" ? part : { ...part, type: "image-data" })),
  };
}
