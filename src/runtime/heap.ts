import { NinuaError } from '../errors.js';
import { MAX_PAGES } from '../kernel/index.js';

const PAGE_BYTES = 65536;
/** Growing interrupts every thread, and untouched pages cost nothing. A step of 64 MiB would set off a full collection. */
const GROWTH_PAGES = 384;

/** Threads need shared memory, which a browser offers only to cross-origin isolated pages. */
export const heapIsShared: boolean = typeof SharedArrayBuffer === 'function';

let memory: WebAssembly.Memory | undefined;
let cachedView: DataView | undefined;

/** @internal The one memory that all kernels work in. */
export function heapMemory(): WebAssembly.Memory {
  try {
    memory ??= new WebAssembly.Memory({ initial: 1, maximum: MAX_PAGES, shared: heapIsShared });
  } catch (cause) {
    const message =
      'the system refused the gigabytes of address space that the heap reserves; raise or remove `ulimit -v`';
    throw new NinuaError('OUT_OF_MEMORY', message, { cause });
  }
  return memory;
}

/** @internal Makes a worker use the main thread's memory. */
export function adoptHeap(shared: WebAssembly.Memory): void {
  memory = shared;
}

/** The bytes that the heap has grown to. */
export function heapSize(): number {
  return memory?.buffer.byteLength ?? 0;
}

/** Moves `ranges`, of which the first is the highest, to a new memory. False if the system has no room for one. */
export function replaceHeap(ranges: readonly { address: number; size: number }[]): boolean {
  const old = new Uint8Array(heapMemory().buffer);
  const initial = Math.ceil(ranges.length > 0 ? (ranges[0].address + ranges[0].size) / PAGE_BYTES : 1);
  try {
    memory = new WebAssembly.Memory({ initial, maximum: MAX_PAGES, shared: heapIsShared });
  } catch {
    return false;
  }
  cachedView = undefined;
  const bytes = new Uint8Array(memory.buffer);
  for (const { address, size } of ranges) bytes.set(old.subarray(address, address + size), address);
  return true;
}

export function reserveHeap(end: number): void {
  const pages = heapMemory().buffer.byteLength / PAGE_BYTES;
  const needed = Math.ceil(end / PAGE_BYTES);
  if (needed <= pages) return;
  try {
    heapMemory().grow(Math.max(needed, Math.min(pages + GROWTH_PAGES, MAX_PAGES)) - pages);
    cachedView = undefined;
  } catch (cause) {
    const megabytes = (count: number): number => Math.ceil((count * PAGE_BYTES) / 2 ** 20);
    const message =
      needed > MAX_PAGES
        ? `the heap is full: ${megabytes(needed)} MiB are needed, and it holds at most ${megabytes(MAX_PAGES)}`
        : `the system refused to let the heap grow to ${megabytes(needed)} MiB`;
    throw new NinuaError('OUT_OF_MEMORY', message, { cause });
  }
}

/** The whole heap, on the main thread. Like every view of it, good only until the next allocation. */
export function heapView(): DataView {
  cachedView ??= new DataView(heapMemory().buffer);
  return cachedView;
}

export interface ArrayType<T> {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** A typed view of part of the heap, good only until the next allocation. Never give one to a user. */
export function heapArray<T>(type: ArrayType<T>, address: number, length: number): T {
  return new type(heapMemory().buffer, address, length);
}
