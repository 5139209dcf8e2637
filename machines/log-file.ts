import { GateError } from "../catalog/errors.ts";
import { LIMITS } from "../catalog/limits.ts";
import { type ConversationState, evolve, NEW_CONVERSATION } from "./conversation-state.ts";
import {
  assertKnownVersion,
  eventSchema,
  FORMAT_VERSION,
  type LogEvent,
  parseEvent,
} from "./events.ts";
import { digestOf, nestsDeeperThan } from "./json.ts";
import { jsonValues } from "./json-values.ts";

const FORMAT = "toolgate-log";
/** Far below where adding one stops changing a number. */
const HIGHEST_CALL = 2 ** 32;
/** Each event costs time for every open call, untaken result, approval and refusal. */
const MOST_OUTSTANDING = 10 * LIMITS.callsPerTurn;

/** One conversation of an exported log. */
export interface ExportedLog {
  id: string;
  /** Its payloads were removed. */
  redacted: boolean;
  /** The sound events: all of them, or those before the problem. */
  events: LogEvent[];
  /** Why reading stopped, starting with the line. */
  problem?: GateError;
}

interface Header {
  format: typeof FORMAT;
  version: number;
  id: string;
  redacted: boolean;
  events: number;
}

/** Each checksum covers the header and all earlier events, so an edit shows at its line. */
function checksum(previous: string, value: unknown): string {
  return digestOf([previous, value]).slice(0, 12);
}

/** The lines of an exported log: a header, then one event a line. Logs may be concatenated. */
function* logLines({ id, redacted, events }: ExportedLog): Generator<string> {
  const header: Header = {
    format: FORMAT,
    version: FORMAT_VERSION,
    id,
    redacted,
    events: events.length,
  };
  let sum = checksum("", header);
  yield `${JSON.stringify(header)}\n`;
  for (const event of events) {
    sum = checksum(sum, event);
    yield `${JSON.stringify({ sum, event })}\n`;
  }
}

export function writeLog(log: ExportedLog): string {
  return [...logLines(log)].join("");
}

function invalid(line: number, cause: string): GateError {
  return new GateError("INVALID_LOG", `line ${line}: ${cause}`);
}

function parseHeader(value: unknown, line: number): Header {
  const { format, version, id, redacted, events } = Object(value) as Partial<Header>;
  if (format !== FORMAT) throw invalid(line, "this is not a toolgate log: its header is missing.");
  assertKnownVersion(version, `line ${line}: this log`);
  const sound =
    version === FORMAT_VERSION && typeof id === "string" && typeof redacted === "boolean";
  if (!sound || !Number.isInteger(events) || Number(events) < 0)
    throw invalid(line, "the header is damaged.");
  return { format, version, id, redacted, events: Number(events) };
}

/** Drops fields that the format lacks: they would pass into the state, and past redaction. */
function readEvent(value: unknown, line: number): LogEvent {
  if (nestsDeeperThan(value, LIMITS.nesting + 10))
    throw invalid(line, "this event nests too deeply.");
  const event = eventSchema.safeParse(value).data ?? parseEvent(value, `line ${line}: this`);
  if ("call" in event && !(Number.isInteger(event.call) && event.call <= HIGHEST_CALL))
    throw invalid(line, `${event.call} is not a call's number.`);
  return event;
}

function stateAfter(state: ConversationState, event: LogEvent, line: number): ConversationState {
  const { calls, late, approvals, declined } = state;
  if (calls.length + late.length + approvals.length + declined.length > MOST_OUTSTANDING)
    throw invalid(line, `over ${MOST_OUTSTANDING} calls are outstanding at once.`);
  try {
    return evolve(state, event);
  } catch (error) {
    throw invalid(line, (error as Error).message);
  }
}

/** The entries of a file, also when a tool has gathered them into one array. */
function* entriesOf(text: string): Generator<{ value: unknown; line: number }> {
  for (const located of jsonValues(text)) {
    if (Array.isArray(located.value))
      for (const value of located.value) yield { value, line: located.line };
    else yield located;
  }
}

/**
 * Reads a file one entry at a time, so that a page can show the start and stay responsive. Each
 * step yields the log being read, whose `events` grow in place. Throws like `readLogs`.
 */
export function* readLogsInSteps(text: string): Generator<ExportedLog> {
  if (text.length > LIMITS.logFileSize)
    throw invalid(1, `the file is over ${LIMITS.logFileSize} characters.`);
  let log: ExportedLog | undefined;
  let state = NEW_CONVERSATION;
  let expected = 0;
  let sum = "";
  let line = 1;
  const cutShort = (): GateError =>
    invalid(
      line,
      `the log is cut short: ${log?.events.length} of its ${expected} events are there.`,
    );
  try {
    for (const entry of entriesOf(text)) {
      line = entry.line;
      const { event, sum: recorded, format } = Object(entry.value);
      if (!log || format !== undefined) {
        if (log && log.events.length < expected) throw cutShort();
        const header = parseHeader(entry.value, line);
        log = { id: header.id, redacted: header.redacted, events: [] };
        [state, expected, sum] = [NEW_CONVERSATION, header.events, checksum("", header)];
      } else {
        const parsed = readEvent(event, line);
        sum = checksum(sum, event);
        if (recorded !== sum || log.events.length >= expected) {
          throw invalid(
            line,
            "the checksum does not match: a line was edited, moved, added or removed.",
          );
        }
        state = stateAfter(state, parsed, line);
        log.events.push(parsed);
      }
      yield log;
    }
    if (!log) throw invalid(1, "the file is empty.");
    if (log.events.length < expected) throw cutShort();
  } catch (error) {
    if (!log || !(error instanceof GateError)) throw error;
    log.problem = error;
    yield log;
  }
}

/**
 * The conversations in an exported file. Reading stops at the first fault, which becomes the last
 * log's `problem`. Throws when not even a header can be read.
 */
export function readLogs(text: string): ExportedLog[] {
  const logs: ExportedLog[] = [];
  for (const log of readLogsInSteps(text)) if (logs.at(-1) !== log) logs.push(log);
  return logs;
}
