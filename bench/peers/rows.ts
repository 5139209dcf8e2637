import { openDB } from "idb";

export type Entry = [key: IDBValidKey, value: unknown];

/** The storage of every peer: one object store, no index, no encryption. */
export interface Rows {
  all<Value>(): Promise<Value[]>;
  /** One strict transaction. */
  commit(entries: Entry[], remove?: IDBValidKey | IDBKeyRange): Promise<void>;
  close(): void;
}

export async function openRows(database: string): Promise<Rows> {
  const db = await openDB(database, 1, { upgrade: (fresh) => fresh.createObjectStore("rows") });
  return {
    all: () => db.getAll("rows"),
    async commit(entries, remove) {
      const { store, done } = db.transaction("rows", "readwrite", { durability: "strict" });
      await Promise.all([
        remove !== undefined && store.delete(remove),
        ...entries.map(([key, value]) => store.put(value, key)),
        done,
      ]);
    },
    close: () => db.close(),
  };
}
