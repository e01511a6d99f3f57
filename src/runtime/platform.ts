/** Everything that threads, codecs and timing need from Node. Files are in `file-system.ts`. */

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';

import { parentPort, Worker } from 'node:worker_threads';
import { cpuQuota } from './cpu-quota.js';

export interface WorkerHandle {
  send(message: unknown): void;
  /** Counts reasons to keep the process alive for this worker. With none, it may exit. */
  keepAlive(change: 1 | -1): void;
}

export function startWorker<Message>(
  onMessage: (message: Message) => void,
  onDeath: (reason: string) => void,
): WorkerHandle {
  // The program's own flags, such as --input-type or a loader, are not for our entry file.
  const worker = new Worker(new URL('./worker.js', import.meta.url), { execArgv: [] });
  let reasons = 0;
  let cause = 'it exited';
  worker.on('message', onMessage);
  worker.on('error', (error) => {
    cause = error.message;
  });
  worker.on('exit', () => onDeath(cause));
  worker.unref();
  return {
    send: (message) => worker.postMessage(message),
    keepAlive(change) {
      reasons += change;
      if (reasons > 0) worker.ref();
      else worker.unref();
    },
  };
}

export function answerOrders<Order>(answer: (order: Order) => Promise<unknown>): void {
  parentPort?.on('message', async (order: Order) => parentPort?.postMessage(await answer(order)));
}

/** Lets timers, input and workers' messages run. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

/** Node 20 counts the cores that it may run on, but not a container's quota of time on them. */
export function availableCores(): number {
  return Math.min(availableParallelism(), Math.ceil(cpuQuota(readIfPresent)));
}

/** Compiles a WebAssembly file that ships in one of our dependencies. */
export function packagedWasm(specifier: string): Promise<WebAssembly.Module> {
  return WebAssembly.compile(readFileSync(createRequire(import.meta.url).resolve(specifier)));
}

export function decodeBase64(text: string): Uint8Array {
  return Buffer.from(text, 'base64');
}
