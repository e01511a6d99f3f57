/** Moves between lanes of 8, 16 and 32 bits, for work on the bytes of images. */
import { simd, withVector } from './encoding.js';
import { I16x8, I32x4, type Lanes } from './lanes.js';
import type { Pointer } from './memory.js';
import { operation, type ValueType } from './recorder.js';

/** Loads eight bytes. */
export function widenedBytes(place: Pointer): I16x8 {
  return operation(I16x8, simd(137), place.loadPair(I16x8));
}

/** Sixteen bytes, each clamped to 0..255. */
export function packedBytes(low: I16x8, high: I16x8): I32x4 {
  return operation(I32x4, simd(102), low, high);
}

/** Saturating. */
export function packedShorts(low: I32x4, high: I32x4): I16x8 {
  return operation(I16x8, simd(133), low, high);
}

/** Multiplies lane by lane, and adds each two neighbouring products. */
export function dotPairs(a: I16x8, b: I16x8): I32x4 {
  return operation(I32x4, simd(186), a, b);
}

/** Takes lanes of `size` bytes from `a` and `b` in turn: from their low halves, and from their high ones. */
export function interleave<T extends Lanes>(a: T, b: T, size: 1 | 2 | 4 | 8): T[] {
  return [0, 8].map((half) => {
    const bytes = Array.from({ length: 16 }, (_, byte) => {
      const lane = Math.floor(byte / size);
      return 16 * (lane & 1) + half + (lane >> 1) * size + (byte % size);
    });
    return operation(a.constructor as ValueType<T>, withVector(13, 'Int8', bytes), a, b);
  });
}
