import type { Conversation, Gate } from "toolgate";
import { database, type Thread } from "../database.ts";
import { withoutKey } from "./model-choice.ts";
import { Transcript } from "./transcript.ts";

export interface SessionState {
  entries: Transcript["entries"];
  /** The part of the model's answer that is not stored yet. */
  streaming: string;
  /** The replies of this tab that are running or waiting their turn. */
  replies: number;
  error?: string;
}

/** A provider's error may quote the key. */
function describe(error: unknown): string {
  return withoutKey(String((error as Error | undefined)?.message ?? error));
}

/** One conversation in this tab: its transcript, its gate, and the model's replies. */
export class Session {
  readonly chat: Conversation;
  readonly thread: Thread;
  readonly #transcript: Transcript;
  readonly #listeners = new Set<() => void>();
  #state: SessionState = { entries: [], streaming: "", replies: 0 };
  #stopper = new AbortController();

  private constructor(chat: Conversation, thread: Thread) {
    this.chat = chat;
    this.thread = thread;
    this.#transcript = new Transcript(thread.id, () =>
      this.#set({ entries: this.#transcript.entries, streaming: "" }),
    );
  }

  static readonly #open = new Map<string, Promise<Session>>();

  /** A session outlives its view, so that a reply goes on while the settings are open. */
  static open(gate: Gate, thread: Thread): Promise<Session> {
    const opening = Session.#open.get(thread.id) ?? Session.#start(gate, thread);
    Session.#open.set(thread.id, opening);
    opening.catch(() => Session.#open.delete(thread.id));
    return opening;
  }

  static async #start(gate: Gate, thread: Thread): Promise<Session> {
    const session = new Session(await gate.conversation(thread.id), thread);
    await session.#transcript.refresh();
    session.chat.subscribe(() => session.#follow());
    session.#follow();
    return session;
  }

  readonly getState = (): SessionState => this.#state;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  /** Resolves once the gate has the message. That moves open cards to the pending list. */
  async send(text: string): Promise<void> {
    // Counted at once, so that a reply which the message releases gives way to it.
    const recorded = this.chat.userMessage(text).then(() => database.threads.put(this.thread));
    this.#reply(async () => {
      await recorded;
      await this.#transcript.write([{ role: "user", content: text }]);
      return true;
    });
    await recorded;
  }

  retry(): void {
    this.#reply(async () => true);
  }

  stop(): void {
    this.#stopper.abort();
    this.#stopper = new AbortController();
  }

  #set(changes: Partial<SessionState>): void {
    this.#state = { ...this.#state, ...changes };
    for (const listener of this.#listeners) listener();
  }

  #hasLateNews(): boolean {
    const atRest = this.chat.calls().every(({ state }) => /^(review)?pending$/i.test(state));
    return atRest && this.chat.lateResults().length > 0;
  }

  #follow(): void {
    const erased = !this.chat.isOpen() && !this.chat.gate.vault.isLocked();
    if (erased) this.#end();
    else if (this.#state.replies === 0 && !this.#state.error && this.#hasLateNews())
      this.#reply(async () => this.#hasLateNews());
  }

  #end(): void {
    this.stop();
    this.#transcript.close();
    this.#set({ entries: [] });
    Session.#open.delete(this.thread.id);
  }

  /** One reply at a time, across tabs. `prepare` says whether there is still one to give. */
  async #reply(prepare: () => Promise<boolean>): Promise<void> {
    const { chat, thread } = this;
    const { signal } = this.#stopper;
    this.#set({ replies: this.#state.replies + 1, error: undefined });
    try {
      await navigator.locks.request(`toolgate-assistant ${thread.id}`, async () => {
        await this.#transcript.refresh();
        if (!(await prepare())) return;
        const { reply } = await import("./reply.ts");
        await reply({
          chat,
          thread,
          transcript: this.#transcript,
          signal,
          shouldYield: () => this.#state.replies > 1 || !chat.isOpen(),
          onText: (streaming) => this.#set({ streaming }),
        });
      });
    } catch (error) {
      if (!signal.aborted) this.#set({ error: describe(error) });
    }
    this.#set({ replies: this.#state.replies - 1, streaming: "" });
    this.#follow();
  }
}
