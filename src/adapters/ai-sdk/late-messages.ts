import type { ModelMessage, UIMessage } from "ai";
import type { Conversation } from "../../api.ts";
import { LATE_NOTE, takeLateCalls } from "../late.ts";
import { outputOf } from "./outputs.ts";
import { resultPart } from "./unanswered.ts";

/** Takes the results of calls that were decided later, as messages to append to the history. */
export async function lateMessages(chat: Conversation): Promise<ModelMessage[]> {
  const late = await takeLateCalls(chat);
  if (late.length === 0) return [];
  const calls = late.map(({ id, name, input }) => ({
    type: "tool-call" as const,
    toolCallId: id,
    toolName: name,
    input,
  }));
  const results = await Promise.all(late.map((call) => resultPart(chat, call, call.result)));
  return [
    { role: "assistant", content: [{ type: "text", text: LATE_NOTE }, ...calls] },
    { role: "tool", content: results },
  ];
}

/** `lateMessages` for a history of UI messages. */
export async function lateUIMessages<Message extends UIMessage = UIMessage>(
  chat: Conversation,
): Promise<Message[]> {
  const late = await takeLateCalls(chat);
  if (late.length === 0) return [];
  const parts = late.map(({ id, name, input, result }) => ({
    type: `tool-${name}`,
    toolCallId: id,
    state: "output-available",
    input,
    output: outputOf(result),
  }));
  const opening = [{ type: "step-start" }, { type: "text", text: LATE_NOTE }];
  return [{ id: crypto.randomUUID(), role: "assistant", parts: [...opening, ...parts] } as Message];
}
