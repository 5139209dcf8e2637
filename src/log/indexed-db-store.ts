import { GateError } from "../../catalog/errors.ts";
import type { Store } from "./store.ts";

export interface IndexedDbOptions {
  /** The database's name. Default: `"toolgate"`. */
  name?: string;
  /** Whether to ask the browser never to evict it. Default: true. */
  persist?: boolean;
}

/** The log in IndexedDB, shared by every tab of the origin. */
export function indexedDbStore({
  name = "toolgate",
  persist = true,
}: IndexedDbOptions = {}): Store {
  return {
    async connect(listener) {
      if (typeof indexedDB === "undefined") {
        throw new GateError(
          "STORE_UNAVAILABLE",
          "Cannot open the log: there is no IndexedDB here. Pass `store: memoryStore()` to createGate; that log is lost on exit.",
        );
      }
      if (persist) globalThis.navigator?.storage?.persist?.().catch(() => {});
      // Loaded here, so that a program with another store never loads Dexie.
      const { connectDexie } = await import("./dexie-connection.ts");
      return connectDexie(name, listener);
    },
  };
}
