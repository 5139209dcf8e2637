import { type CallResult, failure } from "../../catalog/codes.ts";
import { GateError } from "../../catalog/errors.ts";
import { LIMITS } from "../../catalog/limits.ts";
import { CAUTIOUS_RECORD, parseRecord, type ToolRecord } from "../../catalog/record.ts";
import { marksOf } from "../../catalog/taint.ts";
import { MARKS, type Mark } from "../../catalog/vocabulary.ts";
import { digestOf } from "../../machines/json.ts";
import type { Conversation, ToolCall } from "../api.ts";
import type { ResultEntry } from "./formats/entries.ts";
import {
  type Exchange,
  type History,
  isMessageId,
  messageId,
  type Said,
  turnOf,
} from "./history.ts";
import { originalId } from "./late.ts";
import { isBareRefusal } from "./refusal.ts";

export interface HistoryOptions {
  /** The records of tools that run outside this gate. Without one, a result brings both marks. */
  records?: Readonly<Record<string, ToolRecord | undefined>>;
  /**
   * Pass false if user-role messages hold text that the person did not write, such as retrieved
   * pages or a summary, and call `userMessage` and `addMarks` yourself.
   */
  userMessages?: boolean;
}

interface ObserveOptions extends HistoryOptions {
  /** Tells one request's messages from another's, where the history holds only the latest. */
  scope?: string;
  /** The id of earlier history that the provider keeps. A log without a message never saw it. */
  continues?: string;
}

/** What this process has already told a conversation, so that it does not say it again. */
interface Told {
  /** The digests of the messages. */
  messages: Set<string>;
  outside: Set<string>;
  /** The tools that the log shows this gate once had. */
  former: Set<string>;
  /** Two readers of one history take turns, so that the second finds it recorded. */
  latest: Promise<unknown>;
}

const told = new WeakMap<Conversation, Told>();

function toldTo(chat: Conversation): Told {
  let known = told.get(chat);
  if (!known) {
    known = {
      messages: new Set(),
      outside: new Set(),
      former: new Set(),
      latest: Promise.resolve(),
    };
    told.set(chat, known);
  }
  return known;
}

export function hasMarks(chat: Conversation, marks: readonly Mark[]): boolean {
  return marks.every((mark) => chat.seen()[mark].length > 0);
}

export function declaredRecord(
  records: HistoryOptions["records"],
  name: string,
): ToolRecord | undefined {
  return records && Object.hasOwn(records, name) ? records[name] : undefined;
}

/** The marks of a tool that runs outside the gate. */
export function outsideMarks(name: string, declared: ToolRecord | undefined): Mark[] {
  return marksOf(declared ? parseRecord(name, declared) : CAUTIOUS_RECORD);
}

/** The person's messages that come after the last one in the log. */
function unrecorded(chat: Conversation, said: readonly Said[], scope: string | undefined): Said[] {
  const last = chat.lastMessage();
  if (!last) return [...said];
  const newest = said.at(-1);
  const ours = isMessageId(last.id);
  const known = said.findLastIndex((message) =>
    ours && message === newest
      ? messageId(message, scope) === last.id
      : digestOf(message.text) === last.digest,
  );
  return said.slice(known === -1 ? -1 : known + 1);
}

/**
 * A tool may start a run of its own, whose prompt the assistant wrote. What the person writes while
 * a tool runs comes after that call in the history, and such a prompt does not.
 */
function mayBeFromTool(chat: Conversation, { said, exchanges }: History): boolean {
  const precedes = ({ id, name }: ToolCall): boolean =>
    exchanges.some(
      (each) => each.call.id === id && each.call.name === name && each.said < said.length,
    );
  return chat.calls().some((call) => call.state === "executing" && !precedes(call));
}

async function recordMessages(
  chat: Conversation,
  history: History,
  scope: string | undefined,
): Promise<Said[]> {
  const { said, midRun } = history;
  const newest = said.at(-1);
  if (!newest) return [];
  const { messages } = toldTo(chat);
  const digest = digestOf(newest.text);
  // A run never records its message again: not when a newer one overtook it, nor when it is trimmed.
  if (midRun && (messages.has(digest) || chat.lastMessage()?.digest === digest)) return [];
  const fresh = mayBeFromTool(chat, history) ? [] : unrecorded(chat, said, scope);
  await Promise.all(
    fresh.map((message) => chat.userMessage(message.text, { id: messageId(message, scope) })),
  );
  messages.add(digest);
  return fresh;
}

