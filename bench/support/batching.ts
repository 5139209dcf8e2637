import type { Commit, Store } from "toolgate";

/**
 * Holds commits back until the next snapshot and writes them together. The rows and snapshots are
 * those of real use; only the wait for the disk after each row is saved.
 */
export function batching(store: Store): { store: Store; flush(): Promise<void> } {
  let held: Commit[] = [];
  let written: Promise<unknown> = Promise.resolve();
  let flush = async (): Promise<void> => {};
  return {
    flush: () => flush(),
    store: {
      async connect(listener) {
        const connection = await store.connect(listener);
        flush = async () => {
          const rows = held.flatMap((commit) => commit.rows);
          const keys = held.flatMap((commit) => commit.keys ?? []);
          held = [];
          written = written.then(() => connection.commit({ rows, keys }));
          await written;
        };
        return {
          ...connection,
          commit: async (commit) => held.push(commit) > 0,
          putCache(stream, entries) {
            void flush();
            written = written.then(() => connection.putCache(stream, entries));
            return written as Promise<void>;
          },
        };
      },
    },
  };
}
