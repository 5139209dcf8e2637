import { createScanner } from "toolgate/scanner";
import model from "../../models/injection-detector.safetensors?url";
import { timed, withLongestPause } from "../support/in-page.ts";

const scanner = createScanner({ model });

const measures = {
  download: (): Promise<void> => scanner.model.download(),

  /** How long the scan took, and the longest that the page went without running a timer. */
  async scan(text: string): Promise<{ ms: number; blockedMs: number; flagged: boolean }> {
    let flagged = false;
    const [ms, blockedMs] = await withLongestPause(async () => {
      ({ flagged } = await scanner.scan(text));
    });
    return { ms, blockedMs, flagged };
  },

  /** The detector's own six-layer encoder over every token once, with no overlap. */
  async fullPass(texts: string[]): Promise<number[]> {
    const { loadFullPass } = await import("./full-pass.ts");
    const pass = await loadFullPass(await (await fetch(model)).arrayBuffer());
    const times: number[] = [];
    for (const text of texts) times.push(await timed(() => pass(text)));
    return times;
  },
};

declare global {
  var scannerBench: typeof measures;
}
globalThis.scannerBench = measures;
