import type { GateError } from "../../../catalog/errors.ts";
import type { Rule } from "../../../catalog/reasons.ts";
import type { Call } from "../../../machines/call.ts";
import type { CallState } from "../../../machines/call-states.ts";
import {
  type ConversationState,
  evolve,
  fold,
  NEW_CONVERSATION,
} from "../../../machines/conversation-state.ts";
import type { EventOf, LogEvent } from "../../../machines/events.ts";

const CHECKPOINT_EVERY = 64;

/** A position counts events: 1 is just after the first, and 0 is before any. */
export interface Lane {
  kind: "call";
  start: number;
  /** The call as its last event left it. */
  call: Call;
  /** Each of its events, with the state that it led to. */
  steps: { position: number; state: CallState }[];
  rules: Rule[];
}

/** An event between the calls that has a row of its own. */
export interface Note {
  kind: "note";
  start: number;
  event: EventOf<"message.received" | "marks.added" | "log.damaged" | "log.imported">;
}

export type Row = Lane | Note;

/** How many of the items, which are in order, lie at or before the position. */
export function countUpTo<Item>(
  items: readonly Item[],
  position: number,
  positionOf: (item: Item) => number,
): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (positionOf(items[middle] as Item) <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function endOf(lane: Lane): number {
  return lane.steps.at(-1)?.position ?? lane.start;
}

/** A conversation's events, indexed so that reaching any position costs the same. It only grows. */
export class Recording {
  readonly id: string;
  readonly redacted: boolean;
  readonly events: LogEvent[] = [];
  readonly rows: Row[] = [];
  readonly lanes = new Map<number, Lane>();
  /** Why the file could not be read beyond these events. */
  problem: GateError | undefined;
  readonly #checkpoints = [NEW_CONVERSATION];
  #last = NEW_CONVERSATION;

  constructor(id: string, redacted = false) {
    this.id = id;
    this.redacted = redacted;
  }

  append(event: LogEvent): void {
    const position = this.events.length + 1;
    this.#last = evolve(this.#last, event, (call) => this.#extendLane(call, position));
    this.events.push(event);
    // Folding a message reads all of its text, so no seek does that again.
    if (position % CHECKPOINT_EVERY === 0 || event.type === "message.received")
      this.#checkpoints.push(this.#last);
    if ("call" in event || event.type === "conversation.started") return;
    if (event.type !== "settings.observed")
      this.rows.push({ kind: "note", start: position, event });
  }

  stateAt(position: number): ConversationState {
    const passed = countUpTo(this.#checkpoints, position, (state) => state.position);
    const checkpoint = this.#checkpoints[passed - 1] as ConversationState;
    return fold(checkpoint, this.events.slice(checkpoint.position, position));
  }

  /** Undefined before the call was proposed. */
  callAt(lane: Lane, position: number): Call | undefined {
    const step = lane.steps.findLast((each) => each.position <= position);
    if (!step) return undefined;
    let found: Call | undefined;
    evolve(this.stateAt(step.position - 1), this.eventAt(step.position) as LogEvent, (call) => {
      if (call.number === lane.call.number) found = call;
    });
    return found;
  }

  eventAt(position: number): LogEvent | undefined {
    return this.events[position - 1];
  }

  /** The call that the event belongs to, else the last one proposed. */
  laneAt(position: number): Lane | undefined {
    const event = this.eventAt(position);
    return this.lanes.get(event && "call" in event ? event.call : this.stateAt(position).callCount);
  }

  #extendLane(call: Call, position: number): void {
    let lane = this.lanes.get(call.number);
    if (!lane) {
      lane = { kind: "call", start: position, call, steps: [], rules: [] };
      this.lanes.set(call.number, lane);
      this.rows.push(lane);
    }
    lane.call = call;
    lane.steps.push({ position, state: call.state });
    for (const { rule } of call.reasons) if (!lane.rules.includes(rule)) lane.rules.push(rule);
  }
}
