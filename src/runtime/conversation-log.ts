import { type Actor, createActor } from "xstate";
import type { CallResult } from "../../catalog/codes.ts";
import { GateError, messageOf } from "../../catalog/errors.ts";
import { type Call, resultOf } from "../../machines/call.ts";
import { callMachine } from "../../machines/call-machine.ts";
import { type CallState, FIRST_STATE, leafOf, snapshotAt } from "../../machines/call-states.ts";
import { conversationMachine } from "../../machines/conversation-machine.ts";
import {
  type ConversationState,
  type Damage,
  evolve,
  NEW_CONVERSATION,
} from "../../machines/conversation-state.ts";
import type { CallEvent, LogEvent } from "../../machines/events.ts";
import { Emitter } from "../emitter.ts";
import { type Batch, damaged, Stream } from "../log/stream.ts";
import type { Follower } from "../log/transaction.ts";
import { startTimer } from "./deadline.ts";
import type { Host } from "./host.ts";
import { Recall, type RecallSegment } from "./recall.ts";
import type { SettingsLog } from "./settings-log.ts";

const STREAM_PREFIX = "conversation:";
const ROWS_PER_IDLE_SNAPSHOT = 24;
const IDLE_MS = 250;

export function streamName(id: string): string {
  return STREAM_PREFIX + id;
}

export function conversationIds(streams: readonly string[]): string[] {
  return streams
    .filter((name) => name.startsWith(STREAM_PREFIX))
    .map((name) => name.slice(STREAM_PREFIX.length));
}

/** Cards hand the app the very values that a tool, or the model, will get. */
function freeze(value: unknown): void {
  if (!value || typeof value !== "object" || Object.isFrozen(value)) return;
  Object.values(Object.freeze(value)).forEach(freeze);
}

/** Folds one row into a state and a recall. An event that does not fit counts as damage. */
function foldRow(
  from: ConversationState,
  { seq, events }: Batch<LogEvent>,
  recall: Recall,
  onEvent?: (event: LogEvent, calls: Call[]) => void,
): ConversationState {
  let state = from;
  const step = (event: LogEvent): void => {
    const calls: Call[] = [];
    const next = evolve(state, event, (call) => calls.push(call));
    recall.note(state, event, calls, seq);
    state = next;
    onEvent?.(event, calls);
  };
  for (const event of events) {
    try {
      step(event);
    } catch (error) {
      step(damaged(seq, messageOf(error)));
    }
  }
  return state;
}

/** One conversation's stream, and the live actors that its durable events drive. */
export class ConversationLog implements Follower<ConversationState, LogEvent> {
  readonly id: string;
  readonly stream: Stream<LogEvent>;
  readonly evolve = evolve;
  readonly recall = new Recall();
  /** After each commit or catch-up: the calls that it changed. */
  readonly changes = new Emitter<Call[]>();
  /** Damage that the snapshot shows and the rows alone would not. */
  unrecordedDamage: Damage | undefined;
  readonly #host: Host;
  readonly #isErased: () => boolean;
  #actor!: Actor<typeof conversationMachine>;
  /** Work that outlives the actors still decides on this, so it keeps up with the rows. */
  #stoppedState: ConversationState | undefined;
  readonly #callActors = new Map<number, Actor<typeof callMachine>>();
  readonly #changed = new Map<number, Call>();
  #snapshotSeq = 0;
  #snapshotMessages = 0;
  #snapshotTimer: { due: boolean; cancel(): void } | undefined;
  #earlierLoaded: Promise<void> | undefined;

  private constructor(host: Host, id: string, stream: Stream<LogEvent>, isErased: () => boolean) {
    this.#isErased = isErased;
    this.#host = host;
    this.id = id;
    this.stream = stream;
  }

