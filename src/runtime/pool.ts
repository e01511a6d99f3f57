/** The pool of worker threads, and a parallel loop over the items of a task. */
import { type Check, positiveCount } from '../checks.js';
import { NinuaError } from '../errors.js';
import { checkLimit } from '../limits.js';
import { onAbort } from './abort.js';
import { heapIsShared, heapMemory } from './heap.js';
import { renewHeapWhenIdle } from './heap-renewal.js';
import { kernelChanges } from './kernels.js';
import { availableCores, nextTurn, startWorker, type WorkerHandle } from './platform.js';
import type { Order } from './serve.js';
import { cancelRemaining, type Dispatch, type Report, type Task, takeItems } from './task.js';

/** Beyond this many threads a frame gains little, and each costs memory and start-up time. */
const MAX_DEFAULT_THREADS = 16;
/** The main thread works too, but returns to its event loop this often. */
const SLICE_MILLISECONDS = 8;

interface PoolWorker {
  readonly handle: WorkerHandle;
  /** The revision of the kernel table that it has been sent. */
  revision: number;
  hasHeap: boolean;
  /** Dispatches that it was sent and has not answered. */
  readonly owed: Set<number>;
}

interface Progress {
  readonly dispatch: Dispatch;
  readonly workers: PoolWorker[];
  readonly results: unknown[];
  settled: number;
  failure: Report['failure'];
  finish(): void;
}

/** Thread 0 is the main thread, so place 0 stays empty. */
const workers: (PoolWorker | undefined)[] = [];
const running = new Map<number, Progress>();
let lastDispatch = 0;
let defaultThreads: number | undefined;

export const checkThreads: Check<number> = (value, name) => {
  checkLimit('threads', positiveCount(value, name), name);
  return value as number;
};

/** How many threads a call gets, the main one included. */
export function threadCount(requested?: number): number {
  if (!heapIsShared) return 1;
  defaultThreads ??= Math.min(availableCores(), MAX_DEFAULT_THREADS);
  return requested ?? defaultThreads;
}

/** Starts the workers for `threads` threads, if they are not running yet. Call it early to hide their start-up. */
export function workersFor(threads: number): PoolWorker[] {
  return Array.from({ length: Math.max(0, threads - 1) }, (_, index) => {
    const worker = workers[index + 1] ?? launch(index + 1);
    workers[index + 1] = worker;
    return worker;
  });
}

function stopWorkers(): void {
  for (const worker of workers.splice(0)) worker?.handle.stop();
}

function launch(thread: number): PoolWorker {
  // Where address space is short, the heap's failure says more than a thread's.
  heapMemory();
  const owed = new Set<number>();
  const onReport = (report: Report): void => {
    owed.delete(report.dispatch);
    account(report);
  };
  const onDeath = (message: string): void => {
    workers[thread] = undefined;
    for (const id of owed) abandon(id, message);
    owed.clear();
  };
  return { handle: startWorker(onReport, onDeath), revision: 0, hasHeap: false, owed };
}

/** A dead worker's items are lost, so its dispatches fail, but only once the other threads have stopped writing to their memory. */
function abandon(id: number, message: string): void {
  const progress = running.get(id);
  if (!progress) return;
  cancelRemaining(progress.dispatch);
  progress.settled = Number.NEGATIVE_INFINITY;
  queueMicrotask(() => {
    account({
      dispatch: id,
      settled: 0,
      results: [],
      failure: { code: 'WORKER_FAILED', message: `a worker died: ${message}` },
    });
  });
}

function account(report: Report): void {
  const progress = running.get(report.dispatch);
  if (!progress) return;
  progress.settled += report.settled;
  progress.failure ??= report.failure;
  for (const [item, result] of report.results) progress.results[item] = result;
  const allAnswered = progress.failure && progress.workers.every((worker) => !worker.owed.has(report.dispatch));
  if (progress.settled === progress.dispatch.items || allAnswered) progress.finish();
}

/**
 * Runs `items` items of a task on the main thread and up to `threads - 1` workers, and returns their results in order.
 * It never waits for a worker that has not taken an item, so one that is still starting costs nothing.
 * After an abort no item is started, and it rejects once those under way have ended.
 */
export async function runTask<Input, Result>(
  task: Task<Input, Result>,
  input: Input,
  items: number,
  threads: number,
  signal?: AbortSignal,
): Promise<Result[]> {
  signal?.throwIfAborted();
  if (items === 0) return [];
  const helpers = workersFor(Math.min(threads, items));
  const counter = new Int32Array(helpers.length > 0 ? new SharedArrayBuffer(4) : new ArrayBuffer(4));
  const dispatch: Dispatch = { id: ++lastDispatch, task: task.name, input, items, counter };
  const progress: Progress = { dispatch, workers: helpers, results: [], settled: 0, failure: undefined, finish() {} };
  const finished = new Promise<void>((resolve) => {
    progress.finish = resolve;
  });
  running.set(dispatch.id, progress);
  helpers.forEach((worker, index) => {
    const { changes, revision } = kernelChanges(worker.revision);
    const order: Order = {
      dispatch,
      thread: index + 1,
      memory: worker.hasHeap ? undefined : heapMemory(),
      kernels: changes,
    };
    worker.hasHeap = true;
    worker.revision = revision;
    worker.owed.add(dispatch.id);
    worker.handle.send(order);
    worker.handle.keepAlive(1);
  });

  const stopListening = onAbort(signal, () =>
    account({ dispatch: dispatch.id, settled: cancelRemaining(dispatch), results: [] }),
  );
  while (Atomics.load(counter, 0) < items) {
    const deadline = performance.now() + SLICE_MILLISECONDS;
    account(await takeItems(task, dispatch, 0, () => performance.now() > deadline));
    if (Atomics.load(counter, 0) < items) await nextTurn();
  }
  await finished;
  running.delete(dispatch.id);
  renewHeapWhenIdle(stopWorkers);
  stopListening();
  for (const worker of helpers) worker.handle.keepAlive(-1);
  signal?.throwIfAborted();
  if (progress.failure) throw new NinuaError(progress.failure.code, progress.failure.message);
  return progress.results as Result[];
}
