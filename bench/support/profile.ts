import { mkdirSync, writeFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { ms, printTable } from "./table.ts";

const TOP = 25;

/** Writes a file for the DevTools Performance panel, and prints the functions with most self time. */
export function reportProfile(name: string, profile: Profiler.Profile): void {
  const folder = join(tmpdir(), "toolgate-profiles");
  const file = join(folder, `${name}.cpuprofile`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, JSON.stringify(profile));

  const labels = new Map(
    profile.nodes.map(({ id, callFrame: { functionName, url, lineNumber } }) => [
      id,
      `${functionName || "(anonymous)"}${url && ` ${basename(url)}:${lineNumber + 1}`}`,
    ]),
  );
  const selfTimes = new Map<string, number>();
  for (const [index, id] of (profile.samples ?? []).entries()) {
    const label = labels.get(id) as string;
    selfTimes.set(label, (selfTimes.get(label) ?? 0) + (profile.timeDeltas?.[index + 1] ?? 0));
  }
  const total = profile.endTime - profile.startTime;
  printTable(
    [file, "Self time", "Share"],
    [...selfTimes]
      .sort(([, a], [, b]) => b - a)
      .slice(0, TOP)
      .map(([label, time]) => [label, ms(time / 1000), `${((100 * time) / total).toFixed(1)}%`]),
  );
}
