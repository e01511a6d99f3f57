/**
 * The caller's side of the job thread, which has a heap and workers of its own. Whatever a file makes it do, the
 * caller's event loop runs on, and the thread can be replaced.
 */
import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads';
import { NinuaError } from '../errors.js';
import { asUint8Array } from '../formats/files/side-files.js';
import { limits } from '../limits.js';
import { onAbort } from '../runtime/abort.js';
import { type NewJob, outcomeOf, packRequest, settle, type ToCaller, type ToJob, trimmed } from './job-messages.js';
import { jobThreadUsage } from './memory-usage.js';
import type { Caller, JobResult } from './perform-job.js';

/** A thread that has not let go of an aborted job after this long is taken to be stuck. */
const GRACE_MILLISECONDS = 5000;

let thread: Worker | undefined;
/** The jobs that the thread has been sent and has not ended, aborted ones included. */
const jobs = new Set<RemoteJob>();

function startThread(): Worker {
  // The program's own flags, such as --input-type or a loader, are not for our entry file.
  const worker = new Worker(new URL('./job-worker.js', import.meta.url), { execArgv: [] });
  let cause: NodeJS.ErrnoException | undefined;
  worker.on('error', (error) => {
    cause = error;
  });
  worker.on('exit', () => {
    if (thread !== worker) return;
    const code = cause?.code === 'ERR_WORKER_OUT_OF_MEMORY' ? 'OUT_OF_MEMORY' : 'WORKER_FAILED';
    const error = new NinuaError(code, `the job thread died: ${cause?.message ?? 'it exited'}`, { cause });
    // A job that had begun may be the cause. If none had, the thread cannot start, and another would do no better.
    const begun = [...jobs].filter((job) => job.hasBegun);
    for (const job of begun.length > 0 ? begun : jobs) job.fail(error);
    replaceThread();
  });
  return worker;
}

/** Jobs write nothing, so those that are still wanted can start again. */
function replaceThread(): void {
  thread?.terminate();
  thread = undefined;
  Object.assign(jobThreadUsage, { nodes: 0, bytes: 0 });
  for (const job of [...jobs]) job.restart();
}

function keepAliveIfWanted(): void {
  for (const job of jobs) if (job.isWanted) return void thread?.ref();
  thread?.unref();
}

class RemoteJob {
  hasBegun = false;
  isWanted = true;
  private restarts = 0;
  private port: MessagePort | undefined;
  private watchdog: NodeJS.Timeout | undefined;

  constructor(
    private readonly caller: Caller,
    private readonly finish: (result: Promise<JobResult>) => void,
  ) {}

  start(): void {
    const { port1, port2: port } = new MessageChannel();
    const { onProgress, resolve } = this.caller;
    thread ??= startThread();
    thread.postMessage({ port, limits, hasProgress: !!onProgress, hasResolve: !!resolve } satisfies NewJob, [port]);
    this.port = port1.on('message', (message: ToCaller) => this.port === port1 && this.receive(message));
    port1.unref();
    jobs.add(this);
    keepAliveIfWanted();
  }

  restart(): void {
    this.close();
    this.restarts += Number(this.hasBegun);
    this.hasBegun = false;
    if (this.isWanted) this.start();
  }

  /** Rejects at once. The thread frees the job's memory when it next returns to its event loop. */
  fail(reason: unknown): void {
    if (!this.isWanted) return;
    this.isWanted = false;
    this.finish(Promise.reject(reason));
    this.port?.postMessage('abort' satisfies ToJob);
    keepAliveIfWanted();
    this.watch(performance.now());
  }

  /** The thread may only be busy with another job's long step, so that job gets twice the time after each restart. */
  private watch(since: number): void {
    this.watchdog = setTimeout(() => {
      const restarts = [...jobs].reduce((most, job) => Math.max(most, job.isWanted ? job.restarts : 0), 0);
      if (performance.now() - since > GRACE_MILLISECONDS * 2 ** restarts) replaceThread();
      else this.watch(since);
    }, GRACE_MILLISECONDS / 5).unref();
  }

  private close(): void {
    clearTimeout(this.watchdog);
    this.port?.close();
    this.port = undefined;
    jobs.delete(this);
    keepAliveIfWanted();
  }

  private receive(message: ToCaller): void {
    if (message.kind === 'end') {
      Object.assign(jobThreadUsage, message.usage);
      this.close();
      if (this.isWanted) this.finish(settle(message.outcome));
    } else if (this.isWanted) {
      this.answer(message).catch((error) => this.fail(error));
    }
  }

  private async answer(message: Exclude<ToCaller, { kind: 'end' }>): Promise<void> {
    const { caller, port } = this;
    if (message.kind === 'progress') return caller.onProgress?.(message.progress);
    this.hasBegun = true;
    const outcome = await outcomeOf<unknown>(async () => {
      if (message.kind === 'begin') return packRequest(await caller.begin());
      const bytes = await caller.resolve?.(message.name);
      return bytes && trimmed(asUint8Array(bytes));
    });
    port?.postMessage({ id: message.id, outcome } satisfies ToJob);
  }
}

/** Does a job on the job thread. */
export async function performOnJobThread(caller: Caller): Promise<JobResult> {
  caller.signal.throwIfAborted();
  return new Promise((finish) => {
    const job = new RemoteJob(caller, finish);
    job.start();
    onAbort(caller.signal, () => job.fail(caller.signal.reason));
  });
}
