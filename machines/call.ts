import { type CallResult, failure } from "../catalog/codes.ts";
import type { NoAlways } from "../catalog/decide.ts";
import { GateError } from "../catalog/errors.ts";
import type { Origin, Reason } from "../catalog/reasons.ts";
import type { EffectiveRisk } from "../catalog/risk.ts";
import type { Source } from "../catalog/taint.ts";
import type { Answer, Mark } from "../catalog/vocabulary.ts";
import { type CallState, FIRST_STATE, nextState } from "./call-states.ts";
import type { CallEvent, EventOf, Outcome } from "./events.ts";

/** All that the log says about one call. Never changed in place. */
export interface Call extends Omit<EventOf<"call.proposed">, "v" | "type" | "call"> {
  /** Its number in the conversation, which stays unique when a provider reuses ids. */
  number: number;
  state: CallState;
  /** Whether it was put on a card. */
  asked: boolean;
  reasons: Reason[];
  origins: Origin[];
  risk?: EffectiveRisk;
  noAlways?: NoAlways;
  card?: string;
  expiresAt?: number;
  /** The card of the plan that it is a step of. */
  plan?: string;
  answer?: Answer;
  /** The model has been told that it is pending, so its result will be late. */
  deferred?: boolean;
  earlierStepFailed?: boolean;
  /** Marks that a sub-agent handed back while it ran. */
  inherited?: Mark[];
  /** A result that waits for the person's decision. The model must not get it. */
  held?: Outcome;
  /** What the model is told, once the call has finished. */
  result?: CallResult;
  /** No one was waiting for the result. */
  late?: boolean;
}

export function proposedCall(event: EventOf<"call.proposed">): Call {
  const { v: _version, type: _type, call: number, ...proposal } = event;
  return { ...proposal, number, state: FIRST_STATE, asked: false, reasons: [], origins: [] };
}

export function sourceOf({ id, name, number }: Call): Source {
  return { id, tool: name, call: number };
}

/** What the model is told, if this event ends the call. */
export function resultOf(callId: string, event: CallEvent): CallResult | undefined {
  if (event.type === "call.refused") {
    const invalid = event.code === "TALOS_TOOL_ARGUMENTS_INVALID";
    return failure(callId, event.code, invalid ? event.observed.invalid : undefined);
  }
  if (event.type === "call.answered" && event.answer === "deny")
    return failure(callId, "TALOS_TOOL_DECLINED");
  if (event.type !== "call.finished") return undefined;
  return event.code
    ? failure(callId, event.code, event.detail)
    : { callId, ok: true, output: event.output ?? null };
}

export function isOnScreen({ state }: Call): boolean {
  return state === "waiting" || state === "review";
}

export function isPending({ state }: Call): boolean {
  return state === "pending" || state === "reviewPending";
}

/** The truth about a call so far, for a caller that cannot wait for its end. */
export function resultSoFar(call: Call): CallResult {
  if (call.result) return call.result;
  if (call.held) return failure(call.id, "TALOS_TOOL_RESULT_WITHHELD");
  const started = call.state === "executing";
  return failure(
    call.id,
    started ? "TALOS_TOOL_EFFECT_UNKNOWN" : "TALOS_TOOL_AWAITING_AUTHORIZATION",
  );
}

/** The call after one of its events. Throws when the chart cannot take the event. */
export function advance(call: Call, event: CallEvent): Call {
  const state = nextState(call.state, event);
  if (!state) {
    throw new GateError(
      "INVALID_LOG",
      `Call ${call.number} cannot take ${event.type} in state ${call.state}.`,
    );
  }
  const next = { ...call, state };
  switch (event.type) {
    case "call.refused":
      next.reasons = event.reasons;

      break;
    case "call.asked":
      next.asked = true;
      next.reasons = event.reasons;
      next.risk = event.risk;
      next.card = event.card;
      next.expiresAt = event.expiresAt;
      if (event.plan) next.plan = event.card;
      if (event.noAlways) next.noAlways = event.noAlways;
      break;
    case "call.permitted":
      // After a card, the reasons worth keeping are those that it gave.
      if (call.asked) break;
      next.reasons = event.reasons;
      next.risk = event.risk;
      break;
    case "call.answered":
      next.answer = event.answer;
      if (event.owner) next.owner = event.owner;
      if (event.answer === "later") next.deferred = true;

      break;
    case "call.flagged":
      next.asked = true;
      next.reasons = [...call.reasons, ...event.reasons];
      next.card = event.card;
      next.expiresAt = event.expiresAt;
      next.held = event.held;
      break;
    case "call.finished":
      delete next.held;
      break;
  }
  const result = resultOf(call.id, event);
  if (result) next.result = result;
  if ("observed" in event && event.observed.origins) next.origins = event.observed.origins;
  if (next.result && (call.deferred || ("late" in event && event.late))) next.late = true;
  // A denial names who answered only when the caller that proposed the call is gone.
  if (event.type === "call.answered" && event.answer === "deny" && event.owner) next.late = true;
  return next;
}
