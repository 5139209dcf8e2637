import type { CallResult } from "../../catalog/codes.ts";
import type { Conversation, RunOptions } from "../api.ts";
import { expect } from "../input.ts";
import { readOn } from "./bookmarks.ts";
import type { CallEntry, Format } from "./formats/entries.ts";
import { turnOf } from "./history.ts";
import { type ContentPart, mcpContent } from "./mcp/content.ts";
import { type HistoryOptions, observe, runObserved } from "./observe.ts";
import { refusalText } from "./refusal.ts";

export interface ReplyOptions extends HistoryOptions, Omit<RunOptions, "turn"> {
  /** Handed to each tool's `execute`. */
  context?: unknown;
}

interface Reply {
  /** The history that the model was sent. */
  history: readonly unknown[];
  /** What it answered. */
  messages: readonly unknown[];
  format: Format;
  /** The call that the provider cut off, whose arguments may look whole. */
  cutShort?: string | undefined;
  /** The reply's id, where the provider keeps the rest of the history. */
  scope?: string | undefined;
  /** The id of the earlier reply that this one continues. */
  continues?: string | undefined;
}

export interface Answer {
  id: string;
  name: string;
  form?: CallEntry["form"];
  result: CallResult;
}

/** Text that no parser takes, so that the gate refuses the call and logs what there was of it. */
function unfinished(args: unknown): string {
  return `${typeof args === "string" ? args : JSON.stringify(args)} [cut off before its end]`;
}

/** Runs the calls of a model's reply as one turn, and gives one answer for each. */
export async function runReply(
  chat: Conversation,
  { history: before, messages, format, cutShort, scope, continues }: Reply,
  { signal, unattended, context, ...options }: ReplyOptions,
): Promise<Answer[]> {
  expect(Array.isArray(before), "The history must be a list of messages.");
  const { history, setBookmark } = readOn(chat, [before, messages], format);
  const open = history.exchanges.filter(
    ({ call, result, index }) =>
      index >= before.length && !result && !call.providerExecuted && call.form !== "built-in",
  );
  const calls = open.map(({ call }) => ({
    ...call,
    ...(call.id === cutShort && { arguments: unfinished(call.arguments) }),
    context,
  }));
  const results = await runObserved(
    observe(chat, history, { ...options, scope, continues }).then(setBookmark),
    calls,
    () => chat.run(calls, { signal, unattended, turn: scope ?? (open[0] && turnOf(open[0])) }),
  );
  return calls.map(({ id, name, form }, index) => ({
    id,
    name,
    form,
    result: results[index] as CallResult,
  }));
}

/** What the model reads: text or, where `images` allows and an MCP result has one, parts. */
export function contentOf(
  { gate }: Conversation,
  { name, result }: Answer,
  images: boolean,
): string | ContentPart[] {
  if (!result.ok) return refusalText(result);
  const { output } = result;
  if (typeof output === "string") return output;
  return mcpContent(gate.tools.get(name)?.tool, output, images) ?? JSON.stringify(output);
}
