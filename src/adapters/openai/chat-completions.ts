import type {
  ChatCompletion,
  ChatCompletionAssistantMessageParam,
  ChatCompletionMessageParam,
  ChatCompletionMessageToolCall,
  ChatCompletionTool,
  ChatCompletionToolMessageParam,
} from "openai/resources/chat/completions";
import type { Conversation, Gate } from "../../api.ts";
import { expect } from "../../input.ts";
import { definitionsOf } from "../definitions.ts";
import { chatCompletionsEntries } from "../formats/chat-completions.ts";
import { LATE_NOTE, type LateCall, takeLateCalls } from "../late.ts";
import { type Answer, contentOf, type ReplyOptions, runReply } from "../reply.ts";

const CUT_SHORT = ["length", "content_filter"];

/** The `tools` of a Chat Completions request. A tool that takes a string is a custom tool. */
export function chatTools(gate: Gate): ChatCompletionTool[] {
  return definitionsOf(gate, ["object", "string"]).map(({ schema, ...named }) =>
    schema.type === "string"
      ? { type: "custom", custom: named }
      : { type: "function", function: { ...named, parameters: schema } },
  );
}

function toolMessage(chat: Conversation, answer: Answer): ChatCompletionToolMessageParam {
  return {
    role: "tool",
    tool_call_id: answer.id,
    content: contentOf(chat, answer, false) as string,
  };
}

/**
 * Runs the calls of a reply to `messages`, and returns one tool message for each, to append after
 * the reply. Given the whole choice, it also refuses a call that the token limit cut off.
 */
export async function runChatCalls(
  chat: Conversation,
  messages: readonly ChatCompletionMessageParam[],
  reply: ChatCompletion.Choice | ChatCompletionAssistantMessageParam,
  options: ReplyOptions = {},
): Promise<ChatCompletionToolMessageParam[]> {
  const { message = reply, finish_reason: finish } = Object(reply);
  expect(message?.role === "assistant", "The reply must be a choice or an assistant message.");
  const cutShort = CUT_SHORT.includes(finish) ? message.tool_calls?.at(-1)?.id : undefined;
  const answers = await runReply(
    chat,
    { history: messages, messages: [message], format: chatCompletionsEntries, cutShort },
    options,
  );
  return answers.map((answer) => toolMessage(chat, answer));
}

function repeatedCall({ id, name, input, form }: LateCall): ChatCompletionMessageToolCall {
  return form
    ? { id, type: "custom", custom: { name, input: input as string } }
    : { id, type: "function", function: { name, arguments: JSON.stringify(input) } };
}

/** Takes the results of calls that were decided later, as messages to append. */
export async function lateChatMessages(chat: Conversation): Promise<ChatCompletionMessageParam[]> {
  const late = await takeLateCalls(chat);
  if (late.length === 0) return [];
  return [
    { role: "assistant", content: LATE_NOTE, tool_calls: late.map(repeatedCall) },
    ...late.map((call) => toolMessage(chat, call)),
  ];
}
