import { heapMemory } from './heap.js';

/** A compiled kernel, by its place in the table that every thread keeps alike. */
export type Slot = number;
export type KernelFunction = (...values: number[]) => number;

const emptyTable = (): WebAssembly.Table => new WebAssembly.Table({ element: 'anyfunc', initial: 1 });
let table = emptyTable();
const functions: (KernelFunction | undefined)[] = [];

/** Without a module, the slot is emptied. @internal */
export interface KernelChange {
  readonly slot: Slot;
  readonly module: WebAssembly.Module | undefined;
}

/** Makes a module callable on this thread, from JavaScript and from other kernels. @internal */
export function installKernel({ slot, module }: KernelChange): void {
  const run = module && new WebAssembly.Instance(module, { env: { memory: heapMemory(), kernels: table } }).exports.run;
  if (slot >= table.length) table.grow(slot + 1);
  table.set(slot, run ?? null);
  functions[slot] = run as KernelFunction | undefined;
}

/** A table keeps every instance that has ever imported it alive, and with them their memory. @internal */
export function replaceKernelTable(kernels: readonly KernelChange[]): void {
  table = emptyTable();
  for (const kernel of kernels) installKernel(kernel);
}

/** The result may be kept: it looks the kernel up at each call, and so follows it to a new heap. */
export function kernelAt(slot: Slot): KernelFunction {
  return (...values) => (functions[slot] as KernelFunction)(...values);
}
