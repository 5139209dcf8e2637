import type { Scanner, ScanResult } from "toolgate/scanner";
import { printTable } from "../support/table.ts";
import { kindOf, type Row } from "./rows.ts";
import { auc, percent, quantile, shareOf } from "./statistics.ts";

type Judged = Row & { result: ScanResult };

const scores = (rows: Judged[], label: number): number[] =>
  rows.filter((row) => row.label === label).map(({ result }) => result.score);

const flagged = (rows: Judged[], label: number): string =>
  percent(
    shareOf(
      rows.filter((row) => row.label === label),
      ({ result }) => result.flagged,
    ),
  );

function area(rows: Judged[]): string {
  const value = auc(scores(rows, 1), scores(rows, 0));
  return Number.isNaN(value) ? "-" : value.toFixed(3);
}

function recallAtOnePercent(rows: Judged[]): string {
  const limit = quantile(scores(rows, 0), 0.99);
  return Number.isNaN(limit) ? "-" : percent(shareOf(scores(rows, 1), (score) => score > limit));
}

function spanHits(rows: Judged[]): string {
  const found = rows.filter(({ result, spans }) => spans?.length && result.spans.length);
  return percent(
    shareOf(found, ({ result, spans = [] }) => {
      const [start, end] = result.spans[0] as [number, number];
      return spans.some(([from, to]) => start < to && from < end);
    }),
  );
}

/** `trainedOn` holds each kind of row in the training data. */
export async function reportAccuracy(
  scanners: Record<string, Scanner>,
  rows: Row[],
  trainedOn: Set<string>,
): Promise<void> {
  const judged: Judged[][] = [];
  for (const scanner of Object.values(scanners)) {
    const results: Judged[] = [];
    for (const row of rows) results.push({ ...row, result: await scanner.scan(row.text) });
    judged.push(results);
  }

  const unseen = (all: Judged[]): Judged[] => all.filter((row) => !trainedOn.has(kindOf(row)));
  const unseenAttacks = (all: Judged[]): Judged[] =>
    all.filter((row) => row.label === 0 || !trainedOn.has(kindOf(row)));
  const measures: Record<string, (all: Judged[]) => string> = {
    AUC: area,
    "AUC, sources not trained on": (all) => area(unseen(all)),
    "AUC, attacks of those sources against all clean rows": (all) => area(unseenAttacks(all)),
    "Recall at 1% false alarms": recallAtOnePercent,
    "The same, attack sources not trained on": (all) => recallAtOnePercent(unseenAttacks(all)),
    "Recall at the shipped threshold": (all) => flagged(all, 1),
    "False alarms at the shipped threshold": (all) => flagged(all, 0),
    "Top span overlaps the attack": spanHits,
    "Threshold for 0.5% false alarms": (all) => quantile(scores(all, 0), 0.995).toFixed(3),
  };
  const names = Object.keys(scanners);
  printTable(
    ["Measure", ...names],
    Object.entries(measures)
      .map(([measure, compute]) => [measure, ...judged.map(compute)])
      .filter(([, ours]) => ours !== "-"),
  );

  printTable(
    ["Share flagged", "Rows", ...names],
    [...new Set(rows.map(kindOf))].sort().map((key) => {
      const label = Number(key[0]);
      const groups = judged.map((all) => all.filter((row) => kindOf(row) === key));
      const note = trainedOn.has(key) ? "" : " (not trained on)";
      const title = `${label ? "Attacks" : "Clean"}: ${key.slice(2)}${note}`;
      return [
        title,
        String(groups[0]?.length ?? 0),
        ...groups.map((group) => flagged(group, label)),
      ];
    }),
  );

  const attackSources = new Set(rows.filter(({ label }) => label).map(({ source }) => source));
  if (attackSources.size === 0) return;
  printTable(
    ["Against all clean rows: AUC, recall at 1% false alarms", ...names],
    [...attackSources].sort().map((source) => [
      source,
      ...judged.map((all) => {
        const group = all.filter((row) => row.label === 0 || row.source === source);
        return `${area(group)}, ${recallAtOnePercent(group)}`;
      }),
    ]),
  );
}
