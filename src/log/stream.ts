import type { Damage } from "../../machines/conversation-state.ts";
import { assertKnownVersion, type EventOf, FORMAT_VERSION } from "../../machines/events.ts";
import {
  importKey,
  NO_TAG,
  openRow,
  randomBytes,
  seal,
  sealRow,
  startsWithTag,
  tagOf,
  unseal,
} from "./cipher.ts";
import type { Bytes, Connection, Row, StreamKey } from "./store.ts";

const PAGE_ROWS = 160;
const PAGE_SEGMENTS = 32;
const ROWS_PER_SNAPSHOT = 200;
const BYTES_PER_SNAPSHOT = 1_000_000;

/** The events of one row. Where rows are unreadable, one `log.damaged` stands in for them. */
export interface Batch<Event> {
  seq: number;
  events: (Event | EventOf<"log.damaged">)[];
}

interface Head {
  seq: number;
  tag: Bytes;
}

interface Snapshot<State> {
  v: number;
  seq: number;
  tag: number[];
  state: State;
}

/** A cache entry that covers the rows after `from`, up to its own position. */
interface Segment<Content> {
  from: number;
  content: Content;
}

export function damaged(row: number, cause: string): EventOf<"log.damaged"> {
  return { v: FORMAT_VERSION, at: 0, type: "log.damaged", row, cause };
}

/** One chain of encrypted rows under its own key, and how far this tab has read it. */
export class Stream<Event extends { v: number; at: number }> {
  readonly name: string;
  /** The key to store with the next row, while the store has no usable one. */
  unsavedKey?: StreamKey & { replaces: boolean };
  readonly #connection: Connection;
  readonly #master: CryptoKey;
  #key!: CryptoKey;
  #head: Head = { seq: 0, tag: NO_TAG };
  #snapshotSeq = 0;
  #bytesSinceSnapshot = 0;

  /** Call `load` before anything but `updatedAt`. */
  constructor(connection: Connection, master: CryptoKey, name: string) {
    this.#connection = connection;
    this.#master = master;
    this.name = name;
  }

  get seq(): number {
    return this.#head.seq;
  }

