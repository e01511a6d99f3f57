/** What the kernels for normals share: running in batches, and reading arrays of words. */
import { F32x4, I32, I32x4, type KernelBody, type Pointer, pointer, vectorAt } from '../../../kernel/index.js';
import { Block } from '../../../runtime/block.js';
import { kernelAt } from '../../../runtime/kernel-table.js';
import { kernel } from '../../../runtime/kernels.js';

/** Short calls let the engine switch to optimised code early. A whole number of fours of triangles. */
const BATCH = 3 << 10;

/**
 * A kernel that works on the items `from` up to `to`, as a function that runs it on `total` of them.
 * A block is passed as its address, and `undefined` as 0.
 */
export function batched<const Name extends string>(
  name: string,
  names: readonly Name[],
  body: KernelBody<Record<Name | 'from' | 'to', typeof I32>>,
): (total: number, values: Record<Name, Block | number | undefined>) => void {
  const parameters = Object.fromEntries(['from', 'to', ...names].map((key) => [key, I32]));
  return (total, values) => {
    if (total === 0) return;
    const run = kernelAt(kernel(name, 0, parameters as Record<Name | 'from' | 'to', typeof I32>, body));
    const list = names
      .map((key) => values[key])
      .map((value) => (value instanceof Block ? value.address : (value ?? 0)));
    for (let from = 0; from < total; from += BATCH) run(from, Math.min(total, from + BATCH), ...(list as number[]));
  };
}

/** A float that was passed as its bits. */
export const floatOf = (bits: I32): F32x4 => I32x4.of(bits).as(F32x4);

export const wordAt = (array: I32, index: I32): Pointer => pointer(array.add(index.shl(2)));
export const word = (array: I32, index: I32): I32 => wordAt(array, index).load(I32);

/** Where a corner's position is: at its vertex, or at the corner itself if the positions are `perCorner`. */
export function positionOf(mesh: Record<'positions' | 'corners' | 'perCorner', I32>, corner: I32): Pointer {
  return vectorAt(mesh.positions, mesh.perCorner.select(corner, word(mesh.corners, corner)));
}

/** Adds to a list that keeps its length in its first word, and returns the length. */
export function push(list: I32, value: I32): I32 {
  const length = pointer(list).load(I32).add(1);
  pointer(list).store(length);
  wordAt(list, length).store(value);
  return length;
}
