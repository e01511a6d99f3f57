import { heapMemory } from './heap.js';

/** A compiled kernel, by its place in the table that every thread keeps alike. */
export type Slot = number;
export type KernelFunction = (...values: number[]) => number;

const table = new WebAssembly.Table({ element: 'anyfunc', initial: 1 });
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

export function kernelAt(slot: Slot): KernelFunction {
  return functions[slot] as KernelFunction;
}
