import { indexedDbStore } from "../../../src/index.ts";
import { testFormat1 } from "../../src/log/format-1-suite.ts";
import { openRaw } from "./raw.ts";

// The schema is spelled out, so that it stays format 1's whatever the source becomes.
testFormat1(async ({ vault, keys, rows, cache }) => {
  const name = crypto.randomUUID();
  const db = await openRaw(name, 10, (created) => {
    created.createObjectStore("vault").put(vault[0], 1);
    for (const [table, keyPath, records] of [
      ["keys", "stream", keys],
      ["rows", ["stream", "seq"], rows],
      ["cache", ["stream", "seq"], cache],
    ] as [string, string | string[], unknown[]][]) {
      const store = created.createObjectStore(table, { keyPath });
      for (const record of records) store.add(record);
    }
  });
  db.close();
  return indexedDbStore({ name });
});
