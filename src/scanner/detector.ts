import type { ScanResult } from "../scanner-port.ts";
import { scanInSteps } from "./cascade.ts";
import { createNetworks, type Tf } from "./networks.ts";
import { createTokenizer } from "./tokenizer.ts";
import { readWeights } from "./weights.ts";

const BUSY_MS = 50;

/** A loaded model, on this thread or behind a Worker. */
export interface Detector {
  scan(text: string, signal: AbortSignal): Promise<ScanResult>;
  close(): void;
}

export async function createDetector(
  tf: Tf,
  file: ArrayBuffer,
  threshold: number,
): Promise<Detector> {
  if (!(await tf.setBackend("wasm"))) throw new Error("WebAssembly did not start.");
  const weights = readWeights(file);
  const networks = createNetworks(tf, weights);
  const cascade = { tokenize: createTokenizer(weights.pieces), networks };
  // The first run unpacks the weights, which belongs to loading and not to some later scan.
  networks.encoder([]);
  return {
    async scan(text, signal) {
      const steps = scanInSteps(cascade, text, threshold);
      for (let since = performance.now(); ; ) {
        signal.throwIfAborted();
        const step = steps.next();
        if (step.done) return step.value;
        if (performance.now() - since < BUSY_MS) continue;
        // Lets an abort or a shorter scan in.
        await nextTask();
        since = performance.now();
      }
    },
    close: networks.dispose,
  };
}

export function nextTask(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}
