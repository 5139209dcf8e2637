import { GateError } from "../../catalog/errors.ts";
import { processOwners } from "./owners.ts";
import type { Connection, Row, Store, StoreListener, StreamKey, VaultRecord } from "./store.ts";

/** Rows by stream. A row's position is its index. */
type Table = Map<string, Row[]>;

function put(table: Table, row: Row): void {
  const rows = table.get(row.stream) ?? [];
  rows[row.seq] = row;
  table.set(row.stream, rows);
}

function range(table: Table, stream: string, from: number, limit: number): Row[] {
  const rows = table.get(stream) ?? [];
  const found: Row[] = [];
  for (let seq = from; seq < rows.length && found.length < limit; seq++) {
    const row = rows[seq];
    if (row) found.push(row);
  }
  return found;
}

/** A log that lasts as long as this object. Gates that share it behave like tabs. */
export function memoryStore(): Store {
  const rows: Table = new Map();
  const cache: Table = new Map();
  const keys = new Map<string, StreamKey>();
  const listeners = new Set<StoreListener>();
  let vault: VaultRecord | undefined;

  async function connect(listener: StoreListener): Promise<Connection> {
    listeners.add(listener);
    const open =
      <Args extends unknown[], Result>(action: (...args: Args) => Result) =>
      async (...args: Args): Promise<Result> => {
        if (!listeners.has(listener))
          throw new GateError("STORE_UNAVAILABLE", "The log is closed.");
        return action(...args);
      };
    return {
      ...processOwners,
      commit: open((commit) => {
        const taken = [...commit.rows, commit.unless].some(
          (at) => at && rows.get(at.stream)?.[at.seq],
        );
        if (taken || commit.keys?.some((key) => keys.has(key.stream))) return false;
        for (const stream of commit.erase ?? [])
          for (const table of [rows, cache, keys]) table.delete(stream);
        for (const key of commit.keys ?? []) keys.set(key.stream, key);
        for (const row of commit.rows) put(rows, row);
        return true;
      }),
      rows: open((stream, from, limit) => range(rows, stream, from, limit)),
      lastRow: open((stream) => rows.get(stream)?.at(-1)),
      key: open((stream) => keys.get(stream)),
      replaceKey: open((key) => void keys.set(key.stream, key)),
      streams: open(() => [...keys.keys()]),
      cache: open((stream, from, limit) => range(cache, stream, from, limit)),
      putCache: open((stream, entries) => {
        if (keys.has(stream)) for (const entry of entries) put(cache, entry);
      }),
      vault: open(() => vault),
      putVault: open((record) => {
        if (record.revision !== (vault?.revision ?? 0) + 1) return false;
        vault = record;
        return true;
      }),
      announce(notice) {
        for (const other of listeners)
          if (other !== listener) queueMicrotask(() => other.notice(notice));
      },
      close: () => void listeners.delete(listener),
    };
  }

  return { connect };
}
