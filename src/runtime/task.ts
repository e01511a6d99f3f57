/** Tasks: work in numbered items, which threads take from a shared atomic counter. */
import { type ErrorCode, messageOf, NinuaError } from '../errors.js';
import { kernelAt, type Slot } from './kernel-table.js';

/** Work that splits into numbered items, which any thread may take in any order. The worker entry lists all tasks. */
export interface Task<Input, Result = void> {
  readonly name: string;
  /** `thread` is below the dispatch's thread count, for indexing scratch memory. */
  run(input: Input, item: number, thread: number): Result | Promise<Result>;
  /** Called on a thread that took items, when none is left. */
  finish?(input: Input): void;
}

/** Calls a kernel with the item's number, the thread's, then `values`. */
export const kernelTask: Task<{ slot: Slot; values: number[] }> = {
  name: 'kernel',
  run({ slot, values }, item, thread) {
    kernelAt(slot)(item, thread, ...values);
  },
};

/** One run of a task, as every thread that takes part sees it. */
export interface Dispatch {
  readonly id: number;
  readonly task: string;
  readonly input: unknown;
  readonly items: number;
  /** The next item to take. It is not in the heap, so that a worker that comes late finds it still there. */
  readonly counter: Int32Array;
}

/** What one thread did for a dispatch. */
export interface Report {
  readonly dispatch: number;
  /** Items finished, or given up after a failure. */
  settled: number;
  readonly results: [item: number, result: unknown][];
  failure?: { code: ErrorCode; message: string };
}

/** Takes items until none is left or `shouldPause` says so. After a failure nobody starts another item. */
export async function takeItems(
  task: Task<unknown, unknown>,
  dispatch: Dispatch,
  thread: number,
  shouldPause: () => boolean = () => false,
): Promise<Report> {
  const report: Report = { dispatch: dispatch.id, settled: 0, results: [] };
  try {
    do {
      const item = Atomics.add(dispatch.counter, 0, 1);
      if (item >= dispatch.items) break;
      report.settled++;
      const outcome = task.run(dispatch.input, item, thread);
      const result = outcome instanceof Promise ? await outcome : outcome;
      if (result !== undefined) report.results.push([item, result]);
    } while (!shouldPause());
    if (report.settled > 0 && Atomics.load(dispatch.counter, 0) >= dispatch.items) task.finish?.(dispatch.input);
  } catch (error) {
    report.settled += cancelRemaining(dispatch);
    report.failure =
      error instanceof NinuaError
        ? { code: error.code, message: error.message }
        : { code: 'WORKER_FAILED', message: `the ${task.name} task failed: ${messageOf(error)}` };
  }
  return report;
}

/** Lets no thread start another item, and returns how many were left. */
export function cancelRemaining(dispatch: Dispatch): number {
  return Math.max(0, dispatch.items - Atomics.exchange(dispatch.counter, 0, dispatch.items));
}
