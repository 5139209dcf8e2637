import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { bundle, total } from "../support/bundle.ts";
import { median } from "../support/statistics.ts";
import { count, kB, ms, printTable, times, verdict } from "../support/table.ts";
import { type BenchPage, withPage } from "../support/with-page.ts";
import type { Benchmarks, Calls } from "./page.ts";

const USAGE = `Usage: npm run bench:peers -- [NAME...] [--quick] [--profile]
  NAME       only the contenders whose names start with this
  --quick    histories of 1, 10 and 100 calls
  --profile  write a .cpuprofile of each measurement and print its top functions`;

const flag = { type: "boolean", default: false } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: flag, profile: flag, help: flag },
});
if (values.help) {
  console.error(USAGE);
  process.exit(0);
}
const [SHORT, LONG] = values.quick ? [10, 100] : [100, 1_000];
const HISTORIES = [1, SHORT, LONG];
const ROUNDS = values.quick ? 5 : 20;
const LOADS = values.quick || values.profile ? 1 : 3;

/** One time for each contender, and by how much ours should beat the best peer's. */
interface Race {
  work: string;
  times: Record<string, number>;
  factor: number;
}

function each<Value>(names: string[], of: (name: string) => Value): Record<string, Value> {
  return Object.fromEntries(names.map((name) => [name, of(name)]));
}

async function reopenings(
  { page, remote }: BenchPage<Benchmarks>,
  names: string[],
): Promise<Race[]> {
  const samples = each(names, (): { card: number; done: number }[] => []);
  for (let load = 0; load < LOADS; load++) {
    for (const name of names) await remote.leaveCard(name, LONG, 2 * LONG + load);
    // Closing all those conversations must not fall on the first contender.
    await page.reload();
    for (const name of names) {
      await page.reload();
      samples[name]?.push(await remote.reopen(name, LONG));
    }
  }
  const race = (work: string, until: "card" | "done"): Race => ({
    work,
    times: each(names, (name) => median(samples[name]?.map((sample) => sample[until]) ?? [])),
    factor: 2,
  });
  return [race("Reopen to the card", "card"), race("Reopen and finish", "done")];
}

async function compare(bench: BenchPage<Benchmarks>): Promise<void> {
  const contenders = (await bench.remote.kinds()).filter(
    ({ name }) => positionals.length === 0 || positionals.some((start) => name.startsWith(start)),
  );
  if (contenders.length === 0) throw new Error(`No contender has such a name.\n${USAGE}`);
  const namesOf = (...kinds: string[]): string[] =>
    contenders.filter(({ kind }) => kinds.includes(kind)).map(({ name }) => name);
  const names = contenders.map(({ name }) => name);

  const races: Race[] = [];
  const measured = new Map<number, Record<string, Calls>>();
  const callsOf = (history: number, name: string): Calls => measured.get(history)?.[name] as Calls;
  for (const history of HISTORIES) {
    console.error(`Measuring a history of ${count(history)}…`);
    measured.set(history, await bench.remote.approvedCalls(names, history, ROUNDS));
    races.push({
      work: `Call after ${count(history)}`,
      times: each(names, (name) => median(callsOf(history, name).times)),
      factor: history === LONG ? 2 : 1,
    });
  }
  console.error("Measuring reopening…");
  races.push(...(await reopenings(bench, names)));

  printTable(
    ["", ...races.map(({ work }) => work), "Commits", `Stored: ${SHORT}`, `${count(LONG)} calls`],
    names.map((name) => [
      name,
      ...races.map((race) => ms(race.times[name] as number)),
      count(median(callsOf(LONG, name).commits)),
      ...[SHORT, LONG].map((history) => kB(callsOf(history, name).bytes)),
    ]),
  );
  if (namesOf("peer").length === 0) return;

  const targets = (name: string): string[][] => {
    const growth = callsOf(LONG, name).bytes / callsOf(SHORT, name).bytes;
    const rows = races.map(({ work, times: took, factor }) => {
      const lead = (peers: string[]): number =>
        Math.min(...peers.map((peer) => took[peer] as number)) / (took[name] as number);
      const [equal, any] = [lead(namesOf("peer")), lead(namesOf("peer", "lighter"))];
      return [name, work, times(equal), times(any), ...verdict(`${factor}x`, equal >= factor)];
    });
    return [
      ...rows,
      [
        name,
        "Bytes for 10x the calls",
        times(growth),
        "",
        ...verdict("linear (11x)", growth <= 11),
      ],
    ];
  };
  printTable(
    ["", "Work", "Best peer / ours", "With the answer not stored", "Target", ""],
    namesOf("ours").flatMap(targets),
  );
}

async function compareBundles(): Promise<void> {
  const rows: string[][] = [];
  for (const name of ["toolgate", "toolgate-ai-sdk", "ai-sdk", "openai-agents", "langgraph"]) {
    const file = fileURLToPath(new URL(`contenders/${name}.ts`, import.meta.url));
    const chunks = await bundle(`export * from ${JSON.stringify(file)};`, { vite: ONE_COPY });
    rows.push([name, kB(total(chunks, "minified")), kB(total(chunks, "gzipped"))]);
  }
  printTable(["Bundle, with storage and the tool's zod schema", "Minified", "Gzipped"], rows);
}

/** The adapter and the core would otherwise bring second copies from the project's root. */
const ONE_COPY = {
  root: fileURLToPath(new URL(".", import.meta.url)),
  resolve: { dedupe: ["ai", "zod"] },
};

// In one file, so that no contender's time includes fetching its code.
const vite = { ...ONE_COPY, build: { rolldownOptions: { output: { codeSplitting: false } } } };
await withPage(new URL(".", import.meta.url), { profile: values.profile, vite }, compare);
if (positionals.length === 0) await compareBundles();
