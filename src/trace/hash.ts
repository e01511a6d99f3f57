/** Integer hashing, from which all of the ray tracer's random numbers come. */
import type { F32x4, I32x4 } from '../kernel/index.js';

/** A multiply-xorshift mixer. */
export function hash(value: I32x4): I32x4 {
  const fold = (bits: I32x4, shift: number): I32x4 => bits.xor(bits.shrUnsigned(shift));
  return fold(fold(fold(value, 16).mul(0x21f0aaad), 15).mul(0x735a2d97), 15);
}

/** The top 24 bits, as a number from 0 up to 1. */
export function toFraction(bits: I32x4): F32x4 {
  return bits
    .shrUnsigned(8)
    .toFloat()
    .mul(2 ** -24);
}
