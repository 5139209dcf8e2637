import type { ScanResult } from "../scanner-port.ts";
import type { Detector } from "./detector.ts";

export type WorkerRequest =
  | { type: "load"; file: ArrayBuffer; threshold: number }
  | { type: "scan"; id: number; text: string }
  | { type: "abort"; id: number };

export type WorkerReply = { id: number; result: ScanResult } | { id: number; error: unknown };

const NOT_LOADED = `its script did not load. Check the Content Security Policy. Before Vite 8, add "toolgate/scanner" to optimizeDeps.exclude.`;

/** Runs the detector in a Worker, and hands the model's bytes over to it. */
export function createWorkerDetector(file: ArrayBuffer, threshold: number): Detector {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const send = (request: WorkerRequest, transfer: Transferable[] = []): void =>
    worker.postMessage(request, transfer);
  const waiting = new Map<number, (reply: WorkerReply) => void>();
  let lastId = 0;
  let crash: Error | undefined;

  worker.addEventListener("message", ({ data }: MessageEvent<WorkerReply>) =>
    waiting.get(data.id)?.(data),
  );
  worker.addEventListener("error", ({ message }) => {
    crash = new Error(`The scanner's Worker failed: ${message ?? NOT_LOADED}`);
    for (const [id, settle] of waiting) settle({ id, error: crash });
  });
  send({ type: "load", file, threshold }, [file]);

  return {
    scan: (text, signal) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        if (crash) throw crash;
        const id = ++lastId;
        const abort = (): void => {
          send({ type: "abort", id });
          settle({ id, error: signal.reason });
        };
        const settle = (reply: WorkerReply): void => {
          waiting.delete(id);
          signal.removeEventListener("abort", abort);
          if ("result" in reply) resolve(reply.result);
          else reject(reply.error);
        };
        waiting.set(id, settle);
        signal.addEventListener("abort", abort);
        send({ type: "scan", id, text });
      }),
    close: () => worker.terminate(),
  };
}
