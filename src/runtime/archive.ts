import { effectCode } from "../../catalog/effects.ts";
import { GateError } from "../../catalog/errors.ts";
import { marksOf } from "../../catalog/taint.ts";
import { isOnScreen, isPending } from "../../machines/call.ts";
import type { LogEvent } from "../../machines/events.ts";
import { digestOf } from "../../machines/json.ts";
import { type ExportedLog, readLogs, writeLog } from "../../machines/log-file.ts";
import { redact } from "../../machines/redact.ts";
import type { ConversationInfo } from "../api.ts";
import { expect, expectText } from "../input.ts";
import { Stream } from "../log/stream.ts";
import type { Transaction } from "../log/transaction.ts";
import { conversationIds, streamName } from "./conversation-log.ts";
import { endingCode } from "./draft.ts";
import { eventsOf } from "./history.ts";
import type { Runtime } from "./runtime.ts";
import type { Session } from "./session.ts";

const DAY_MS = 86_400_000;

export async function listConversations({ host, master }: Runtime): Promise<ConversationInfo[]> {
  const infos = await Promise.all(
    conversationIds(await host.connection.streams()).map(async (id) => {
      const stream = new Stream<LogEvent>(host.connection, master, streamName(id));
      return { id, updatedAt: await stream.updatedAt() };
    }),
  );
  return infos.sort((a, b) => (b.updatedAt ?? 0) - (a.updatedAt ?? 0));
}

export async function erase(
  { host, journal, settings }: Runtime,
  ids: readonly string[],
): Promise<void> {
  const names = ids.map(streamName);
  const eraseOnRecord = (): Promise<void> =>
    journal.commit((tx) => {
      for (const name of names) {
        tx.erased.push(name);
        // Every commit checks the settings stream, so no tab can write to what was erased.
        tx.emit(settings, { type: "conversation.erased", stream: digestOf(name) });
      }
    });
  try {
    await eraseOnRecord();
  } catch (error) {
    if (Object(error).code !== "STORE_FULL") throw error;
    // A full store still takes a commit that only deletes. Until the erasure is on record, another
    // tab can add rows that have no key, and those count as damage.
    await host.connection.commit({ rows: [], erase: names });
    for (const name of names) settings.noteErasure(digestOf(name));
    await eraseOnRecord().catch(host.report);
  }
}

/** Spares what is open here, and what cannot be dated. */
export async function applyRetention(runtime: Runtime): Promise<void> {
  const { retentionDays } = runtime.settings.state.settings;
  if (retentionDays === null) return;
  const oldest = runtime.host.now() - retentionDays * DAY_MS;
  const old = (await listConversations(runtime)).filter(
    ({ id, updatedAt = Infinity }) => updatedAt < oldest && !runtime.isOpen(id),
  );
  await erase(
    runtime,
    old.map(({ id }) => id),
  );
}

export async function exportLog(session: Session, redacted: boolean): Promise<string> {
  const { id } = session.log;
  const events = await eventsOf(session);
  expect(session.log.state.position > 0, `There is no conversation "${id}" to export.`);
  return writeLog({ id, redacted, events: redacted ? redact(events) : events });
}

/** The conversations in a file. Any fault refuses the whole file. */
export function parseImport(text: string, id: string | undefined): ExportedLog[] {
  expect(typeof text === "string", "A log to import must be the text of the file.");
  const logs = readLogs(text);
  const problem = logs.at(-1)?.problem;
  if (problem) throw problem;
  expect(
    id === undefined || logs.length === 1,
    `The file holds ${logs.length} conversations, so one id cannot name them.`,
  );
  const named = logs.map((log) => ({ ...log, id: id ?? log.id }));
  for (const log of named) {
    expectText(log.id, "A conversation id");
    expect(log.events.length > 0, `Conversation "${log.id}" has no events to import.`);
  }
  return named;
}

/** Ends every open call, so that no imported card can be answered and nothing runs. */
export function recordImport(tx: Transaction, { log }: Session, events: readonly LogEvent[]): void {
  if (tx.stateOf(log).position > 0) {
    throw new GateError(
      "CONVERSATION_EXISTS",
      `Conversation "${log.id}" already exists. Erase it, or import under another id.`,
    );
  }
  for (const event of events) tx.emit(log, event);
  for (const open of tx.stateOf(log).calls) {
    const { number: call, state, record } = open;
    if (state === "executing" && record) {
      tx.emit(log, { type: "call.stopped", call, ending: "crashed" });
      tx.emit(log, { type: "call.verified", call });
      tx.emit(log, {
        type: "call.finished",
        call,
        code: effectCode(record, "crashed", undefined),
        marks: marksOf(record),
      });
    } else if (isOnScreen(open) || isPending(open) || state === "recheck") {
      tx.emit(log, { type: "call.finished", call, code: endingCode(open), marks: [] });
    } else {
      throw new GateError(
        "INVALID_LOG",
        `Conversation "${log.id}" ends in the middle of call ${call}, where the gate never stops.`,
      );
    }
  }
  tx.emit(log, { type: "log.imported" });
}
