import { check } from "./in-page.ts";

let writes = 0;

// Patched on import, because Dexie keeps the method that it finds when a database opens.
const { transaction } = IDBDatabase.prototype;
IDBDatabase.prototype.transaction = function (stores, mode, options) {
  if (mode === "readwrite") writes++;
  return transaction.call(this, stores, mode, options);
};

/** Counts the IndexedDB write transactions that the page opens during the work. */
export async function countWrites(work: () => Promise<unknown>): Promise<number> {
  const before = writes;
  await work();
  check(writes > before, "the work writes to IndexedDB");
  return writes - before;
}
