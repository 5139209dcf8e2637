import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { printTable } from "../support/table.ts";
import { withPage } from "../support/with-page.ts";
import type { Benchmarks } from "./page.ts";
import { ROWS } from "./rows.ts";

const NAMES = [...Object.keys(ROWS), "inspector"];
const USAGE = `Usage: npm run bench -- [ROW...] [--million] [--quick] [--profile]
  ROW        any of ${NAMES.join(", ")}
  --million  also replay 1,000,000 events, which takes minutes to set up
  --quick    a tenth of every size
  --profile  write a .cpuprofile of each measurement and print its top functions`;

const flag = { type: "boolean", default: false } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { million: flag, quick: flag, profile: flag, help: flag },
});
if (values.help || positionals.some((name) => !NAMES.includes(name))) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}
const isChosen = (name: string): boolean =>
  positionals.includes(name) || (name === "million" ? values.million : positionals.length === 0);

const chosen = Object.entries(ROWS).filter(([name]) => isChosen(name));
if (chosen.length > 0) {
  const { profile, quick } = values;
  await withPage<Benchmarks>(new URL(".", import.meta.url), { profile }, async (bench) => {
    const run = { ...bench, shrink: quick ? 10 : 1, loads: profile ? 1 : 5 };
    const rows: string[][] = [];
    for (const [name, measure] of chosen) {
      console.error(`Measuring ${name}…`);
      rows.push(...(await measure(run)));
    }
    printTable(["Work", "Result", "Target, at most", ""], rows);
  });
}

const inspector = fileURLToPath(new URL("../inspector.ts", import.meta.url));
if (isChosen("inspector"))
  execFileSync(process.execPath, [...process.execArgv, inspector], { stdio: "inherit" });
