import { forRange, I32, I32x4, pointer, variable } from '../../kernel/index.js';
import type { Block } from '../../runtime/block.js';
import { kernelAt } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';

/** Kernels trust indices, so this is compared with the number of vertices before any of them runs. */
export function largestIndex(indices: Block): number {
  return indices.cache.remember('largest', 0, () => {
    const slot = kernel('largestIndex', 0, { address: I32, count: I32 }, ({ address, count }) => {
      // With the top bit turned over, a signed maximum orders them as unsigned.
      const largest = variable(I32x4.of(1 << 31));
      forRange(0, count, 4, (place) => {
        const isInside = I32x4.of([0, 1, 2, 3]).lt(count.sub(place));
        const four = isInside.keep(pointer(address).plus(place.shl(2)).load(I32x4));
        largest.update((old) => old.max(four.xor(1 << 31)));
      });
      const pairs = largest.get().max(largest.get().shuffle([2, 3, 0, 1]));
      return pairs
        .max(pairs.broadcast(1))
        .xor(1 << 31)
        .lane(0);
    });
    return kernelAt(slot)(indices.address, indices.size / 4) >>> 0;
  });
}
