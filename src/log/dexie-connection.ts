import { Dexie, type DexieOptions, type Table } from "dexie";
import { GateError, messageOf } from "../../catalog/errors.ts";
import { assertKnownVersion, FORMAT_VERSION } from "../../machines/events.ts";
import { processOwners, webLockOwners } from "./owners.ts";
import type { Commit, Connection, Row, StoreListener, StreamKey, VaultRecord } from "./store.ts";

type Rows = Table<Row, [string, number]>;
type Database = Dexie & {
  rows: Rows;
  cache: Rows;
  keys: Table<StreamKey, string>;
  vault: Table<VaultRecord, number>;
};

const SCHEMA = { rows: "[stream+seq]", cache: "[stream+seq]", keys: "stream", vault: "" };
const OPTIONS: DexieOptions = {
  autoOpen: false,
  cache: "disabled",
  chromeTransactionDurability: "strict",
};
const VAULT_KEY = 1;

function hasName(error: unknown, name: string): boolean {
  const { name: own, inner } = Object(error);
  return own === name || (inner !== undefined && inner !== error && hasName(inner, name));
}

function translate(cause: unknown): never {
  if (cause instanceof GateError) throw cause;
  if (hasName(cause, "QuotaExceededError")) {
    throw new GateError(
      "STORE_FULL",
      "The log could not be written: storage is full. Free some space, or erase conversations.",
      { cause },
    );
  }
  const unavailable = [
    "DatabaseClosedError",
    "OpenFailedError",
    "InvalidStateError",
    "SecurityError",
  ];
  const code = unavailable.some((name) => hasName(cause, name))
    ? "STORE_UNAVAILABLE"
    : "STORE_FAILED";
  throw new GateError(code, `The log cannot be used: ${messageOf(cause)}`, { cause });
}

function from(table: Rows, stream: string, seq: number): ReturnType<Rows["toCollection"]> {
  return table.where(":id").between([stream, seq], [stream, Infinity]);
}

/** Undefined when there is nothing in it yet. */
async function openExisting(name: string): Promise<Dexie | undefined> {
  if (!(await indexedDB.databases()).some((database) => database.name === name)) return undefined;
  // Without a schema, since with one Dexie would delete every table that it does not know.
  const db = await new Dexie(name, OPTIONS).open();
  const tables = db.tables.map((table) => table.name);
  const ours = Object.keys(SCHEMA).every((table) => tables.includes(table));
  if (ours && Math.floor(db.verno) === FORMAT_VERSION) return db;
  db.close();
  assertKnownVersion(Math.floor(db.verno), `The database "${name}"`);
  if (ours || tables.length === 0) return undefined;
  throw new GateError(
    "STORE_UNAVAILABLE",
    `The database "${name}" is not a toolgate log. Give indexedDbStore another name.`,
  );
}

function create(name: string, listener: StoreListener): Promise<Dexie> {
  const db = new Dexie(name, OPTIONS);
  db.version(FORMAT_VERSION).stores(SCHEMA);
  db.on("blocked", () => {
    listener.fault(
      new GateError(
        "STORE_BLOCKED",
        `Another tab blocks the upgrade of "${name}". Close it to go on.`,
      ),
    );
  });
  return db.open();
}

async function open(name: string, listener: StoreListener): Promise<Database> {
  // Otherwise Dexie closes the log when the page enters the back/forward cache.
  Object.assign(Dexie, { disableBfCache: true });
  const db = (await openExisting(name)) ?? (await create(name, listener));
  return Object.defineProperties(
    db,
    Object.fromEntries(Object.keys(SCHEMA).map((table) => [table, { value: db.table(table) }])),
  ) as Database;
}

function rangeOf(stream: string, seq: number): IDBKeyRange {
  return IDBKeyRange.bound([stream, seq], [stream, Infinity]);
}

/**
 * The one hot path, so it skips Dexie's layers. It does not call `commit()`, after which a
 * transaction can no longer be aborted.
 */
function write(db: Database, { rows, keys = [], unless, erase = [] }: Commit): Promise<boolean> {
  return new Promise<boolean>((resolve, reject) => {
    if (!db.isOpen()) throw new Dexie.DatabaseClosedError();
    const tables = keys.length + erase.length > 0 ? ["rows", "keys", "cache"] : "rows";
    const tx = db.backendDB().transaction(tables, "readwrite", { durability: "strict" });
    tx.oncomplete = () => resolve(true);
    let taken = false;
    tx.onabort = () =>
      taken || hasName(tx.error, "ConstraintError") ? resolve(false) : reject(tx.error);
    const table = tx.objectStore("rows");
    if (unless) {
      const probe = table.getKey([unless.stream, unless.seq]);
      probe.onsuccess = () => {
        taken = probe.result !== undefined;
        if (taken) tx.abort();
      };
    }
    for (const stream of erase) {
      table.delete(rangeOf(stream, 0));
      tx.objectStore("cache").delete(rangeOf(stream, 0));
      tx.objectStore("keys").delete(stream);
    }
    for (const key of keys) tx.objectStore("keys").add(key);
    for (const row of rows) table.add(row);
  }).catch(translate);
}

export async function connectDexie(name: string, listener: StoreListener): Promise<Connection> {
  const db = await open(name, listener).catch(translate);
  const channel = new BroadcastChannel(`toolgate:${name}`);
  channel.onmessage = ({ data }) => listener.notice(data);
  let closed = false;

  const close = (): void => {
    if (closed) return;
    closed = true;
    channel.close();
    db.close({ disableAutoOpen: true });
  };
  // Reopening could find an empty database, in which every conversation would look clean.
  const lose = (how: string): false => {
    if (!closed)
      listener.fault(
        new GateError(
          "STORE_UNAVAILABLE",
          `The log was ${how}. Calls are refused until the page reloads.`,
        ),
      );
    close();
    return false;
  };
  db.on("versionchange", ({ newVersion }) =>
    lose(newVersion ? "upgraded by another tab" : "deleted"),
  );
  db.on("close", () => lose("closed by the browser"));

  const locks = globalThis.navigator?.locks;
  return {
    ...(locks ? webLockOwners(locks, `toolgate:${name}:`) : processOwners),
    commit: (commit) => write(db, commit),
    rows: (stream, seq, limit) =>
      from(db.rows, stream, seq).limit(limit).toArray().catch(translate),
    lastRow: (stream) => from(db.rows, stream, 0).last().catch(translate),
    key: (stream) => db.keys.get(stream).catch(translate),
    replaceKey: (key) => db.keys.put(key).then(() => {}, translate),
    streams: () => db.keys.toCollection().primaryKeys().catch(translate),
    cache: (stream, seq, limit) =>
      from(db.cache, stream, seq).limit(limit).toArray().catch(translate),
    putCache: (stream, entries) =>
      db
        .transaction("rw!", db.keys, db.cache, async () => {
          if (await db.keys.get(stream)) await db.cache.bulkPut(entries);
        })
        .catch(translate),
    vault: () => db.vault.get(VAULT_KEY).catch(translate),
    putVault: (record) =>
      db
        .transaction("rw!", db.vault, async () => {
          if (record.revision !== ((await db.vault.get(VAULT_KEY))?.revision ?? 0) + 1)
            return false;
          await db.vault.put(record, VAULT_KEY);
          return true;
        })
        .catch(translate),
    announce(notice) {
      if (!closed) channel.postMessage(notice);
    },
    close,
  };
}