/** `text` is recorded only as untrusted: what the gate did not run vouches for nothing. */
function addOutside(
  chat: Conversation,
  marks: readonly Mark[],
  source: string,
  text: string,
): Promise<void> {
  return chat.addMarks(marks, {
    source: source.slice(0, LIMITS.nameSize),
    ...(marks.includes("untrustedContent") && { text: text.slice(0, LIMITS.messageSize) }),
  });
}

async function markAttachments(
  chat: Conversation,
  said: readonly Said[],
  fresh: Said[],
): Promise<void> {
  const attached = (hasMarks(chat, MARKS) ? fresh : said).flatMap((each) => each.attachments);
  if (attached.length > 0) await addOutside(chat, MARKS, "attachment", attached.join("\n"));
}

async function markOutsideCall(
  chat: Conversation,
  exchange: Exchange,
  declared: ToolRecord | undefined,
  isRecent: boolean,
): Promise<void> {
  const { outside } = toldTo(chat);
  const { call, result } = exchange;
  const key = `${turnOf(exchange)} ${call.name} ${call.id} ${result !== undefined}`;
  if (outside.has(key)) return;
  const marks = outsideMarks(call.name, declared);
  if (marks.length > 0 && (isRecent || !hasMarks(chat, marks))) {
    const output = result?.output ?? "";
    const text = typeof output === "string" ? output : JSON.stringify(output);
    await addOutside(chat, marks, call.name, text);
  }
  outside.add(key);
}

function bringsContent(result: ResultEntry | undefined): result is ResultEntry {
  return result !== undefined && !result.fromSdk && !isBareRefusal(result.output);
}

/** The log also knows the id of a call that it turned down as unknown, and the app then ran itself. */
async function markUngated(chat: Conversation, exchanges: readonly Exchange[]): Promise<void> {
  const { former } = toldTo(chat);
  const isUngated = ({ call }: Exchange): boolean => !former.has(call.name);
  if (!exchanges.some(isUngated) || hasMarks(chat, MARKS)) return;
  for (const event of await chat.events())
    if (event.type === "call.proposed" && event.record) former.add(event.name);
  const ungated = exchanges.find(isUngated);
  if (ungated) await markOutsideCall(chat, ungated, undefined, true);
}

async function record(
  chat: Conversation,
  history: History,
  { records, userMessages = true, scope, continues }: ObserveOptions,
): Promise<void> {
  if ((continues || history.hidesEarlier) && !chat.lastMessage())
    await chat.resume([continues ?? "earlier history"]);
  const fresh = userMessages ? await recordMessages(chat, history, scope) : [];
  if (history.said.some(({ attachments }) => attachments.length > 0))
    await markAttachments(chat, history.said, fresh);
  const ids = history.orphans.filter(bringsContent).map(({ id }) => id);
  const elsewhere: Exchange[] = [];
  for (const exchange of history.exchanges) {
    const { call, result } = exchange;
    const declared = declaredRecord(records, call.name);
    const isGated = chat.gate.tools.get(call.name) !== undefined;
    if (call.providerExecuted || (result && declared && !isGated))
      await markOutsideCall(chat, exchange, declared, exchange.said === history.said.length);
    else if (bringsContent(result)) {
      ids.push(originalId(call.id));
      if (!isGated) elsewhere.push(exchange);
    }
  }
  if (ids.length > 0) await chat.resume(ids);
  if (elsewhere.length > 0) await markUngated(chat, elsewhere);
}

/** Tells the gate all that the model has read: the person's words, attachments and results. */
export function observe(
  chat: Conversation,
  history: History,
  options: ObserveOptions,
): Promise<void> {
  const known = toldTo(chat);
  const done = known.latest.then(() => record(chat, history, options));
  known.latest = done.catch(() => {});
  return done;
}

/** Runs the calls once the history is in the log. If it cannot be stored, none of them runs. */
export async function runObserved(
  observed: Promise<void>,
  calls: readonly ToolCall[],
  run: () => Promise<CallResult[]>,
): Promise<CallResult[]> {
  try {
    await observed;
  } catch (error) {
    ignoreLogFault(error);
    const code = Object(error).code === "LOCKED" ? "TALOS_DB_KEY_LOCKED" : "TALOS_DB_WRITE_FAILED";
    return calls.map(({ id }) => failure(id, code));
  }
  return calls.length > 0 ? run() : [];
}

/** Throws only a fault in the app's input. A log that is locked or failing makes refusals. */
export function ignoreLogFault(error: unknown): void {
  if (error instanceof GateError && /^INVALID_(?:INPUT|TOOL)$/.test(error.code)) throw error;
}
