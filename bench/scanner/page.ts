import { createScanner } from "toolgate/scanner";
import model from "../../models/injection-detector.safetensors?url";

const scanner = createScanner({ model });

async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const measures = {
  download: (): Promise<void> => scanner.model.download(),

  /** How long the scan took, and the longest that the page went without running a timer. */
  async scan(text: string): Promise<{ ms: number; blockedMs: number }> {
    let last = performance.now();
    let blockedMs = 0;
    const timer = setInterval(() => {
      blockedMs = Math.max(blockedMs, performance.now() - last);
      last = performance.now();
    }, 4);
    const ms = await time(() => scanner.scan(text));
    clearInterval(timer);
    return { ms, blockedMs };
  },

  /** The detector's own six-layer encoder over every token once, with no overlap. */
  async fullPass(texts: string[]): Promise<number[]> {
    const { loadFullPass } = await import("./full-pass.ts");
    const pass = await loadFullPass(await (await fetch(model)).arrayBuffer());
    const times: number[] = [];
    for (const text of texts) times.push(await time(() => pass(text)));
    return times;
  },
};

declare global {
  var scannerBench: typeof measures;
}
globalThis.scannerBench = measures;