  /** Takes the stored key, which another tab may just have made, or else makes one. */
  async refreshKey(): Promise<void> {
    if (this.#key && !this.unsavedKey) return;
    const place = ["key", this.name];
    const stored = await this.#connection.key(this.name);
    const raw = stored && (await unseal(this.#master, place, stored.wrapped));
    if (raw) {
      this.#key = await importKey(raw);
      this.unsavedKey = undefined;
    } else if (!this.unsavedKey) {
      const fresh = randomBytes(32);
      const [key, wrapped] = await Promise.all([
        importKey(fresh),
        seal(this.#master, place, fresh),
      ]);
      this.#key = key;
      this.unsavedKey = { stream: this.name, wrapped, replaces: stored !== undefined };
    }
  }

  nextRow(events: readonly Event[]): Promise<Row> {
    return sealRow(this.#key, "rows", this.name, this.seq + 1, events, this.#head.tag);
  }

  /** Moves past a row that has been stored or read. */
  advance(row: Row): void {
    this.#head = { seq: row.seq, tag: tagOf(row) };
    this.#bytesSinceSnapshot += row.data?.length ?? 0;
  }

  /** Reads and verifies the rows that this tab has not seen. */
  async catchUp(apply: (batch: Batch<Event>) => void, firstPage?: Row[]): Promise<void> {
    const advancing = (batch: Batch<Event>, row: Row): void => {
      this.advance(row);
      apply(batch);
    };
    await this.#read(this.#head, Infinity, advancing, firstPage);
  }

  /** Reads and verifies every row up to `last`, a page at a time. */
  async readAll(apply: (batch: Batch<Event>) => void, last: number = this.seq): Promise<void> {
    const reached = await this.#read({ seq: 0, tag: NO_TAG }, last, apply);
    if (reached < last) apply({ seq: last, events: [damaged(reached + 1, "it is missing")] });
  }

  async #read(
    after: Head,
    last: number,
    apply: (batch: Batch<Event>, row: Row) => void,
    firstPage?: Row[],
  ): Promise<number> {
    let { seq, tag } = after;
    let inDamage = false;
    const pageAfter = (position: number): Promise<Row[]> =>
      this.#connection.rows(this.name, position + 1, PAGE_ROWS);
    for (let page = firstPage ?? (await pageAfter(seq)); page.length > 0; ) {
      const end = (page.at(-1) as Row).seq;
      const rows = page.filter((row) => row.seq <= last);
      // The key and the first row are stored together, so rows mean that the key can be had.
      await this.refreshKey();
      // The store reads on while this page is decrypted and applied. Its failure is awaited below.
      const next = page.length >= PAGE_ROWS && end < last ? pageAfter(end) : undefined;
      next?.catch(() => {});
      const contents = await Promise.all(
        rows.map((row) => openRow<Event[]>(this.#key, "rows", row)),
      );
      for (const [index, row] of rows.entries()) {
        const events = contents[index];
        assertKnownVersion(events?.[0]?.v, "The log");
        let fault: EventOf<"log.damaged"> | undefined;
        if (row.seq !== seq + 1) fault = damaged(seq + 1, "it is missing");
        else if (!events) fault = damaged(row.seq, "it was edited or moved, or its key is lost");
        else if (!startsWithTag(row.data, tag))
          fault = damaged(row.seq, "it does not follow the row before it");
        apply(
          {
            seq: row.seq,
            events: fault && !inDamage ? [fault, ...(events ?? [])] : (events ?? []),
          },
          row,
        );
        inDamage = !events;
        [seq, tag] = [row.seq, tagOf(row)];
      }
      page = (await next) ?? [];
    }
    return seq;
  }

  async eventsAt(seq: number): Promise<Event[] | undefined> {
    const [row] = await this.#connection.rows(this.name, seq, 1);
    return row?.seq === seq ? openRow(this.#key, "rows", row) : undefined;
  }

  async updatedAt(): Promise<number | undefined> {
    await this.refreshKey();
    const row = await this.#connection.lastRow(this.name);
    return row && (await openRow<Event[]>(this.#key, "rows", row))?.at(-1)?.at;
  }

  /**
   * Reads the snapshot, if a sound one exists, and the rows after it. Damage that the rows alone
   * would not show goes to `distrust`, before the rows that were written since.
   */
  async load<State>(
    resume: (state: State) => void,
    distrust: (damage: Damage) => void,
    apply: (batch: Batch<Event>) => void,
  ): Promise<void> {
    const [[entry]] = await Promise.all([
      this.#connection.cache(this.name, 0, 1),
      this.refreshKey(),
    ]);
    const cached =
      entry?.seq === 0 ? await openRow<Snapshot<State>>(this.#key, "cache", entry) : undefined;
    if (cached?.v !== FORMAT_VERSION) {
      await this.catchUp(apply);
      if (await this.#lostRows()) distrust({ row: 1, cause: "it is missing" });
      return;
    }
    const { seq, state } = cached;
    this.#head = { seq, tag: new Uint8Array(cached.tag) };
    this.#snapshotSeq = seq;
    resume(state);
    // The snapshot proves that its own row once existed.
    const page = await this.#connection.rows(this.name, seq, PAGE_ROWS + 1);
    const sound = page[0]?.seq === seq && startsWithTag(tagOf(page[0]), this.#head.tag);
    if (!sound) distrust({ row: seq, cause: "it is missing or was replaced" });
    await this.catchUp(
      apply,
      page.filter((row) => row.seq > seq),
    );
  }

  /** A key and its first row are stored together, so a key alone means that the rows were removed. */
  async #lostRows(): Promise<boolean> {
    const hadKey = !this.unsavedKey || this.unsavedKey.replaces;
    // Asked again, as another tab may have erased the stream since.
    return this.seq === 0 && hadKey && (await this.#connection.key(this.name)) !== undefined;
  }

  get rowsSinceSnapshot(): number {
    return this.seq - this.#snapshotSeq;
  }

  get snapshotDue(): boolean {
    return (
      this.rowsSinceSnapshot >= ROWS_PER_SNAPSHOT || this.#bytesSinceSnapshot >= BYTES_PER_SNAPSHOT
    );
  }

  /** Caches the state at the head, and `content` about the rows since the last snapshot. */
  saveSnapshot(state: unknown, content?: unknown): Promise<void> {
    const { seq, tag } = this.#head;
    const entries = new Map<number, Snapshot<unknown> | Segment<unknown>>([
      [0, { v: FORMAT_VERSION, seq, tag: [...tag], state }],
    ]);
    if (content) entries.set(seq, { from: this.#snapshotSeq, content });
    this.#snapshotSeq = seq;
    this.#bytesSinceSnapshot = 0;
    return this.#cache(entries);
  }

  /** Replaces lost segments with one that covers every row up to `last`. */
  saveSegment(last: number, content: unknown): Promise<void> {
    return this.#cache(new Map([[last, { from: 0, content }]]));
  }

  async #cache(entries: ReadonlyMap<number, Snapshot<unknown> | Segment<unknown>>): Promise<void> {
    try {
      const sealed = [...entries].map(([seq, entry]) =>
        sealRow(this.#key, "cache", this.name, seq, entry),
      );
      await this.#connection.putCache(this.name, await Promise.all(sealed));
    } catch {
      // Only a cache: without it, opening reads the rows.
    }
  }

  /** Hands over, in order, the contents that cover all rows up to `last`. False if any is missing. */
  async readSegments<Content>(last: number, take: (content: Content) => void): Promise<boolean> {
    let covered = 0;
    for (let from = 1; covered < last; ) {
      const page = (await this.#connection.cache(this.name, from, PAGE_SEGMENTS)).filter(
        ({ seq }) => seq <= last,
      );
      if (page.length === 0) return false;
      for (const entry of page) {
        const segment = await openRow<Segment<Content>>(this.#key, "cache", entry);
        from = entry.seq + 1;
        // Two tabs may leave segments that overlap, which does no harm.
        if (!segment || segment.from > covered) continue;
        take(segment.content);
        covered = entry.seq;
      }
    }
    return true;
  }
}
