import { type Commit, type Gate, indexedDbStore, memoryStore, type Store } from "toolgate";
import { CALLS_PER_EXCHANGE, openGate, Player } from "./workload.ts";

export const HISTORY_ID = "history";

/**
 * Holds commits back until the next snapshot and writes them together. The rows and snapshots are
 * those of real use; only the wait for the disk after each row is saved.
 */
function batching(store: Store): { store: Store; flush(): Promise<void> } {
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

const nameOf = (calls: number): string => `history of ${calls}`;

/** Plays this many calls through the gate into a database of their own, unless that exists. */
export async function buildHistory(calls: number): Promise<void> {
  const name = nameOf(calls);
  if ((await indexedDB.databases()).some((database) => database.name === name)) return;
  const { store, flush } = batching(indexedDbStore({ name }));
  const gate = await openGate(store);
  const player = await Player.start(gate, HISTORY_ID);
  for (let made = 0; made < calls; made += CALLS_PER_EXCHANGE) await player.exchange();
  await flush();
  await gate.close();
}

export function gateWithHistory(calls: number): Promise<Gate> {
  return openGate(indexedDbStore({ name: nameOf(calls) }));
}

/** How many calls make a history of at least this many events. */
export async function callsFor(events: number): Promise<number> {
  const gate = await openGate(memoryStore());
  const player = await Player.start(gate);
  const lengthAfterExchange = async (): Promise<number> => {
    await player.exchange();
    return (await player.chat.events()).length;
  };
  const first = await lengthAfterExchange();
  const perExchange = (await lengthAfterExchange()) - first;
  await gate.close();
  return Math.ceil(events / perExchange) * CALLS_PER_EXCHANGE;
}
