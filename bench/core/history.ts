import { type Gate, indexedDbStore, memoryStore } from "toolgate";
import { batching } from "../support/batching.ts";
import { CALLS_PER_EXCHANGE, openGate, Player } from "./workload.ts";

export const HISTORY_ID = "history";

const nameOf = (calls: number): string => `history of ${calls}`;

/**
 * Plays at least this many calls through the gate into a database of their own, unless that
 * exists. It ends late between two snapshots, where opening has the most rows to read.
 */
export async function buildHistory(calls: number): Promise<void> {
  const name = nameOf(calls);
  if ((await indexedDB.databases()).some((database) => database.name === name)) return;
  const { store, flush, untilSnapshot } = batching(indexedDbStore({ name }));
  const gate = await openGate(store);
  const player = await Player.start(gate, HISTORY_ID);
  for (let made = 0; made < calls; made += CALLS_PER_EXCHANGE) await player.exchange();
  while (untilSnapshot() > 0.25) await player.exchange();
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
