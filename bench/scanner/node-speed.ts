import type { Scanner } from "toolgate/scanner";
import { nodeTensorFlow } from "../../src/scanner/node-tensorflow.ts";
import { timed } from "../support/in-page.ts";
import { mean } from "../support/statistics.ts";
import { ms, printTable } from "../support/table.ts";
import type { Row } from "./rows.ts";

/** Times every scanner in Node, where the peers run too, and counts the tensors left behind. */
export async function reportNodeSpeed(
  scanners: Record<string, Scanner>,
  rows: Row[],
): Promise<void> {
  const tensors = (): number => nodeTensorFlow(process).memory().numTensors;
  const sample = rows.filter((_, at) => at % Math.ceil(rows.length / 100) === 0);
  const columns: [string, number][] = [];
  for (const scanner of Object.values(scanners)) {
    await scanner.scan("Hello");
    const before = tensors();
    const times: number[] = [];
    for (const { text } of sample) times.push(await timed(() => scanner.scan(text)));
    columns.push([ms(mean(times)), tensors() - before]);
  }
  printTable(
    ["In Node", ...Object.keys(scanners)],
    [
      [`Mean of ${sample.length} texts of 10 KB`, ...columns.map(([time]) => time)],
      ["Tensors leaked by them", ...columns.map(([, leaked]) => String(leaked))],
    ],
  );
}
