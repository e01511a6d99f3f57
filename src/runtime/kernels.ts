import { compile, I32, type KernelBody, type Parameters } from '../kernel/index.js';
import { heapIsShared } from './heap.js';
import { installKernel, type Slot } from './kernel-table.js';

const slotsByKey = new Map<string, Slot>();

/** Every module so far, in slot order. Slot 0 stands for "none". Workers are sent the ones that they lack. */
export const kernelModules: WebAssembly.Module[] = [];

/**
 * Compiles a kernel on first use. `variant` must hold everything that `body` specialises on, as JSON data.
 * Call this on the main thread, and hand the slot to tasks.
 */
export function kernel<P extends Parameters>(name: string, variant: unknown, parameters: P, body: KernelBody<P>): Slot {
  const key = name + JSON.stringify(variant);
  let slot = slotsByKey.get(key);
  if (slot === undefined) {
    const module = new WebAssembly.Module(compile(name, parameters, body, heapIsShared));
    slot = kernelModules.push(module);
    installKernel(slot, module);
    slotsByKey.set(key, slot);
  }
  return slot;
}

/** A kernel that other kernels reach through `callKernel`. */
export function callee(name: string, variant: unknown, body: (first: I32, second: I32, third: I32) => void): Slot {
  return kernel(name, variant, { a: I32, b: I32, c: I32 }, ({ a, b, c }) => {
    body(a, b, c);
  });
}
