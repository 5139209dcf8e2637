/** What `withPage` lends to the page. */
export interface Probes {
  /** Bytes of JavaScript heap and buffers in use, after a full collection. */
  heapUsed(): Promise<number>;
  startProfile(): Promise<void>;
  stopProfile(name: string): Promise<void>;
}

export const probes = globalThis as unknown as Probes;

/** Makes these functions callable from Node, through `withPage`. */
export function expose(functions: object): void {
  Object.assign(globalThis, { benchmarks: functions });
}

/** Marks the work that `--profile` records, so that setting up stays out of the profile. */
export async function profiled<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  await probes.startProfile();
  try {
    return await work();
  } finally {
    await probes.stopProfile(name);
  }
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Takes one sample of each contender per round, so that noise hits all alike. The order is random,
 * since work that one leaves behind falls on the next. A fifth more rounds warm up the JIT first.
 */
export async function interleaved<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number[]>> {
  const names = Object.keys(contenders) as Name[];
  const samples = Object.fromEntries(names.map((name) => [name, [] as number[]]));
  for (let round = -Math.ceil(rounds / 5); round < rounds; round++) {
    for (const left = [...names]; left.length > 0; ) {
      const name = left.splice(Math.floor(Math.random() * left.length), 1)[0] as Name;
      const sample = await contenders[name]();
      if (round >= 0) samples[name]?.push(sample);
    }
  }
  return samples as Record<Name, number[]>;
}

/** Times the work, and the longest that a repeating timer had to wait meanwhile. */
export async function withLongestPause(work: () => unknown): Promise<[ms: number, pause: number]> {
  let last = performance.now();
  let longest = 0;
  const tick = (): void => {
    const now = performance.now();
    longest = Math.max(longest, now - last);
    last = now;
  };
  const timer = setInterval(tick, 4);
  const took = await timed(work);
  clearInterval(timer);
  tick();
  return [took, longest];
}

/** A benchmark whose work went wrong must not report a time. */
export function check(holds: unknown, what: string): asserts holds {
  if (!holds) throw new Error(`The benchmark expected that ${what}.`);
}
