/** `setTimeout` overflows past this and fires at once. */
const LONGEST_DELAY = 2 ** 31 - 1;

/** A timer that keeps no Node process alive. Returns the function that cancels it. */
export function startTimer(delayMs: number, action: () => void): () => void {
  const timer = setTimeout(action, Math.min(delayMs, LONGEST_DELAY));
  (timer as { unref?(): void }).unref?.();
  return () => clearTimeout(timer);
}

/** Runs the app's code, and rejects when the time is up or `outer` aborts, even if it goes on. */
export function withDeadline<Result>(
  action: (signal: AbortSignal) => Result | PromiseLike<Result>,
  timeoutMs: number | undefined,
  outer?: AbortSignal,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    if (outer?.aborted) return reject(outer.reason);
    const controller = new AbortController();
    const result = action(controller.signal);
    if (typeof (result as PromiseLike<Result>)?.then !== "function") return resolve(result);

    const cleanUp = (): void => {
      clearTimeout(timer);
      outer?.removeEventListener("abort", onAbort);
    };
    const giveUp = (reason: unknown): void => {
      cleanUp();
      controller.abort(reason);
      reject(reason);
    };
    const onAbort = (): void => giveUp(outer?.reason);
    const timer =
      timeoutMs === undefined
        ? undefined
        : setTimeout(
            () => giveUp(new DOMException(`it took over ${timeoutMs} ms`, "TimeoutError")),
            Math.min(timeoutMs, LONGEST_DELAY),
          );
    outer?.addEventListener("abort", onAbort);
    Promise.resolve(result).then(resolve, reject).finally(cleanUp);
    if (outer?.aborted) onAbort();
  });
}