  /** Starts no timer, so an opening that goes no further needs no `stop`. */
  static async open(
    host: Host,
    master: CryptoKey,
    settings: SettingsLog,
    id: string,
  ): Promise<ConversationLog> {
    const stream = new Stream<LogEvent>(host.connection, master, streamName(id));
    const log = new ConversationLog(host, id, stream, settings.watchErasure(stream.name));
    let state = NEW_CONVERSATION;
    await log.stream.load<ConversationState>(
      (snapshot) => {
        state = snapshot;
        log.#snapshotSeq = log.stream.seq;
        log.#snapshotMessages = state.messages;
      },
      (damage) => {
        log.unrecordedDamage = damage;
      },
      (batch) => {
        state = foldRow(state, batch, log.recall);
      },
    );
    log.#actor = createActor(conversationMachine, {
      id: `conversation ${id}`,
      input: state,
      inspect: host.inspect,
    }).start();
    for (const call of state.calls) log.#startActor(call);
    freeze(state.calls);
    if (state.damage) log.#reportDamage(state.damage);
    return log;
  }

  get state(): ConversationState {
    return this.#stoppedState ?? this.#actor.getSnapshot().context;
  }

  get erased(): boolean {
    return this.#isErased();
  }

  /** The state of an open call's live actor. */
  stateOfCall(number: number): CallState | undefined {
    const actor = this.#callActors.get(number);
    return actor && leafOf(actor.getSnapshot().value);
  }

  apply(batch: Batch<LogEvent>): void {
    if (this.#stoppedState) {
      this.#stoppedState = foldRow(this.#stoppedState, batch, this.recall);
      return;
    }
    const events: LogEvent[] = [];
    foldRow(this.state, batch, this.recall, (event, calls) => {
      events.push(event);
      if (event.type === "log.damaged") this.#reportDamage(event);
      for (const call of calls) this.#tell(call, event);
    });
    this.#actor.send({ type: "log.appended", events });
    freeze(this.state.calls);
  }

  settled(): void {
    const calls = [...this.#changed.values()];
    this.#changed.clear();
    this.snapshotIfDue();
    this.changes.emit(calls);
  }

  /** Whether a call could repeat one from before the snapshot. A message since rules that out. */
  get mayRepeatEarlier(): boolean {
    return this.state.messages === this.#snapshotMessages;
  }

  /** Completes the recall with what came before the snapshot. */
  loadRecall(): Promise<void> {
    this.#earlierLoaded ??= this.#earlierRecall().then(
      (earlier) => this.recall.layOver(earlier),
      (error) => {
        this.#earlierLoaded = undefined;
        throw error;
      },
    );
    return this.#earlierLoaded;
  }

  /** The result that a row holds for a call. Undefined when the row cannot be read. */
  async storedResult(callId: string, number: number, row: number): Promise<CallResult | undefined> {
    const events = (await this.stream.eventsAt(row)) ?? [];
    return events
      .map((event) =>
        "call" in event && event.call === number ? resultOf(callId, event) : undefined,
      )
      .find(Boolean);
  }

  async stop(): Promise<void> {
    const saved = this.#snapshotTimer && this.#saveSnapshot();
    this.#stoppedState = this.state;
    for (const actor of [this.#actor, ...this.#callActors.values()]) actor.stop();
    await saved;
  }

  async #earlierRecall(): Promise<Recall> {
    const cached = new Recall();
    const absorb = (segment: RecallSegment): void => cached.absorb(segment, this.state.messages);
    if (await this.stream.readSegments(this.#snapshotSeq, absorb)) return cached;

    const recall = new Recall();
    let state = NEW_CONVERSATION;
    await this.stream.readAll((batch) => {
      state = foldRow(state, batch, recall);
    }, this.#snapshotSeq);
    this.unrecordedDamage ??= state.damage;
    const segment = recall.takeSegment();
    // Damage is not cached away, so that each opening finds it until it is recorded.
    if (!state.damage) await this.stream.saveSegment(this.#snapshotSeq, segment);
    return recall;
  }

  #startActor({ number, name, state }: Call): void {
    const snapshot = state === FIRST_STATE ? undefined : snapshotAt(state);
    const options = { id: `call ${number} ${name}`, snapshot, inspect: this.#host.inspect };
    this.#callActors.set(number, createActor(callMachine, options).start());
  }

  #tell(call: Call, event: LogEvent): void {
    this.#changed.set(call.number, call);
    if (event.type === "call.proposed") this.#startActor(call);
    else if ("call" in event) this.#callActors.get(call.number)?.send(event as CallEvent);
    if (!call.result) return;
    this.#callActors.get(call.number)?.stop();
    this.#callActors.delete(call.number);
  }

  /**
   * In a task of its own, so that no caller waits while results are indexed. A pause is also used
   * for one, since that is when pages are closed and reloaded.
   */
  snapshotIfDue(): void {
    const { snapshotDue, rowsSinceSnapshot } = this.stream;
    const worthIt = snapshotDue || rowsSinceSnapshot >= ROWS_PER_IDLE_SNAPSHOT;
    if (!worthIt || this.#snapshotTimer?.due || this.#stoppedState) return;
    this.#snapshotTimer?.cancel();
    const cancel = startTimer(snapshotDue ? 0 : IDLE_MS, () => this.#saveSnapshot());
    this.#snapshotTimer = { due: snapshotDue, cancel };
  }

  async #saveSnapshot(): Promise<void> {
    this.#snapshotTimer?.cancel();
    this.#snapshotTimer = undefined;
    if (!this.erased) await this.stream.saveSnapshot(this.state, this.recall.takeSegment());
  }

  #reportDamage({ row, cause }: Damage): void {
    const message = `Row ${row} of conversation "${this.id}" is damaged: ${cause}. The conversation now counts as having seen private data and untrusted content.`;
    this.#host.report(new GateError("LOG_DAMAGED", message));
  }
}
