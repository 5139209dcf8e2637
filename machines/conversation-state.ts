import { failure } from "../catalog/codes.ts";
import { type Dictation, dictationsIn } from "../catalog/dictation.ts";
import { GateError } from "../catalog/errors.ts";
import { approvalReach } from "../catalog/plans.ts";
import { maySteerStore } from "../catalog/provenance.ts";
import { DEFAULT_SETTINGS, type Settings } from "../catalog/settings.ts";
import { NOTHING_SEEN, type Seen, withMarks } from "../catalog/taint.ts";
import { MARKS } from "../catalog/vocabulary.ts";
import { advance, type Call, proposedCall, sourceOf } from "./call.ts";
import type { CallEvent, EventOf, LogEvent } from "./events.ts";
import { digestOf } from "./json.ts";
import { withToolChanges } from "./settings-state.ts";

/** An approved plan step. Without a digest it covers any arguments. */
export interface Approval {
  name: string;
  fingerprint: string;
  digest?: string;
}

export interface Damage {
  row: number;
  cause: string;
}

/** The fold of a conversation's events. Finished calls leave it, so it does not grow with them. */
export interface ConversationState {
  /** How many events, messages and calls there have been. */
  position: number;
  messages: number;
  callCount: number;
  lastMessage?: { id?: string; digest: string };
  parent?: string;
  subAgent?: boolean;
  /** The settings as this conversation last observed them. */
  settings: Settings;

  seen: Seen;
  /** The calls that have not finished, in the order proposed. */
  calls: readonly Call[];
  /** Finished calls whose results the app has yet to take. */
  late: readonly Call[];
  approvals: readonly Approval[];
  /** Digests of the calls declined since the last message. */
  declined: readonly string[];
  dictations: readonly Dictation[];
  /** A tool has stored something under untrusted influence, which a later read could return. */
  steered?: boolean;
  /** The first damage found, and whether any was found since the last message. */
  damage?: Damage;
  freshDamage?: boolean;
  /** The position up to which the events came from a file. */
  importedUpTo: number;
}

export const NEW_CONVERSATION: ConversationState = {
  position: 0,
  messages: 0,
  callCount: 0,
  settings: DEFAULT_SETTINGS,

  seen: NOTHING_SEEN,
  calls: [],
  late: [],
  approvals: [],
  declined: [],
  dictations: [],
  importedUpTo: 0,
};

/** Told of each call that an event changes, finished ones included. */
export type CallObserver = (call: Call) => void;

/** The state after one more recorded fact. Pure, and it never decides anything. */
export function evolve(
  state: ConversationState,
  event: LogEvent,
  onCall?: CallObserver,
): ConversationState {
  const next = { ...state, position: state.position + 1 };
  switch (event.type) {
    case "conversation.started":
      if (event.parent !== undefined) next.parent = event.parent;
      if (event.subAgent) next.subAgent = true;
      break;
    case "settings.observed":
      next.settings = {
        ...event.preferences,
        tools: withToolChanges(state.settings.tools, event.tools),
      };

      break;
    case "message.received":
      next.messages++;
      next.lastMessage = {
        ...(event.id !== undefined && { id: event.id }),
        digest: digestOf(event.text),
      };
      next.approvals = state.approvals.filter((approval) => !approval.digest);
      if (event.from !== "assistant") next.declined = [];
      next.dictations = event.from === "person" ? dictationsIn(event.text) : [];
      delete next.freshDamage;
      break;
    case "marks.added":
      addMarks(next, event);
      break;
    case "log.damaged":
      distrust(next, event, onCall);
      break;
    case "log.imported":
      Object.assign(next, { approvals: [], dictations: [], late: [], importedUpTo: next.position });
      delete next.parent;
      break;
    case "call.proposed":
      propose(next, event, onCall);
      break;
    case "call.delivered":
      next.late = state.late.filter((call) => call.number !== event.call);
      break;
    default:
      applyToCall(next, event, onCall);
  }
  return next;
}

