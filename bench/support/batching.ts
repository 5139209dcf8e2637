import type { Commit, Store } from "toolgate";

export interface Batching {
  store: Store;
  flush(): Promise<unknown>;
  /** The share of the rows between two snapshots that is still to come. */
  untilSnapshot(): number;
}

/** A real commit ends the task, which lets the timers run that write snapshots. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  }).finally(() => port1.close());
}

/**
 * For making long histories in a new database: holds commits back until the next snapshot and
 * writes them together. The rows and snapshots are those of real use; only the wait for the disk
 * after each row is saved. Call `flush` before closing the gate.
 */
export function batching(store: Store): Batching {
  const held: Commit[] = [];
  let interval = 0;
  let write: (commit: Commit) => Promise<unknown>;
  const flush = (): Promise<unknown> => {
    const commits = held.splice(0);
    return write({
      rows: commits.flatMap(({ rows }) => rows),
      keys: commits.flatMap(({ keys = [] }) => keys),
    });
  };
  const connect: Store["connect"] = async (listener) => {
    const connection = await store.connect(listener);
    write = connection.commit;
    return {
      ...connection,
      async commit(commit) {
        held.push(commit);
        await nextTask();
        return true;
      },
      async putCache(stream, entries) {
        interval = Math.max(interval, held.length);
        // IndexedDB runs the two transactions in this order.
        await Promise.all([flush(), connection.putCache(stream, entries)]);
      },
    };
  };
  return { store: { connect }, flush, untilSnapshot: () => 1 - held.length / interval };
}
