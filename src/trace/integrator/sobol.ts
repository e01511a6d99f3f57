/**
 * Low-discrepancy numbers that depend only on the pixel, the sample's number and what they are for: pairs of
 * Sobol' points, each shuffled and scrambled in its own way (Burley, "Practical Hash-based Owen Scrambling", 2020).
 */
import { I32x4, type IntLike, Vec2 } from '../../kernel/index.js';
import { hash, toFraction } from '../hash.js';

/** What a path's pairs are for. Those from `direction` on come again at each bounce. */
export const Pair = {
  pixel: 0,
  lens: 1,
  path: 2,
  direction: 3,
  choices: 4,
  sky: 5,
  punctual: 6,
  emitter: 7,
  emitterPoint: 8,
} as const;
const PAIRS_PER_BOUNCE = 6;

export function reverseBits(value: I32x4): I32x4 {
  const nibbles = I32x4.ofBytes([0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15]);
  const [low, high] = [value, value.shrUnsigned(4)].map((bits) => nibbles.pickBytes(bits.and(0x0f0f0f0f)));
  return low.shl(4).or(high).pickBytes([3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12]);
}

/** Flips each bit by a hash of the bits below it (Laine and Karras, 2011), then puts the lowest bit on top. */
function scrambled(reversed: I32x4, seed: I32x4): I32x4 {
  const mixed = [0x6c50b47c, 0xb82f1e52, 0xc7afe638, 0x8d22f6e6].reduce(
    (bits, factor) => bits.xor(bits.mul(factor)),
    reversed.add(seed),
  );
  return reverseBits(mixed);
}

/** Sobol's second dimension, lowest digit first. Its matrix is Pascal's triangle, which factors into five steps. */
function secondDimension(index: I32x4): I32x4 {
  return [0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff].reduce(
    (bits, mask, step) => bits.xor(bits.shrUnsigned(1 << step).and(mask)),
    index,
  );
}

export class Sequence {
  /** `reversedSample` is the sample's number with its bits reversed. */
  constructor(
    private readonly pixelSeed: I32x4,
    private readonly reversedSample: I32x4,
  ) {}

  bits(pair: number, bounce: IntLike = 0): I32x4[] {
    const seed = hash(I32x4.of(bounce).mul(PAIRS_PER_BOUNCE).add(pair).mul(0x9e3779b9).add(this.pixelSeed));
    const index = scrambled(this.reversedSample, seed);
    const second = hash(seed.add(1));
    return [scrambled(index, second), scrambled(secondDimension(index), hash(second))];
  }

  /** Two numbers from 0 up to 1. */
  pair(pair: number, bounce: IntLike = 0): Vec2 {
    const [x, y] = this.bits(pair, bounce).map(toFraction);
    return new Vec2(x, y);
  }
}
