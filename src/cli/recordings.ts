import { messageOf } from "../../catalog/errors.ts";
import { LIMITS } from "../../catalog/limits.ts";
import {
  readTranscript,
  type TranscriptCall,
  type TranscriptStep,
} from "../adapters/transcript.ts";
import { expect } from "../input.ts";
import { fileError, readValues } from "./files.ts";
import { isToolName } from "./records-file.ts";

/** One recorded conversation. */
export interface Recording {
  id: string | number;
  steps: TranscriptStep[];
}

/** A value of the file that should be one conversation. */
export interface Entry {
  value: unknown;
  line: number;
  /** Its place among the file's entries, from 1. */
  number: number;
}

type Fields = Record<string, unknown>;

function isMessage(value: unknown): boolean {
  const { role, type, messages, input } = Object(value) as Fields;
  return (role !== undefined || type !== undefined) && !messages && !Array.isArray(input);
}

/** An array is one conversation, unless it lists conversations. */
function entriesIn(value: unknown): unknown[] {
  return Array.isArray(value) && value.length > 0 && !value.some(isMessage) ? value : [value];
}

/** The conversations of a file, unchecked. Messages that stand one to a line make up one. */
export async function* readEntries(file: string): AsyncGenerator<Entry> {
  let number = 0;
  let loose: (Entry & { value: unknown[] }) | undefined;
  for await (const { value, line } of readValues(file)) {
    if (isMessage(value)) {
      loose ??= { value: [], line, number: ++number };
      loose.value.push(value);
      continue;
    }
    if (loose) yield loose;
    loose = undefined;
    for (const item of entriesIn(value)) yield { value: item, line, number: ++number };
  }
  if (loose) yield loose;
  if (number === 0) throw fileError(file, "the file is empty.");
}

function messagesOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  const { messages, input, output } = Object(value) as Fields;
  if (Array.isArray(messages)) return messages;
  // A request to the Responses API, perhaps saved with its reply.
  const reply = Array.isArray(output) ? output : undefined;
  const items = typeof input === "string" && reply ? [{ role: "user", content: input }] : input;
  expect(
    Array.isArray(items),
    'it must be a list of messages, or an object with such a list in "messages" or "input".',
  );
  return [...items, ...(reply ?? [])];
}

/** Throws with the file, the line and the conversation. */
export function recordingOf(file: string, { value, line, number }: Entry): Recording {
  const given = (Object(value) as Fields).id;
  const id =
    typeof given === "string" || typeof given === "number" ? given : `conversation-${number}`;
  try {
    expect(String(id).length <= LIMITS.nameSize, `its id is over ${LIMITS.nameSize} characters.`);
    return { id, steps: readTranscript(messagesOf(value)) };
  } catch (error) {
    throw fileError(file, `conversation ${number}: ${messageOf(error)}`, line);
  }
}

export function callsOf({ steps }: Recording): TranscriptCall[] {
  return steps.flatMap((step) => (step.kind === "turn" ? step.calls : []));
}

/** The tools that were called, but for names that no tool can have. */
export function toolNames(recording: Recording): string[] {
  return [...new Set(callsOf(recording).map(({ name }) => name))].filter(isToolName);
}
