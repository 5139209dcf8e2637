import { openDB } from "idb";

const encoder = new TextEncoder();

function sizeOf(value: unknown): number {
  if (typeof value === "string") return encoder.encode(value).length;
  if (typeof value === "number") return 8;
  if (ArrayBuffer.isView(value)) return value.byteLength;
  return Object.values(value ?? {}).reduce((sum: number, part) => sum + sizeOf(part), 0);
}

/** The bytes of all values in these databases, before the browser's own overhead or compression. */
export async function storedBytes(isWanted: (database: string) => boolean): Promise<number> {
  let bytes = 0;
  for (const { name = "" } of await indexedDB.databases()) {
    if (!isWanted(name)) continue;
    const db = await openDB(name);
    for (const store of db.objectStoreNames) bytes += sizeOf(await db.getAll(store));
    db.close();
  }
  return bytes;
}
