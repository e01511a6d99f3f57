/** Discrete distributions, stored as cumulative distribution functions and sampled by binary search. */
import { F32x4, gather, I32x4, type IntLike, loop, pointers, variable } from '../../../kernel/index.js';

/**
 * Turns the weights in `totals`, from its second place on, into a distribution, and returns their sum.
 * If that is 0, every probability is 0.
 */
export function accumulate(totals: Float32Array): number {
  let whole = 0;
  for (let at = 1; at < totals.length; at++) whole += totals[at];
  totals[0] = 0;
  for (let at = 1, sum = 0; at < totals.length; at++) {
    sum += totals[at];
    totals[at] = whole > 0 ? sum / whole : 0;
  }
  return whole;
}

const totalBefore = (table: IntLike, index: I32x4): F32x4 => gather(pointers(index.shl(2).add(table))).as(F32x4);

export function probabilityOf(table: IntLike, index: I32x4): F32x4 {
  return totalBefore(table, index.add(1)).sub(totalBefore(table, index));
}

/** The entry that `random` falls in, its probability, and where in it that was: a fresh number from 0 to 1. */
export function sampleDiscrete(
  table: IntLike,
  count: IntLike,
  random: F32x4,
): { index: I32x4; probability: F32x4; rest: F32x4 } {
  const [low, size] = [variable(I32x4.of(0)), variable(I32x4.of(count))];
  loop((found) => {
    const half = size.get().shr(1);
    found(half.gt(0).any().not());
    const middle = low.get().add(half);
    low.setWhere(totalBefore(table, middle).le(random), middle);
    size.update((old) => old.sub(half));
  });
  const index = low.get();
  const before = totalBefore(table, index);
  const probability = totalBefore(table, index.add(1)).sub(before);
  return { index, probability, rest: random.sub(before).div(probability).saturate() };
}
