/** The database as any other script of the origin sees it, without the gate or Dexie. */

export function settled<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Opens a database, running `upgrade` if the version is new. */
export function openRaw(name: string, version?: number, upgrade?: (db: IDBDatabase) => void) {
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => upgrade?.(request.result);
  return settled(request);
}

export async function withTable<Result>(
  name: string,
  table: string,
  use: (store: IDBObjectStore) => Result | Promise<Result>,
): Promise<Result> {
  const db = await openRaw(name);
  try {
    const transaction = db.transaction(table, "readwrite");
    const done = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    return (await Promise.all([use(transaction.objectStore(table)), done]))[0];
  } finally {
    db.close();
  }
}

export function readTable(name: string, table: string): Promise<any[]> {
  return withTable(name, table, (store) => settled(store.getAll()));
}

export async function readAll(name: string): Promise<Record<string, any[]>> {
  const db = await openRaw(name);
  const tables = [...db.objectStoreNames];
  db.close();
  const contents = await Promise.all(tables.map((table) => readTable(name, table)));
  return Object.fromEntries(tables.map((table, index) => [table, contents[index]!]));
}
