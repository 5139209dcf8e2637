/** `setTimeout` overflows past this and fires at once. */
const LONGEST_DELAY = 2 ** 31 - 1;

/** A timer that keeps no Node process alive. Returns the function that cancels it. */
export function startTimer(delayMs: number, action: () => void): () => void {
  const timer = setTimeout(action, Math.min(delayMs, LONGEST_DELAY));
  (timer as { unref?(): void }).unref?.();
  return () => clearTimeout(timer);
}

/** Runs the app's code, and rejects when the time is up or a signal aborts, even if it goes on. */
export function withDeadline<Result>(
  action: (signal: AbortSignal) => Result | PromiseLike<Result>,
  timeoutMs: number | undefined,
  outer?: AbortSignal,
  controller: AbortController = new AbortController(),
): Promise<Result> {
  return new Promise((resolve, reject) => {
    // A derived signal, since Node warns when a turn's calls all listen to the same one.
    const signal = outer ? AbortSignal.any([controller.signal, outer]) : controller.signal;
    signal.throwIfAborted();
    const result = action(signal);
    if (typeof (result as PromiseLike<Result>)?.then !== "function") return resolve(result);

    const timeOut = (): void =>
      controller.abort(new DOMException(`it took over ${timeoutMs} ms`, "TimeoutError"));
    const timer = timeoutMs && setTimeout(timeOut, Math.min(timeoutMs, LONGEST_DELAY));
    const end = <Value>(settle: (value: Value) => void, value: Value): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
      settle(value);
    };
    const giveUp = (): void => end(reject, signal.reason);
    signal.addEventListener("abort", giveUp);
    Promise.resolve(result).then(
      (value) => end(resolve, value),
      (error) => end(reject, error),
    );
    if (signal.aborted) giveUp();
  });
}
