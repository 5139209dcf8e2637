const SLICE_MS = 10;
const REPORT_MS = 200;

/** Lets the page handle input. Unlike a timer, a message is not slowed in a background tab. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/** Runs the steps without blocking the page. Resolves to false if it was aborted. */
export async function inSlices(
  steps: Iterable<unknown>,
  signal: AbortSignal,
  onProgress?: () => void,
): Promise<boolean> {
  let paused = performance.now();
  let reported = paused;
  for (const _ of steps) {
    if (performance.now() - paused < SLICE_MS) continue;
    if (performance.now() - reported > REPORT_MS && !signal.aborted) {
      onProgress?.();
      reported = performance.now();
    }
    await nextTask();
    if (signal.aborted) return false;
    paused = performance.now();
  }
  return !signal.aborted;
}
