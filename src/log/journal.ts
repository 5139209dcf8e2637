import { GateError } from "../../catalog/errors.ts";
import type { Connection, Row, StreamKey } from "./store.ts";
import { type AnyFollower, StreamInUse, Transaction } from "./transaction.ts";

const MOST_CONFLICTS = 1_000;
const CONFLICTS_BEFORE_CLAIM = 3;
const LONGEST_YIELD_MS = 1_000;

interface Job {
  decide(tx: Transaction): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

async function catchUp(follower: AnyFollower): Promise<void> {
  const { stream } = follower;
  const before = stream.seq;
  await stream.refreshKey();
  await stream.catchUp((batch) => follower.apply(batch));
  if (stream.seq > before) follower.settled();
}

/**
 * The one path to the log. Jobs that wait together share a transaction. When another tab got
 * there first, the journal reads its rows and the jobs decide again.
 */
export class Journal {
  readonly #connection: Connection;
  /** Every commit is conditional on this stream's head, so a revocation in any tab holds. */
  readonly #settings: AnyFollower;
  readonly #now: () => number;
  #jobs: Job[] = [];
  readonly #stale = new Set<AnyFollower>();
  #working: Promise<void> | undefined;
  #yielding: Promise<unknown> | undefined;
  #releaseTurn: (() => void) | undefined;

  constructor(connection: Connection, settings: AnyFollower, now: () => number) {
    this.#connection = connection;
    this.#settings = settings;
    this.#now = now;
  }

  /** Resolves once the job's events are durable. The job may run again, so it only emits. */
  commit<Result>(decide: (tx: Transaction) => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#jobs.push({ decide, resolve, reject });
      this.#working ??= Promise.resolve().then(() => this.#work());
    });
  }

  /** Reads what other tabs have added to these streams. */
  refresh(...followers: AnyFollower[]): Promise<void> {
    for (const follower of followers) this.#stale.add(follower);
    return this.commit(() => undefined);
  }

  /** Holds back the next commit while another tab has its turn, but not for a frozen one. */
  yieldTo(owner: string): void {
    const signal = AbortSignal.timeout(LONGEST_YIELD_MS);
    const timedOut = new Promise((resolve) => signal.addEventListener("abort", resolve));
    this.#yielding = Promise.race([this.#connection.whenGone(owner, signal), timedOut]);
  }

  async idle(): Promise<void> {
    while (this.#working) await this.#working;
  }

  async #work(): Promise<void> {
    while (this.#jobs.length > 0) {
      if (this.#yielding) await this.#yielding;
      this.#yielding = undefined;
      const jobs = this.#jobs;
      this.#jobs = [];
      try {
        await this.#settle(jobs);
      } catch (error) {
        for (const job of jobs) job.reject(error);
      }
      this.#releaseTurn?.();
      this.#releaseTurn = undefined;
    }
    this.#working = undefined;
  }

  async #settle(jobs: Job[]): Promise<void> {
    for (let conflicts = 0; conflicts < MOST_CONFLICTS; conflicts++) {
      if (conflicts === CONFLICTS_BEFORE_CLAIM) this.#releaseTurn = await this.#claimTurn();
      if (this.#stale.size > 0) await this.#catchUp();
      const tx = new Transaction(this.#now());
      const postponed: Job[] = [];
      const outcomes = jobs.map((job) => {
        try {
          const result = tx.attempt(job.decide);
          return () => job.resolve(result);
        } catch (error) {
          if (error instanceof StreamInUse && tx.drafts.size > 0) return () => postponed.push(job);
          return () => job.reject(error);
        }
      });
      if (await this.#store(tx)) {
        for (const deliver of outcomes) deliver();
        this.#jobs.unshift(...postponed);
        return;
      }
      for (const follower of [this.#settings, ...tx.drafts.keys()]) this.#stale.add(follower);
    }
    throw new GateError(
      "STORE_FAILED",
      `The log could not be written: ${MOST_CONFLICTS} tries met another writer.`,
    );
  }

  /** The settings first, since they tell which conversations have been erased. */
  async #catchUp(): Promise<void> {
    const followers = [...this.#stale].filter((follower) => follower !== this.#settings);
    this.#stale.clear();
    await catchUp(this.#settings);
    const reads = followers.filter(({ erased }) => !erased).map(catchUp);
    // A read that outlived another's failure would overlap the next, and apply its rows twice.
    await Promise.allSettled(reads);
    await Promise.all(reads);
  }

  /** Asks the other tabs to wait, until the returned function is called. */
  async #claimTurn(): Promise<() => void> {
    const owner = crypto.randomUUID();
    const release = await this.#connection.hold(owner);
    this.#connection.announce({ type: "yield", owner });
    return release;
  }

  async #store(tx: Transaction): Promise<boolean> {
    const drafts = [...tx.drafts];
    const rows = await Promise.all(
      drafts.map(([{ stream }, { events }]) => stream.nextRow(events)),
    );
    if (rows.length > 0) {
      const keys: StreamKey[] = [];
      const kept: Row[] = [];
      for (const [index, [{ stream }]] of drafts.entries()) {
        // What meets an erasure goes with it, or its row would be left behind without a key.
        if (tx.erased.includes(stream.name)) continue;
        kept.push(rows[index] as Row);
        if (!stream.unsavedKey) continue;
        const { replaces, ...key } = stream.unsavedKey;
        if (replaces) await this.#connection.replaceKey(key);
        else keys.push(key);
      }
      const { name, seq } = this.#settings.stream;
      const unless = tx.drafts.has(this.#settings) ? undefined : { stream: name, seq: seq + 1 };
      if (!(await this.#connection.commit({ rows: kept, keys, unless, erase: tx.erased })))
        return false;
      this.#connection.announce({ type: "appended", streams: rows.map((row) => row.stream) });
    }
    for (const callback of tx.whenDurable) callback();
    for (const [index, [follower, { events }]] of drafts.entries()) {
      const row = rows[index] as Row;
      follower.stream.unsavedKey = undefined;
      follower.stream.advance(row);
      follower.apply({ seq: row.seq, events });
    }
    for (const [follower] of drafts) follower.settled();
    return true;
  }
}
