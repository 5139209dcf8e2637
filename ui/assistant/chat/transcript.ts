import type { ModelMessage } from "ai";
import type { Gate } from "toolgate";
import { database, type StoredMessage } from "../database.ts";

export type Entry = { key: string } & (
  | { kind: "user" | "assistant"; text: string }
  | { kind: "call"; callId: string }
);

const ROWS_PER_READ = 500;

function entriesOf({ key, message: { role, content }, hidden }: StoredMessage): Entry[] {
  if (hidden || (role !== "user" && role !== "assistant")) return [];
  const parts = typeof content === "string" ? [{ type: "text", text: content } as const] : content;
  return parts.flatMap((part, index): Entry | [] => {
    if (part.type === "tool-call")
      return { key: `call ${part.toolCallId}`, kind: "call", callId: part.toolCallId };
    const isText = part.type === "text" && part.text.trim();
    return isText ? { key: `${key}.${index}`, kind: role, text: part.text.trim() } : [];
  });
}

/** One conversation's messages, stored in IndexedDB and kept the same in every tab. */
export class Transcript {
  entries: readonly Entry[] = [];
  readonly #thread: string;
  readonly #onChange: () => void;
  readonly #tabs: BroadcastChannel;
  readonly #rows = new Map<number, { message: ModelMessage; entries: Entry[] }>();
  #lastKey = 0;

  constructor(thread: string, onChange: () => void) {
    this.#thread = thread;
    this.#onChange = onChange;
    this.#tabs = new BroadcastChannel(`toolgate-assistant ${thread}`);
    this.#tabs.onmessage = () => this.refresh();
  }

  messages(): ModelMessage[] {
    return Array.from(this.#rows.values(), ({ message }) => message);
  }

  /** Reads what is new. Only the last row can have changed. */
  async refresh(): Promise<void> {
    let rows: StoredMessage[];
    do {
      rows = await database.messages
        .where("[thread+key]")
        .between([this.#thread, this.#lastKey], [this.#thread, Infinity])
        .limit(ROWS_PER_READ)
        .toArray();
      for (const row of rows) {
        this.#rows.set(row.key, { message: row.message, entries: entriesOf(row) });
        this.#lastKey = row.key;
      }
    } while (rows.length === ROWS_PER_READ);
    this.entries = [...this.#rows.values()].flatMap(({ entries }) => entries);
    this.#onChange();
  }

  /** Appends the messages, the first in place of row `replace`, and returns the last one's key. */
  async write(
    messages: ModelMessage[],
    { replace, hidden }: { replace?: number; hidden?: boolean } = {},
  ): Promise<number> {
    const key = await database.messages.bulkPut(
      messages.map((message, index) => ({
        ...(index === 0 && replace !== undefined && { key: replace }),
        thread: this.#thread,
        message,
        hidden,
      })),
    );
    this.#tabs.postMessage("changed");
    await this.refresh();
    return key;
  }

  close(): void {
    this.#tabs.close();
    this.#rows.clear();
    this.entries = [];
  }
}

/** Deletes the transcripts of the conversations that the gate has erased. */
export async function dropErasedTranscripts(gate: Gate): Promise<void> {
  const threads = await database.threads.toCollection().primaryKeys();
  const kept = new Set((await gate.conversations()).map(({ id }) => id));
  const erased = threads.filter((id) => !kept.has(id));
  await database.messages.where("thread").anyOf(erased).delete();
  await database.threads.bulkDelete(erased);
}
