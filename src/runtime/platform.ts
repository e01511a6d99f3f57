/** Everything that threads, codecs and timing need from Node. Files are in `file-system.ts`. */

import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parentPort, Worker } from 'node:worker_threads';
import { NinuaError } from '../errors.js';
import { cpuQuota } from './cpu-quota.js';
import { installation, packagedFile } from './installation.js';

export interface WorkerHandle {
  send(message: unknown): void;
  /** Counts reasons to keep the process alive for this worker. With none, it may exit. */
  keepAlive(change: 1 | -1): void;
  /** Ends it, without calling `onDeath`. */
  stop(): void;
}

/** V8 ends the whole process if it cannot reserve a new thread's address space. */
const THREAD_ADDRESS_BYTES = 2 ** 30;
/** A heap's 4 GiB, and the guard regions that V8 puts round them. */
const HEAP_ADDRESS_BYTES = 10 * 2 ** 30;

/** The bytes of address space that `ulimit -v` still allows. */
function freeAddressSpace(): number {
  const [, limit] = /^Max address space +(\d+)/m.exec(readIfPresent('/proc/self/limits') ?? '') ?? [];
  if (!limit) return Infinity;
  return Number(limit) - 1024 * Number(/^VmSize:\s*(\d+)/m.exec(readIfPresent('/proc/self/status') ?? '')?.[1] ?? 0);
}

let heaps: number | undefined;

/** How many threads with a heap of their own there is address space for. */
export function heapsThatFit(): number {
  heaps ??= Math.max(
    1,
    Math.floor(freeAddressSpace() / (HEAP_ADDRESS_BYTES + availableCores() * THREAD_ADDRESS_BYTES)),
  );
  return heaps;
}

/** Starts one of the package's entry files. */
export function startThread(file: string): Worker {
  const path = join(installation().folder, file);
  if (freeAddressSpace() < THREAD_ADDRESS_BYTES)
    throw new NinuaError('OUT_OF_MEMORY', 'there is no address space for another thread; raise or remove `ulimit -v`');
  // The program's own flags, such as --input-type or a loader, are not for our entry file.
  return new Worker(path, { execArgv: [] });
}

export function startWorker<Message>(
  onMessage: (message: Message) => void,
  onDeath: (reason: string) => void,
): WorkerHandle {
  const worker = startThread('worker.js');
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
    stop: () => void worker.removeAllListeners('exit').terminate(),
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
export async function packagedWasm(specifier: string): Promise<WebAssembly.Module> {
  return WebAssembly.compile(packagedFile(specifier));
}

export function decodeBase64(text: string): Uint8Array {
  return Buffer.from(text, 'base64');
}
