/** Works on several items of a stream at one time, and hands their results on in order. */

/** This many results may wait for a slow one before them. */
const WINDOW = 4096;

/**
 * `work` may call `makeWay` to let another item start while it finishes. After an error no item is started, and it
 * rejects when those under way have ended.
 */
export async function forEachInOrder<Item, Result>(
  items: Iterable<Item> | AsyncIterable<Item>,
  atOnce: number,
  work: (item: Item, makeWay: () => void) => Promise<Result>,
  onResult: (result: Result) => void,
): Promise<void> {
  const [running, finished, errors] = [new Set<Promise<void>>(), new Map<number, Result>(), [] as unknown[]];
  let [started, delivered, finishing] = [0, 0, 0];
  let wake = (): void => {};
  const run = async (item: Item, index: number): Promise<void> => {
    let madeWay = 0;
    const makeWay = (): void => {
      finishing += 1 - madeWay;
      madeWay = 1;
      wake();
    };
    finished.set(index, await work(item, makeWay).finally(() => (finishing -= madeWay)));
    for (; errors.length === 0 && finished.has(delivered); delivered++) {
      const result = finished.get(delivered) as Result;
      finished.delete(delivered);
      onResult(result);
    }
  };
  const isFull = (): boolean => running.size >= atOnce + Math.min(finishing, atOnce) || finished.size >= WINDOW;
  try {
    for await (const item of items) {
      while (errors.length === 0 && isFull()) await new Promise<void>((resume) => (wake = resume));
      if (errors.length > 0) break;
      const task = run(item, started++)
        .catch((error) => void errors.push(error))
        .then(() => {
          running.delete(task);
          wake();
        });
      running.add(task);
    }
  } finally {
    await Promise.all(running);
  }
  if (errors.length > 0) throw errors[0];
}
