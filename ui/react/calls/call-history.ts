import type { Call } from "../../../machines/call.ts";
import { evolve, NEW_CONVERSATION } from "../../../machines/conversation-state.ts";
import type { Conversation, Unsubscribe } from "../../../src/api.ts";

/** A call's number, or its id, which means the latest call with that id. */
export type CallKey = number | string;

const LIST = Symbol("the list of calls");
const EVENTS_PER_TASK = 500;
const ROWS_PER_TASK = 20;

const nextTask = (): Promise<void> => new Promise((go) => setTimeout(go));

/** Every call of a conversation, finished ones included, with listeners for each call. */
export class CallHistory {
  readonly conversation: Conversation;
  readonly #calls = new Map<CallKey, Call>();
  readonly #listeners = new Map<CallKey | symbol, Set<() => void>>();
  #numbers: readonly number[] | undefined;
  #connected = false;
  #loading: AbortController | undefined;

  constructor(conversation: Conversation) {
    this.conversation = conversation;
  }

  /** Follows the conversation, and forgets every call while that is locked or erased. */
  connect(): Unsubscribe {
    const { conversation } = this;
    this.#connected = true;
    const subscriptions = [
      conversation.onCall((call) => this.#keep(call)),
      conversation.subscribe(() => (conversation.isOpen() ? this.#load() : this.#forget())),
    ];
    this.#load();
    return () => {
      this.#connected = false;
      for (const unsubscribe of subscriptions) unsubscribe();
      this.#forget();
    };
  }

  get(key: CallKey): Call | undefined {
    return this.#calls.get(key);
  }

  numbers(): readonly number[] {
    this.#numbers ??= [...this.#calls.keys()]
      .filter((key) => typeof key === "number")
      .sort((a, b) => a - b);
    return this.#numbers;
  }

  /** Without a key, the listener hears when the list grows or empties. */
  subscribe(listener: () => void, key: CallKey | symbol = LIST): Unsubscribe {
    const listeners = this.#listeners.get(key) ?? new Set();
    this.#listeners.set(key, listeners.add(listener));
    this.#load();
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) this.#listeners.delete(key);
    };
  }

  #tell(key: CallKey | symbol): void {
    for (const listener of this.#listeners.get(key) ?? []) listener();
  }

  #store(call: Call): void {
    if (!this.#calls.has(call.number)) this.#numbers = undefined;
    this.#calls.set(call.number, call);
    if (call.number >= (this.get(call.id)?.number ?? 0)) this.#calls.set(call.id, call);
  }

  #keep(call: Call): void {
    const isNew = !this.#calls.has(call.number);
    this.#store(call);
    this.#tell(call.number);
    this.#tell(call.id);
    if (isNew) this.#tell(LIST);
  }

  #forget(): void {
    this.#loading?.abort();
    this.#loading = undefined;
    this.#calls.clear();
    this.#numbers = undefined;
    for (const key of [...this.#listeners.keys()]) this.#tell(key);
  }

  /** The log is read once, and only if something shows calls. */
  #load(): void {
    const wanted = this.#connected && this.#listeners.size > 0;
    if (this.#loading || !wanted || !this.conversation.isOpen()) return;
    this.#loading = new AbortController();
    const { signal } = this.#loading;
    for (const call of this.conversation.calls()) this.#keep(call);
    this.#read(signal).catch((error) => signal.aborted || console.error(error));
  }

  async #read(signal: AbortSignal): Promise<void> {
    const stored = new Map<number, Call>();
    let state = NEW_CONVERSATION;
    for (const [index, event] of (await this.conversation.events()).entries()) {
      if (index % EVENTS_PER_TASK === EVENTS_PER_TASK - 1) await nextTask();
      state = evolve(state, event, (call) => stored.set(call.number, call));
    }
    signal.throwIfAborted();
    // What came in live meanwhile is newer.
    for (const call of stored.values()) if (!this.#calls.has(call.number)) this.#store(call);
    // Each row renders as soon as it is told, so they are told a few at a time.
    for (const [index, key] of [...this.#listeners.keys()].entries()) {
      if (index % ROWS_PER_TASK === ROWS_PER_TASK - 1) await nextTask();
      this.#tell(key);
    }
  }
}
