import type { Tool, ToolUseBlockParam } from "@anthropic-ai/sdk/resources/messages";
import type { Conversation, Gate } from "../../api.ts";
import { expect } from "../../input.ts";
import { definitionsOf } from "../definitions.ts";
import { anthropicEntries } from "../formats/anthropic.ts";
import { LATE_NOTE, takeLateCalls } from "../late.ts";
import type { ContentPart, ImageType } from "../mcp/content.ts";
import { type Answer, contentOf, type ReplyOptions, runReply } from "../reply.ts";

/** These shapes fit both `messages` and `beta.messages`, whose own types do not fit each other. */
interface AnyMessage {
  role: string;
  content: string | readonly { type: string }[];
  stop_reason?: string | null;
}

type TextBlock = { type: "text"; text: string };

type Block =
  TextBlock | { type: "image"; source: { type: "base64"; media_type: ImageType; data: string } };

interface Results {
  role: "user";
  content: {
    type: "tool_result";
    tool_use_id: string;
    content: string | Block[];
    is_error?: true;
  }[];
}

interface RepeatedCalls {
  role: "assistant";
  content: (TextBlock | Pick<ToolUseBlockParam, "type" | "id" | "name" | "input">)[];
}

const CUT_SHORT = ["max_tokens", "model_context_window_exceeded", "refusal"];

/** The `tools` of a Messages request. */
export function anthropicTools(gate: Gate): Pick<Tool, "name" | "description" | "input_schema">[] {
  return definitionsOf(gate, ["object"]).map(({ schema, ...named }) => ({
    ...named,
    input_schema: schema as Tool.InputSchema,
  }));
}

function blockOf(part: ContentPart): Block {
  if (part.type === "text") return part;
  return { type: "image", source: { type: "base64", media_type: part.mediaType, data: part.data } };
}

function resultsOf(chat: Conversation, answers: readonly Answer[]): Results[] {
  const content = answers.map((answer): Results["content"][number] => {
    const parts = contentOf(chat, answer, true);
    const { result } = answer;
    // A pending call has not failed, and a model that reads an error tends to try again.
    const failed = !result.ok && result.code !== "TALOS_TOOL_AWAITING_AUTHORIZATION";
    return {
      type: "tool_result",
      tool_use_id: answer.id,
      content: typeof parts === "string" ? parts : parts.map(blockOf),
      ...(failed && { is_error: true }),
    };
  });
  return content.length > 0 ? [{ role: "user", content }] : [];
}

/**
 * Runs the `tool_use` blocks of a reply to `messages`. Returns the one user message of results to
 * append after the reply, or none if it made no call.
 */
export async function runToolUses(
  chat: Conversation,
  messages: readonly AnyMessage[],
  reply: AnyMessage,
  options: ReplyOptions = {},
): Promise<Results[]> {
  expect(reply?.role === "assistant", "The reply must be an assistant message.");
  // The SDK parses a stream's unfinished input into an object that looks whole.
  const cutShort = CUT_SHORT.includes(reply.stop_reason as string)
    ? Object(reply.content.at(-1)).id
    : undefined;
  const answers = await runReply(
    chat,
    { history: messages, messages: [reply], format: anthropicEntries, cutShort },
    options,
  );
  return resultsOf(chat, answers);
}

/** Takes the results of calls that were decided later, as messages to append. */
export async function lateAnthropicMessages(
  chat: Conversation,
): Promise<(RepeatedCalls | Results)[]> {
  const late = await takeLateCalls(chat);
  if (late.length === 0) return [];
  const calls = late.map(({ id, name, input }) => ({ type: "tool_use" as const, id, name, input }));
  return [
    { role: "assistant", content: [{ type: "text", text: LATE_NOTE }, ...calls] },
    ...resultsOf(chat, late),
  ];
}
