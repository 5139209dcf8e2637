import type { ChatTransport, UIMessage } from "ai";
import type { CallResult } from "../../../catalog/codes.ts";
import type { Conversation, RunOptions, Unsubscribe } from "../../api.ts";
import { HIDDEN_ERROR, uiMessageEntries } from "../formats/ai-sdk.ts";
import { type History, readHistory, turnOf } from "../history.ts";
import { type HistoryOptions, ignoreLogFault, observe, runObserved } from "../observe.ts";
import { outputOf } from "./outputs.ts";
import { leftBehind, resultInLog } from "./unanswered.ts";

/** What `useChat` hands to `onFinish`. After a reload, `{ messages }` is enough. */
export interface FinishedStream {
  messages: readonly UIMessage[];
  isAbort?: boolean;
  isError?: boolean;
}

export interface ClientCallOptions extends HistoryOptions, Omit<RunOptions, "turn"> {
  /** The `addToolOutput` of `useChat`. */
  addToolOutput(result: { tool: never; toolCallId: string; output: never }): unknown;
}

function historyOf(chat: Conversation, messages: readonly UIMessage[]): History {
  const history = readHistory(messages, uiMessageEntries);
  // The text of a server tool's error is hidden from the page, but the model has read it.
  for (const { call, result } of history.exchanges)
    if (result?.output === HIDDEN_ERROR && !chat.gate.tools.get(call.name)) result.fromSdk = false;
  return history;
}

/** Settles once the latest step's calls are in the log, where a newer message can find them. */
const admissions = new WeakMap<Conversation, Promise<unknown>>();

function admission(chat: Conversation, results: Promise<unknown>): Promise<unknown> {
  let unsubscribe: Unsubscribe;
  const changed = new Promise((resolve) => {
    unsubscribe = chat.onCall(resolve);
  });
  return Promise.race([changed, results.catch(() => {})]).finally(() => unsubscribe());
}

/**
 * Runs the open calls of the last step that this gate has a tool for, as one turn. It belongs in
 * `onFinish`: `onToolCall` gets one call at a time, and a card there would block the stream.
 */
export async function runClientCalls(
  chat: Conversation,
  { messages, isAbort, isError }: FinishedStream,
  { addToolOutput, signal, unattended, ...options }: ClientCallOptions,
): Promise<void> {
  if (isAbort || isError) return;
  const history = historyOf(chat, messages);
  const parts = (messages.at(-1)?.parts ?? []) as { toolCallId?: string; state?: string }[];
  const ready = new Set(
    parts.flatMap((part) => (part.state === "input-available" ? part.toolCallId : [])),
  );
  const open = leftBehind(chat, history).filter(
    ({ call, index }) => index === messages.length - 1 && ready.has(call.id),
  );
  const calls = open.map(({ call }) => call);
  const turn = open[0] && turnOf(open[0]);
  const running = runObserved(observe(chat, history, options), calls, () =>
    chat.run(calls, { signal, unattended, turn }),
  );
  // Calls that are being resumed after a reload are in the log already.
  if (!chat.calls().some((call) => call.turn === turn && ready.has(call.id)))
    admissions.set(chat, admission(chat, running));
  const results = await running;
  await Promise.all(
    calls.map(({ id, name }, index) => {
      const output = outputOf(results[index] as CallResult);
      return addToolOutput({ tool: name as never, toolCallId: id, output: output as never });
    }),
  );
}

/**
 * Wraps a `useChat` transport. The gate hears of each message as it is sent, and a call that was
 * left waiting goes out with a result that says so.
 */
export function gateTransport<Message extends UIMessage>(
  chat: Conversation,
  transport: ChatTransport<Message>,
  options: HistoryOptions = {},
): ChatTransport<Message> {
  // Version 7 added these two.
  const { resumeStreamIsReplay, close } = Object(transport);
  return {
    ...{ resumeStreamIsReplay, close: close?.bind(transport) },
    reconnectToStream: (request) => transport.reconnectToStream(request),
    async sendMessages(request) {
      const messages = [...request.messages];
      const history = historyOf(chat, messages);
      await admissions.get(chat);
      await observe(chat, history, options).catch(ignoreLogFault);
      for (const exchange of leftBehind(chat, history)) {
        const output = outputOf(await resultInLog(chat, exchange));
        const message = messages[exchange.index] as Message;
        const parts = message.parts.map((part) =>
          "toolCallId" in part &&
          part.toolCallId === exchange.call.id &&
          part.state === "input-available"
            ? { ...part, state: "output-available", output }
            : part,
        );
        messages[exchange.index] = { ...message, parts };
      }
      return transport.sendMessages({ ...request, messages });
    },
  };
}
