/** A pool worker's side of the pool. */
import { adoptHeap } from './heap.js';
import { installKernel, type KernelChange } from './kernel-table.js';
import { answerOrders } from './platform.js';
import { type Dispatch, type Report, type Task, takeItems } from './task.js';

/** The message that asks a worker to help with a dispatch. */
export interface Order {
  readonly dispatch: Dispatch;
  readonly thread: number;
  /** Only in a worker's first order: it is slow to send, and a worker ends when the heap is replaced. */
  readonly memory: WebAssembly.Memory | undefined;
  /** The slots that were filled or emptied since its last order. */
  readonly kernels: KernelChange[];
}

/** Answers orders for as long as the worker lives. */
export function serve(tasks: readonly Task<never, unknown>[]): void {
  const byName = new Map(tasks.map((task) => [task.name, task as Task<unknown, unknown>]));
  answerOrders(({ dispatch, thread, memory, kernels }: Order): Promise<Report> => {
    if (memory) adoptHeap(memory);
    for (const change of kernels) installKernel(change);
    const task = byName.get(dispatch.task);
    if (!task) throw new Error(`The worker entry does not list the task "${dispatch.task}".`);
    return takeItems(task, dispatch, thread);
  });
}
