/**
 * Runs up to `most` jobs at once and yields their results in the order of the items. When the
 * items end in a fault, the jobs already started are yielded first. `job` must not reject.
 */
export async function* inOrder<Item, Result>(
  items: AsyncIterable<Item> | Iterable<Item>,
  most: number,
  job: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const running: Promise<Result>[] = [];
  try {
    for await (const item of items) {
      if (running.push(job(item)) >= most) yield running.shift() as Promise<Result>;
    }
  } catch (error) {
    yield* running;
    throw error;
  }
  yield* running;
}
