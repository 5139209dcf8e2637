import type { ModelMessage, ToolResultPart } from "ai";
import { type CallResult, failure } from "../../../catalog/codes.ts";
import { resultOf, resultSoFar } from "../../../machines/call.ts";
import type { CallEvent } from "../../../machines/events.ts";
import type { Conversation } from "../../api.ts";
import { type Exchange, type History, turnOf } from "../history.ts";
import { modelOutput, outputOf } from "./outputs.ts";

/** The gate's calls that never got a result, after a reload, a stop or a newer message. */
export function leftBehind(chat: Conversation, { exchanges }: History): Exchange[] {
  return exchanges.filter(
    ({ call, result }) => !result && !call.providerExecuted && chat.gate.tools.get(call.name),
  );
}

const finished = new WeakMap<Conversation, Map<string, CallResult>>();

/** What the log says of a call. It runs nothing. */
export async function resultInLog(chat: Conversation, exchange: Exchange): Promise<CallResult> {
  const { id, name } = exchange.call;
  const turn = turnOf(exchange);
  if (chat.gate.vault.isLocked()) return failure(id, "TALOS_DB_KEY_LOCKED");
  const open = chat.calls().findLast((call) => call.id === id && call.turn === turn);
  if (open) return resultSoFar(open);

  const known = finished.get(chat) ?? new Map<string, CallResult>();
  finished.set(chat, known);
  const key = `${turn} ${id}`;
  const remembered = known.get(key);
  if (remembered) return remembered;

  const events = await chat.events();
  const proposals = events.flatMap((event) =>
    event.type === "call.proposed" && event.id === id && event.name === name ? event : [],
  );
  // A history that was trimmed has other turn ids.
  const number = (proposals.findLast((each) => each.turn === turn) ?? proposals.at(-1))?.call;
  const moved = chat.calls().find((call) => call.number === number);
  if (moved) return resultSoFar(moved);
  const last = events.findLast(
    (event) => "call" in event && event.call === number && resultOf(id, event as CallEvent),
  );
  const result = (last && resultOf(id, last as CallEvent)) ?? failure(id, "TALOS_TOOL_CANCELLED");
  known.set(key, result);
  return result;
}

export async function resultPart(
  chat: Conversation,
  call: { id: string; name: string; input: unknown },
  result: CallResult,
): Promise<ToolResultPart> {
  const { id: toolCallId, name: toolName, input } = call;
  const output = await modelOutput(chat, toolName, { toolCallId, input, output: outputOf(result) });
  return { type: "tool-result", toolCallId, toolName, output };
}

/** The messages with a result after each of these calls. */
export async function withResults(
  chat: Conversation,
  messages: ModelMessage[],
  exchanges: readonly Exchange[],
): Promise<ModelMessage[]> {
  const added = new Map<number, ToolResultPart[]>();
  for (const exchange of exchanges) {
    const { call, index } = exchange;
    const result = await resultInLog(chat, exchange);
    const part = await resultPart(chat, { ...call, input: call.arguments }, result);
    added.set(index, [...(added.get(index) ?? []), part]);
  }
  return messages.flatMap((message, index): ModelMessage[] => {
    const content = added.get(index);
    return content ? [message, { role: "tool", content }] : [message];
  });
}
