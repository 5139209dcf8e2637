import { GateError } from "../../catalog/errors.ts";
import { FORMAT_VERSION, type Unstamped } from "../../machines/events.ts";
import type { Batch, Stream } from "./stream.ts";

export interface Stamped {
  v: number;
  at: number;
}

/** Keeps the fold of one stream up to date. */
export interface Follower<State, Event extends Stamped> {
  readonly stream: Stream<Event>;
  readonly state: State;
  /** Its stream was erased, and any rows under that name are another conversation's. */
  readonly erased?: boolean;
  evolve(state: State, event: Event): State;
  /** Takes a row that is durable. */
  apply(batch: Batch<Event>): void;
  /** Called once all the rows of a commit, or of a catch-up, have been applied. */
  settled(): void;
}

export type AnyFollower = Follower<unknown, Stamped>;

interface Draft {
  state: unknown;
  events: Stamped[];
}

/** A conversation that is still closing and its next opening both follow one stream. */
export class StreamInUse extends Error {}

/** The events that one commit will store, and the states that they will lead to. */
export class Transaction {
  readonly now: number;
  readonly drafts = new Map<AnyFollower, Draft>();
  readonly erased: string[] = [];
  readonly whenDurable: (() => void)[] = [];
  readonly #writers = new Map<string, AnyFollower>();
  #undo: (() => void)[] = [];

  constructor(now: number) {
    this.now = now;
  }

  stateOf<State, Event extends Stamped>(follower: Follower<State, Event>): State {
    return (this.drafts.get(follower)?.state ?? follower.state) as State;
  }

  eventsOf<State, Event extends Stamped>(follower: Follower<State, Event>): readonly Event[] {
    return (this.drafts.get(follower)?.events ?? []) as Event[];
  }

  /** Throws, and adds nothing, when the fold cannot take the event. */
  emit<State, Event extends Stamped>(
    follower: Follower<State, Event>,
    event: NoInfer<Unstamped<Event>>,
  ): void {
    if (!this.drafts.has(follower)) this.#reserve(follower);
    const stamped = { v: FORMAT_VERSION, at: this.now, ...event } as unknown as Event;
    const before = this.stateOf(follower);
    const state = follower.evolve(before, stamped);
    const draft = this.drafts.get(follower) ?? { state, events: [] };
    this.drafts.set(follower, draft);
    draft.state = state;
    draft.events.push(stamped);
    this.#undo.push(() => {
      draft.state = before;
      draft.events.pop();
      if (draft.events.length === 0) this.drafts.delete(follower);
    });
  }

  /** Runs one job. If it throws, all that it added is taken back. */
  attempt<Result>(job: (tx: Transaction) => Result): Result {
    const [erased, callbacks] = [this.erased.length, this.whenDurable.length];
    this.#undo = [];
    try {
      return job(this);
    } catch (error) {
      for (const undo of this.#undo.reverse()) undo();
      this.erased.length = erased;
      this.whenDurable.length = callbacks;
      throw error;
    }
  }

  #reserve(follower: AnyFollower): void {
    const { name } = follower.stream;
    if (follower.erased) throw new GateError("CLOSED", `The stream "${name}" was erased.`);
    // Two followers would give their rows the same position.
    const writer = this.#writers.get(name);
    if (writer && this.drafts.has(writer)) throw new StreamInUse(`${name} has another writer.`);
    this.#writers.set(name, follower);
  }
}
