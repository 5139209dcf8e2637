import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import binary from "@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm?url&inline";
import * as tf from "@tensorflow/tfjs-core";
import { createDetector, type Detector } from "./detector.ts";
import type { WorkerReply, WorkerRequest } from "./worker-detector.ts";

// The binary travels inside this script, so there is no second file to host or to allow in a
// Content Security Policy. The backend takes it only through its fetch function.
const wasm = Uint8Array.from(atob(binary.split(",")[1] ?? ""), (byte) => byte.charCodeAt(0));
tf.env().platform.fetch = async () => new Response(wasm);
tf.env().set("WASM_HAS_MULTITHREAD_SUPPORT", false);
setWasmPaths("", true);

async function load(file: ArrayBuffer, threshold: number): Promise<Detector> {
  // The backend waits for ever on a binary that does not compile.
  await WebAssembly.compile(wasm).catch((error) => {
    throw new Error(
      `The scanner needs WebAssembly SIMD, and 'wasm-unsafe-eval' in a Content Security Policy. ${error}`,
    );
  });
  return createDetector(tf, file, threshold);
}

let detector: Promise<Detector>;
const running = new Map<number, AbortController>();

addEventListener("message", async ({ data }: MessageEvent<WorkerRequest>) => {
  if (data.type === "load") detector = load(data.file, data.threshold);
  else if (data.type === "abort") running.get(data.id)?.abort();
  else {
    const { id, text } = data;
    const controller = new AbortController();
    running.set(id, controller);
    try {
      const result = await (await detector).scan(text, controller.signal);
      postMessage({ id, result } satisfies WorkerReply);
    } catch (error) {
      postMessage({ id, error } satisfies WorkerReply);
    }
    running.delete(id);
  }
});