export function fold(
  state: ConversationState,
  events: readonly LogEvent[],
  onCall?: CallObserver,
): ConversationState {
  return events.reduce((folded, event) => evolve(folded, event, onCall), state);
}

// The functions below fill in `next`, the fresh copy that `evolve` returns.

function propose(
  next: ConversationState,
  event: EventOf<"call.proposed">,
  onCall?: CallObserver,
): void {
  if (event.call <= next.callCount)
    throw new GateError("INVALID_LOG", `Call ${event.call} is proposed twice.`);
  const call = proposedCall(event);
  next.callCount = event.call;
  next.calls = [...next.calls, call];
  onCall?.(call);
}

function addMarks(
  next: ConversationState,
  { marks, source, fromChild }: EventOf<"marks.added">,
): void {
  next.seen = withMarks(next.seen, marks, source);
  if (!fromChild) return;
  if (marks.includes("untrustedContent")) next.steered = true;
  // Any running tool may be the one that hands on what the sub-agent read.
  next.calls = next.calls.map((call) =>
    call.state === "executing"
      ? { ...call, inherited: [...new Set([...(call.inherited ?? []), ...marks])] }
      : call,
  );
}

/** The lost rows may have held anything: marks, an answer, or the start of any open call. */
function distrust(next: ConversationState, { row, cause }: Damage, onCall?: CallObserver): void {
  for (const { held: _, ...call } of next.calls) {
    onCall?.({
      ...call,
      state: "effectUnknown",
      result: failure(call.id, "TALOS_TOOL_EFFECT_UNKNOWN"),
    });
  }
  next.seen = withMarks(next.seen, MARKS, { id: "damaged log" });
  next.damage ??= { row, cause };
  Object.assign(next, { freshDamage: true, calls: [], approvals: [], dictations: [] });
}

function applyToCall(next: ConversationState, event: CallEvent, onCall?: CallObserver): void {
  const index = next.calls.findLastIndex((call) => call.number === event.call);
  const before = next.calls[index];
  if (!before) {
    if (!next.damage) {
      throw new GateError(
        "INVALID_LOG",
        `${event.type} names call ${event.call}, which is not open.`,
      );
    }
    next.callCount = Math.max(next.callCount, event.call);
    return;
  }
  const call = advance(before, event);
  next.calls = call.result ? next.calls.toSpliced(index, 1) : next.calls.with(index, call);

  if (event.type === "call.finished") next.seen = withMarks(next.seen, event.marks, sourceOf(call));
  if (event.type === "call.answered" && event.answer === "deny") decline(next, call);
  if (event.type === "call.answered" && event.answer === "allow" && call.plan) approve(next, call);
  if (event.type === "call.started" && call.record && maySteerStore(call.record, next.seen))
    next.steered = true;
  // The person spelled out one call, not any number of them.
  if ((event.type === "call.permitted" || event.type === "call.asked") && event.observed.dictated)
    next.dictations = [];
  if (call.late) next.late = [...next.late, call];
  const failedStep =
    call.state === "reviewPending" || (before.answer === "allow" && call.result?.ok === false);
  if (call.plan && failedStep) {
    next.calls = next.calls.map((step) =>
      step.plan === call.plan && step.number > call.number
        ? { ...step, earlierStepFailed: true }
        : step,
    );
  }
  onCall?.(call);
}

function decline(next: ConversationState, { plan, digest }: Call): void {
  // Taking a repeated step out of a plan leaves its approved twin alone.
  const twinApproved = next.calls.some(
    (step) => plan && step.plan === plan && step.digest === digest && step.answer === "allow",
  );
  if (!twinApproved) next.declined = [...next.declined, digest];
}

function approve(next: ConversationState, { name, fingerprint, digest, record }: Call): void {
  const reach = record && approvalReach(record, next.settings.approvalDuration, next.seen);
  if (!reach) return;
  const covers = reach === "message" ? digest : undefined;
  const others = next.approvals.filter((old) => old.name !== name || old.digest !== covers);
  next.approvals = [...others, { name, fingerprint, ...(covers && { digest: covers }) }];
}
