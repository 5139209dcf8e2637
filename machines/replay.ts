import type { ResultCode } from "../catalog/codes.ts";
import { GateError } from "../catalog/errors.ts";
import type { Reason } from "../catalog/reasons.ts";
import { grantsOf } from "../catalog/settings.ts";
import { type Taint, taintOf } from "../catalog/taint.ts";
import { type Call, resultSoFar } from "./call.ts";
import type { CallState } from "./call-states.ts";
import { type ConversationState, evolve, NEW_CONVERSATION } from "./conversation-state.ts";
import { type LogEvent, parseEvent } from "./events.ts";

export interface CallSummary {
  id: string;
  tool: string;
  asked: boolean;
  reasons: Reason[];
  /** Null for success. For a call that has not finished, what is true so far. */
  code: ResultCode | null;
  state: CallState;
}

export interface Replayed {
  taint: Taint;
  /** The tools with an "Always allow" grant. */
  grants: string[];
  calls: CallSummary[];
}

function summaryOf(call: Call): CallSummary {
  const { id, name, asked, reasons, state } = call;
  const result = resultSoFar(call);
  return { id, tool: name, asked, reasons, code: result.ok ? null : result.code, state };
}

/** The final state and every call in full, in the order proposed. Throws at an unsound event. */
export function rebuild(events: Iterable<LogEvent>): { state: ConversationState; calls: Call[] } {
  const calls = new Map<number, Call>();
  const keep = (call: Call): void => void calls.set(call.number, call);
  let state = NEW_CONVERSATION;
  for (const event of events) {
    const where = `Event ${state.position + 1}`;
    parseEvent(event, where);
    try {
      state = evolve(state, event, keep);
    } catch (cause) {
      throw new GateError("INVALID_LOG", `${where}: ${(cause as Error).message}`, { cause });
    }
  }
  return { state, calls: [...calls.values()] };
}

/** Rebuilds taint, grants and result codes from the recorded facts. Pure; it decides nothing. */
export function replay(events: Iterable<LogEvent>): Replayed {
  const { state, calls } = rebuild(events);
  return {
    taint: taintOf(state.seen),
    grants: grantsOf(state.settings),
    calls: calls.map(summaryOf),
  };
}
