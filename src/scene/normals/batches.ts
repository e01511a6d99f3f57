import { I32, type KernelBody } from '../../kernel/index.js';
import { kernelAt } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';

/** Short calls let the engine switch to optimised code early. A whole number of fours of triangles. */
const BATCH = 3 << 12;

/** A kernel that works on the items `from` up to `to`, as a function that runs it on `total` of them. */
export function batched<const Name extends string>(
  name: string,
  names: readonly Name[],
  body: KernelBody<Record<Name | 'from' | 'to', typeof I32>>,
): (total: number, values: Record<Name, number>) => void {
  const parameters = Object.fromEntries(['from', 'to', ...names].map((key) => [key, I32]));
  return (total, values) => {
    const run = kernelAt(kernel(name, 0, parameters as Record<Name | 'from' | 'to', typeof I32>, body));
    const list = names.map((key) => values[key]);
    for (let from = 0; from < total; from += BATCH) run(from, Math.min(total, from + BATCH), ...list);
  };
}

/** Passes a float as an integer parameter. */
export const bitsOf = (value: number): number => new Int32Array(Float32Array.of(value).buffer)[0];
