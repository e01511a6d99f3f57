import { heapMemory } from './heap.js';

/** A compiled kernel, by its place in the table that every thread keeps alike. */
export type Slot = number;
export type KernelFunction = (...values: number[]) => number;

const table = new WebAssembly.Table({ element: 'anyfunc', initial: 1 });
const functions: KernelFunction[] = [];

/** Makes a module callable on this thread, from JavaScript and from other kernels. @internal */
export function installKernel(slot: Slot, module: WebAssembly.Module): void {
  const { run } = new WebAssembly.Instance(module, { env: { memory: heapMemory(), kernels: table } }).exports;
  if (slot >= table.length) table.grow(slot + 1);
  table.set(slot, run);
  functions[slot] = run as KernelFunction;
}

export function kernelAt(slot: Slot): KernelFunction {
  return functions[slot];
}
