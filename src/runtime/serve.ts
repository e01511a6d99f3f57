import { adoptHeap } from './heap.js';
import { installKernel, type KernelChange } from './kernel-table.js';
import { answerOrders } from './platform.js';
import { type Job, type Report, type Task, takeItems } from './task.js';

/** The message that asks a worker to help with a job. */
export interface Order {
  readonly job: Job;
  readonly thread: number;
  readonly memory: WebAssembly.Memory;
  /** The slots that were filled or emptied since its last order. */
  readonly kernels: KernelChange[];
}

/** The whole life of a worker. */
export function serve(tasks: readonly Task<never, unknown>[]): void {
  const byName = new Map(tasks.map((task) => [task.name, task as Task<unknown, unknown>]));
  answerOrders(({ job, thread, memory, kernels }: Order): Promise<Report> => {
    adoptHeap(memory);
    for (const change of kernels) installKernel(change);
    const task = byName.get(job.task);
    if (!task) throw new Error(`The worker entry does not list the task "${job.task}".`);
    return takeItems(task, job, thread);
  });
}
