import type { GateError } from "../../catalog/errors.ts";

export type Bytes = Uint8Array<ArrayBuffer>;

/** One commit of one stream, encrypted. Positions count from 1. */
export interface Row {
  stream: string;
  seq: number;
  data: Bytes;
}

/** A stream's key, wrapped by the master key. */
export interface StreamKey {
  stream: string;
  wrapped: Bytes;
}

/** The master key, wrapped by a device key or by a key derived from a passphrase. */
export type VaultRecord = { format: number; revision: number; wrapped: Bytes } & (
  | { deviceKey: CryptoKey }
  | { salt: Bytes; iterations: number }
);

/** Applied in one durable transaction, or not at all. */
export interface Commit {
  /** Conflicts when a position is taken. */
  rows: Row[];
  /** Conflicts when a stream already has a key. */
  keys?: StreamKey[];
  /** Conflicts when this position is taken. */
  unless?: { stream: string; seq: number };
  /** Streams whose key, rows and cache are deleted first. */
  erase?: string[];
}

/** What other tabs are told. */
export type Notice =
  | { type: "appended"; streams: string[] }
  // A tab that keeps losing the race to write asks the others to wait until this owner is gone.
  | { type: "yield"; owner: string }
  | { type: "vault" }
  | { type: "lock" };

export interface StoreListener {
  notice(notice: Notice): void;
  /** The store is blocked, or was closed or deleted under the gate. */
  fault(error: GateError): void;
}

/** One gate's connection. It sees only ciphertext, and rejects only with `GateError`. */
export interface Connection {
  /** False on a conflict. */
  commit(commit: Commit): Promise<boolean>;
  /** Up to `limit` rows from position `from` on, in order. */
  rows(stream: string, from: number, limit: number): Promise<Row[]>;
  lastRow(stream: string): Promise<Row | undefined>;
  key(stream: string): Promise<StreamKey | undefined>;
  replaceKey(key: StreamKey): Promise<void>;
  /** Every stream that has a key. */
  streams(): Promise<string[]>;
  /** Entries that the rows can always rebuild, from `from` on. */
  cache(stream: string, from: number, limit: number): Promise<Row[]>;
  /** Overwrites, and does nothing for a stream without a key. Need not be durable. */
  putCache(stream: string, entries: Row[]): Promise<void>;
  vault(): Promise<VaultRecord | undefined>;
  /** False unless `record.revision` is one more than the stored one, or 1 for the first. */
  putVault(record: VaultRecord): Promise<boolean>;
  /** Tells every other connection. */
  announce(notice: Notice): void;
  /** Marks an owner as alive until the returned function is called or its tab dies. */
  hold(owner: string): Promise<() => void>;
  isHeld(owner: string): Promise<boolean>;
  /** Resolves once the owner is gone; never, if the signal aborts first. */
  whenGone(owner: string, signal: AbortSignal): Promise<void>;
  close(): void;
}

/** Where the log lives. Several gates may share one, as tabs do. */
export interface Store {
  connect(listener: StoreListener): Promise<Connection>;
}
