import { MARKS, type Mark } from "../../catalog/vocabulary.ts";
import { expect } from "../input.ts";
import { modelMessageEntries, uiMessageEntries } from "./formats/ai-sdk.ts";
import { anthropicEntries } from "./formats/anthropic.ts";
import { chatCompletionsEntries } from "./formats/chat-completions.ts";
import { type Entry, entriesOf, type Fields, partsOf } from "./formats/entries.ts";
import { responsesEntries } from "./formats/responses.ts";
import { isLateId, originalId } from "./late.ts";

export interface TranscriptCall {
  id: string;
  name: string;
  /** A value, or its JSON text. */
  arguments: unknown;
  providerExecuted?: boolean;
  /** Absent when the recording never answered the call. */
  result?: { output: unknown; isError: boolean };
}

export type TranscriptStep =
  /** `marks` are those of its attachments, for `addMarks`; `text` is still the person's own. */
  { kind: "user"; text: string; marks?: Mark[] } | { kind: "turn"; calls: TranscriptCall[] };

const ROLES = ["user", "assistant", "system", "developer", "tool", "function"];
const RESPONSES_ITEM =
  /_call$|_output$|^mcp_|^(?:reasoning|compaction|item_reference|program|additional_tools)/;

/** Plain text reads the same in every format, so each message is recognised by itself. */
function anyEntries(message: Fields): Entry[] {
  const { role, type } = message;
  if (RESPONSES_ITEM.test(String(type))) return responsesEntries(message);
  expect(
    ROLES.includes(role as string),
    role === undefined
      ? "it has no role, and is not a Responses item."
      : `its role must be one of ${ROLES.join(", ")}.`,
  );
  if (Array.isArray(message.parts)) return uiMessageEntries(message);
  const { tool_calls, function_call, tool_call_id, annotations } = message;
  if (tool_calls || function_call || tool_call_id || annotations || role === "function")
    return chatCompletionsEntries(message);
  if (partsOf(message.content).some((part) => part.type.startsWith("tool-")))
    return modelMessageEntries(message);
  return role === "tool" ? chatCompletionsEntries(message) : anthropicEntries(message);
}

/**
 * Reads a recorded conversation: OpenAI Chat Completions, Responses items, Anthropic Messages, or
 * the AI SDK's model or UI messages. A result belongs to the latest turn that has its id.
 */
export function readTranscript(messages: unknown[]): TranscriptStep[] {
  expect(Array.isArray(messages), "A transcript must be a list of messages.");
  const steps: TranscriptStep[] = [];
  const byId = new Map<string, { turn: TranscriptCall[]; calls: TranscriptCall[] }>();
  let turn: TranscriptCall[] | undefined;

  for (let index = 0; index < messages.length; index++) {
    for (const entry of entriesOf(messages[index], index, anyEntries)) {
      if (entry.kind === "hidden") continue;
      if (entry.kind === "user") {
        const marks = entry.attachments.length > 0 && { marks: [...MARKS] };
        steps.push({ kind: "user", text: entry.text, ...marks });
        turn = undefined;
        continue;
      }
      // A late result repeats a call that ran only once.
      const repeated = isLateId(entry.id) ? byId.get(originalId(entry.id))?.calls : undefined;
      if (entry.kind === "call") {
        if (repeated) continue;
        if (!turn) {
          turn = [];
          steps.push({ kind: "turn", calls: turn });
        }
        const { kind: _kind, form: _form, ...call } = entry;
        turn.push(call);
        const same = byId.get(call.id);
        if (same?.turn === turn) same.calls.push(call);
        else byId.set(call.id, { turn, calls: [call] });
        continue;
      }
      const calls = repeated ?? byId.get(entry.id)?.calls;
      const call = calls?.find(({ result }) => !result) ?? calls?.at(-1);
      expect(
        call,
        `Message ${index} answers the call "${entry.id}", which no earlier message made.`,
      );
      call.result = { output: entry.output, isError: entry.isError };
      if (!call.providerExecuted) turn = undefined;
    }
  }
  return steps;
}
