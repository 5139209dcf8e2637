import { mean, median } from "../support/statistics.ts";
import { count, kB, ms, times, verdict } from "../support/table.ts";
import type { BenchPage } from "../support/with-page.ts";
import type { Benchmarks } from "./page.ts";

export interface Run extends BenchPage<Benchmarks> {
  /** Divides the sizes, to check quickly that everything runs. */
  shrink: number;
  /** Reloads of the page for each figure that is taken once per load. */
  loads: number;
}

/** Work, result, and where there is one, the target and whether it was met. */
type Row = string[];

/** Medians and their ratio. The means follow, since they include snapshots and other rare work. */
function compared(work: string, ours: number[], base: number[], most?: number): Row {
  const ratio = median(ours) / median(base);
  const result = `${ms(median(ours))} / ${ms(median(base))} = ${times(ratio)} (means ${times(mean(ours) / mean(base))})`;
  return [work, result, ...(most ? verdict(`${most}x`, ratio <= most) : [])];
}

/** The median of each figure over several loads of the page, each with a cold JIT. */
async function afterReloads<Name extends string>(
  { page, loads }: Run,
  measure: () => Promise<Record<Name, number>>,
): Promise<Record<Name, number>> {
  const samples: Record<Name, number>[] = [];
  for (let load = 0; load < loads; load++) {
    await page.reload();
    samples.push(await measure());
  }
  const names = Object.keys(samples[0] ?? {}) as Name[];
  return Object.fromEntries(
    names.map((name) => [name, median(samples.map((sample) => sample[name]))]),
  ) as Record<Name, number>;
}

async function historyOf({ remote }: Run, events: number): Promise<number> {
  const calls = await remote.callsFor(events);
  await remote.buildHistory(calls);
  return calls;
}

async function call({ remote, shrink }: Run): Promise<Row[]> {
  await remote.warmUp();
  const { gate, raw } = await remote.besideRaw("read", 2, 400 / shrink);
  return [compared("An unasked call / two raw strict commits", gate, raw, 2.5)];
}

async function card({ remote, shrink }: Run): Promise<Row[]> {
  await remote.warmUp();
  const { gate, raw } = await remote.besideRaw("send", 3, 200 / shrink);
  return [compared("A call with a card / three raw strict commits", gate, raw)];
}

async function growth({ remote, shrink }: Run): Promise<Row[]> {
  const rows: Row[] = [];
  for (const calls of [1_000 / shrink, 10_000 / shrink]) {
    await remote.buildHistory(calls);
    const { late, early } = await remote.lateBesideEarly("read", calls, 150 / shrink);
    rows.push(compared(`Call ${count(calls)} / call 1`, late, early, 1.25));
  }
  return rows;
}

async function provenance({ remote, shrink }: Run): Promise<Row[]> {
  const calls = 10_000 / shrink;
  await remote.buildHistory(calls);
  const { late, early } = await remote.lateBesideEarly("send", calls, 100 / shrink);
  return [compared(`Tracing a destination after ${count(calls)} calls / after 1`, late, early)];
}

async function concurrent({ remote }: Run): Promise<Row[]> {
  await remote.warmUp();
  const { turn, runs, conversations } = await remote.concurrent(100);
  const row = (how: string, [writes = Number.NaN, took = Number.NaN]: number[]): Row => [
    `100 concurrent calls, ${how}`,
    `${writes} transactions, ${ms(took)}`,
    ...verdict("4 transactions", writes <= 4),
  ];
  return [
    row("in one turn", turn),
    row("in 100 turns", runs),
    row("in 100 conversations", conversations),
  ];
}

async function open(run: Run): Promise<Row[]> {
  const events = 100_000 / run.shrink;
  const [long, short] = [await historyOf(run, events), await historyOf(run, events / 10)];
  const large = await afterReloads(run, () => run.remote.open(long));
  const small = await afterReloads(run, () => run.remote.open(short));
  const sizes = `${count(events)} / ${count(events / 10)} events`;
  return [
    ["createGate in a new page", ms(large.created)],
    [
      `Open ${sizes}`,
      `${ms(large.opened)} / ${ms(small.opened)}`,
      ...verdict("50 ms", large.opened <= 50),
    ],
    [
      "  heap once open",
      `${kB(large.heap)} / ${kB(small.heap)}`,
      ...verdict("no growth (1.25x)", large.heap <= 1.25 * small.heap),
    ],
    ["  the first call", `${ms(large.read)} / ${ms(small.read)}`],
    [
      "  the first call with a destination",
      `${ms(large.send)} / ${ms(small.send)}, longest pause ${ms(large.pause)}`,
    ],
    ["  heap with the provenance index", `${kB(large.heapInUse)} / ${kB(small.heapInUse)}`],
  ];
}

async function replayOf(run: Run, events: number): Promise<Row[]> {
  const calls = await historyOf(run, events);
  const budget = (1_500 * events) / 100_000;
  const row = (work: string, took: number, pause: number): Row => [
    work,
    `${ms(took)}, longest pause ${ms(pause)}`,
    ...verdict(`${ms(budget)}, pause 50 ms`, took <= budget && pause <= 50),
  ];
  await run.page.reload();
  const verified = await run.remote.verify(calls);
  await run.page.reload();
  const { read, pause, fold } = await run.remote.readAndReplay(calls);
  return [
    row(`chat.verify(), ${count(events)} events`, ...verified),
    row(`replay(await chat.events()), ${count(events)} events`, read + fold, Math.max(pause, fold)),
    ["  of which chat.events()", `${ms(read)}, longest pause ${ms(pause)}`],
  ];
}

async function tools({ remote, shrink }: Run): Promise<Row[]> {
  await remote.warmUp();
  const number = 1_000 / shrink;
  const { createMany, createFew, many, few, offered } = await remote.manyTools(
    number,
    100 / shrink,
  );
  return [
    compared(`A new gate with ${count(number)} tools / with 2`, createMany, createFew),
    compared("  an unasked call", many, few),
    ["  tools.offered()", ms(median(offered))],
  ];
}

async function results({ remote, shrink }: Run): Promise<Row[]> {
  await remote.warmUp();
  const rows: Row[] = [];
  for (const size of [100_000 / shrink, 1_000_000 / shrink]) {
    const { call, next, pause } = await remote.largeResults(size, 7);
    rows.push([
      `A ${kB(size)} result, then a call with a destination`,
      `${ms(median(call))}, then ${ms(median(next))}, longest pause ${ms(median(pause))}`,
    ]);
  }
  return rows;
}

export const ROWS = {
  call,
  card,
  growth,
  provenance,
  concurrent,
  open,
  replay: (run: Run) => replayOf(run, 100_000 / run.shrink),
  million: (run: Run) => replayOf(run, 1_000_000 / run.shrink),
  tools,
  results,
};
