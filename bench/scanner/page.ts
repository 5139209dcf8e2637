import { createScanner } from "toolgate/scanner";
import model from "../../models/injection-detector.safetensors?url";

const scanner = createScanner({ model });

const measures = {
  download: (): Promise<void> => scanner.model.download(),

  /** How long the scan took, and the longest that the page went without running a timer. */
  async scan(text: string): Promise<{ ms: number; blockedMs: number; flagged: boolean }> {
    let last = performance.now();
    let blockedMs = 0;
    const timer = setInterval(() => {
      blockedMs = Math.max(blockedMs, performance.now() - last);
      last = performance.now();
    }, 4);
    const start = performance.now();
    const { flagged } = await scanner.scan(text);
    const end = performance.now();
    clearInterval(timer);
    // A scan that held the page throughout would have let no timer run at all.
    return { ms: end - start, blockedMs: Math.max(blockedMs, end - last), flagged };
  },

  /** The detector's own six-layer encoder over every token once, with no overlap. */
  async fullPass(texts: string[]): Promise<number[]> {
    const { loadFullPass } = await import("./full-pass.ts");
    const pass = await loadFullPass(await (await fetch(model)).arrayBuffer());
    return texts.map((text) => {
      const start = performance.now();
      pass(text);
      return performance.now() - start;
    });
  },
};

declare global {
  var scannerBench: typeof measures;
}
globalThis.scannerBench = measures;
