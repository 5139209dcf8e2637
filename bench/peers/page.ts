import { check, expose, interleaved, profiled, timed } from "../support/in-page.ts";
import { countWrites } from "../support/transactions.ts";
import { CONTENDERS, type Contender } from "./contenders.ts";
import { openRows } from "./rows.ts";
import { approveOnce, type Chat, observed, play } from "./script.ts";
import { storedBytes } from "./stored-bytes.ts";

/** A message, a call, a result and a reply. */
const PROMPT_ITEMS_PER_CALL = 4;

export interface Calls {
  times: number[];
  commits: number[];
  /** Stored for the history alone, before the measured calls. */
  bytes: number;
}

const contenderOf = (name: string): Contender => CONTENDERS[name] as Contender;
const databaseOf = (name: string, history: number): string => `${name} (${history})`;

function checkPrompt(name: string, history: number): void {
  const whole = observed.promptLength >= history * PROMPT_ITEMS_PER_CALL;
  check(whole || contenderOf(name).hasModel === false, `${name} shows the model its history`);
}

/** The last exchange is played in full, so that lazy loading is over before any is timed. */
async function start(name: string, database: string, history: number): Promise<Chat> {
  const chat = await contenderOf(name).open(database, history - 1);
  await play(chat, history - 1);
  return chat;
}

/** Times approved calls in turns. A history of one call starts afresh for each, and others grow. */
async function approvedCalls(
  names: string[],
  history: number,
  rounds: number,
): Promise<Record<string, Calls>> {
  const results: Record<string, Calls> = {};
  const samplers: Record<string, () => Promise<number>> = {};
  const chats = new Map<string, Chat>();
  for (const name of names) {
    const database = databaseOf(name, history);
    chats.set(name, await start(name, database, history));
    const bytes = await storedBytes((each) => each.startsWith(database));
    const commits: number[] = [];
    results[name] = { times: [], commits, bytes };
    let exchange = history;
    samplers[name] = async () => {
      if (history === 1) {
        await chats.get(name)?.close();
        chats.set(name, await start(name, crypto.randomUUID(), history));
      }
      let took = 0;
      const work = async (): Promise<void> => {
        took = await timed(() => play(chats.get(name) as Chat, exchange++));
      };
      commits.push(await countWrites(work));
      checkPrompt(name, history);
      return took;
    };
  }
  const times = await profiled(`peers-${history}`, () => interleaved(rounds, samplers));
  for (const [name, result] of Object.entries(results)) {
    result.times = times[name] as number[];
    await chats.get(name)?.close();
  }
  return results;
}

/** Leaves a card waiting, for the page to be reloaded. */
async function leaveCard(name: string, history: number, exchange: number): Promise<void> {
  await (await contenderOf(name).open(databaseOf(name, history))).ask(exchange);
}

/** Meant for a page that has just loaded: the time to the card, and to the end of its call. */
async function reopen(name: string, history: number): Promise<{ card: number; done: number }> {
  // A page's first use of IndexedDB is slow, whoever makes it.
  (await openRows("wake up")).close();
  return profiled(`reopen ${name}`, async () => {
    const began = performance.now();
    const chat = await contenderOf(name).open(databaseOf(name, history));
    check(chat.waiting(), `${name} shows the card again`);
    const card = performance.now() - began;
    await approveOnce(chat);
    const done = performance.now() - began;
    checkPrompt(name, history);
    await chat.close();
    return { card, done };
  });
}

const benchmarks = {
  kinds: async () => Object.entries(CONTENDERS).map(([name, { kind }]) => ({ name, kind })),
  approvedCalls,
  leaveCard,
  reopen,
};

export type Benchmarks = typeof benchmarks;

expose(benchmarks);
