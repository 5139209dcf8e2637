import { showStatus, warn } from "./terminal.ts";

/** Returns a function to call after each item. A short job prints nothing. */
export function progress(items: string): { tick(): void; end(): void } {
  const live = process.stderr.isTTY;
  const started = performance.now();
  let due = started + (live ? 500 : 5_000);
  let count = 0;
  return {
    tick() {
      count++;
      const now = performance.now();
      if (now < due) return;
      due = now + (live ? 100 : 5_000);
      const seconds = Math.round((now - started) / 1000);
      (live ? showStatus : warn)(`${count.toLocaleString("en")} ${items} so far (${seconds} s)`);
    },
    end: () => showStatus(""),
  };
}
