import { timed } from "../support/in-page.ts";

const ROW_SIZE = 600;

/** The floor: strict IndexedDB transactions that each add one row, with no library or cipher. */
export async function rawCommits(): Promise<(commits: number) => Promise<number>> {
  const db = await new Promise<IDBDatabase>((resolve, reject) => {
    const request = indexedDB.open(crypto.randomUUID());
    request.onupgradeneeded = () => request.result.createObjectStore("rows");
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  let key = 0;
  const commit = (): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const transaction = db.transaction("rows", "readwrite", { durability: "strict" });
      transaction.objectStore("rows").add(row, key++);
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
  const row = crypto.getRandomValues(new Uint8Array(ROW_SIZE));
  return (commits) =>
    timed(async () => {
      for (let made = 0; made < commits; made++) await commit();
    });
}
