/** Vector algebra on one vector packed into the lanes of an `F32x4`, for work done once per triangle or instance. */
import { type F32x4, I32x4 } from './lanes.js';

/** The cross product of lanes 0 to 2. Lane 3 is zero for finite input. */
export function packedCross(a: F32x4, b: F32x4): F32x4 {
  const rotate = (value: F32x4): F32x4 => value.pickBytes([4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 12, 13, 14, 15]);
  return rotate(a.mul(rotate(b)).sub(rotate(a).mul(b)));
}

/** The dot product of lanes 0 to 2, in all lanes. */
export function packedDot(a: F32x4, b: F32x4): F32x4 {
  const product = a.mul(b);
  return product.broadcast(0).add(product.broadcast(1)).add(product.broadcast(2));
}

/** Scales all lanes so that lanes 0 to 2 have unit length. A zero vector stays zero. */
export function packedNormalize(value: F32x4): F32x4 {
  return value.div(packedDot(value, value).max(1e-37).sqrt());
}

/** Multiplies lanes 0 to 2 by the matrix with these columns. A fourth column is a translation. */
export function packedApply(columns: readonly F32x4[], value: F32x4): F32x4 {
  return columns
    .map((column, index) => (index < 3 ? column.mul(value.broadcast(index)) : column))
    .reduce((sum, term) => sum.add(term));
}

/** Lanes 0 to 2 of `value`, and lane 3 of `source`. */
export function lastLaneFrom(source: F32x4, value: F32x4): F32x4 {
  return I32x4.of([0, 0, 0, 1]).eq(1).select(source, value);
}
