import { originsOf } from "../../catalog/provenance.ts";
import type { ToolRecord } from "../../catalog/record.ts";
import { marksOf } from "../../catalog/taint.ts";
import type { Call } from "../../machines/call.ts";
import { evolve, NEW_CONVERSATION } from "../../machines/conversation-state.ts";
import type { EventOf, LogEvent, Observed } from "../../machines/events.ts";
import { canonicalJson } from "../../machines/json.ts";
import type { ExportedLog } from "../../machines/log-file.ts";
import type { RegisteredTool, ToolRegistry } from "../api.ts";
import { expect } from "../input.ts";
import { validate } from "../runtime/arguments.ts";
import { Recall } from "../runtime/recall.ts";

const VALIDATION_TIMEOUT_MS = 10_000;

type Proposed = EventOf<"call.proposed">;

function sendsAlike(a: ToolRecord, b: ToolRecord): boolean {
  const fields = ({ destinations = [] }: ToolRecord): string =>
    canonicalJson(destinations.toSorted());
  return a.canTransmit === b.canTransmit && fields(a) === fields(b);
}

/** What the gate would find out about the arguments today. Without a recall, origins stay. */
async function findings(
  { input, arguments: recorded }: Proposed,
  { tool, record }: RegisteredTool,
  recall: Recall | undefined,
): Promise<Observed> {
  const sent = input === undefined ? recorded : input;
  // This is how the log keeps arguments that could not be parsed, which no schema changes.
  if (sent === null || typeof sent === "string") return {};
  const { json, invalid } = await validate(tool, sent, VALIDATION_TIMEOUT_MS);
  if (invalid !== undefined || !recall) return { invalid };
  return { invalid, origins: originsOf(record, json, (key) => recall.sighting(key)) };
}

/**
 * The events as today's tools would have been observed: their fingerprints, whether the arguments
 * fit their parameters, and where their destinations came from. Of a tool, only its schema runs.
 */
export async function* presentEvents(
  { id, events, redacted }: ExportedLog,
  tools: ToolRegistry,
): AsyncGenerator<LogEvent> {
  const recall = new Recall();
  const undecided = new Map<number, Observed>();
  let state = NEW_CONVERSATION;
  // Recorded origins also know a parent conversation's messages, so they stay while they can.
  let recordsChanged = false;

  for (const event of events) {
    const calls: Call[] = [];
    const next = evolve(state, event, (call) => calls.push(call));
    const tool = calls[0] && tools.get(calls[0].name);
    if (event.type === "call.proposed" && tool) {
      recordsChanged ||= canonicalJson(event.record) !== canonicalJson(tool.record);
      expect(
        !redacted || !event.record || sendsAlike(event.record, tool.record),
        `The destinations of "${tool.name}" have changed, and the redacted log "${id}" has no arguments to check them by. Record it again.`,
      );
      if (!redacted)
        undecided.set(event.call, await findings(event, tool, recordsChanged ? recall : undefined));
      yield { ...event, fingerprint: tool.fingerprint };
    } else if ("observed" in event) {
      yield { ...event, observed: { ...event.observed, ...undecided.get(event.call) } };
      undecided.delete(event.call);
    } else yield event;

    // A result that is untrusted today vouches for nothing.
    const noted =
      event.type === "call.finished" && tool
        ? { ...event, marks: [...event.marks, ...marksOf(tool.record, { own: true })] }
        : event;
    recall.note(state, noted, calls, 0);
    state = next;
  }
}
