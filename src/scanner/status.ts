import type { ModelStatus, ScannerModel } from "../scanner-port.ts";

export interface StatusCell extends Pick<ScannerModel, "status" | "subscribe"> {
  set(status: ModelStatus): void;
}

export function createStatus(initial: ModelStatus): StatusCell {
  let current = initial;
  const listeners = new Set<() => void>();
  return {
    status: () => current,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    set(status) {
      if (JSON.stringify(status) === JSON.stringify(current)) return;
      current = status;
      for (const listener of listeners) listener();
    },
  };
}

export function failed(error: unknown): ModelStatus {
  return { state: "failed", message: error instanceof Error ? error.message : String(error) };
}
