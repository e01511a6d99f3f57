import { mat4 } from 'gl-matrix';
import { column, freshMatrix, type Matrix4, multiply } from './matrix.js';
import { fromAxes, type Quaternion } from './rotation.js';
import { cross, dot, length, normalize, perpendicular, scale, subtract, type Vector3 } from './vector.js';

/** Any affine transform, as translation x rotation x stretch. The stretch is triangular: a scale, and rarely a shear. */
export interface Affine {
  readonly position: Vector3;
  readonly quaternion: Quaternion;
  readonly scale: Vector3;
  /** The stretch's entries xy, xz and yz. */
  readonly shear?: Vector3 | undefined;
}

const ROUNDING = 1e-15;

/** Turns and stretches about `pivot`, then moves. */
export function compose({ position, quaternion, scale: size, shear }: Affine, pivot?: Vector3): Matrix4 {
  let matrix = mat4.fromRotationTranslationScale(
    freshMatrix(),
    quaternion,
    position,
    shear ? [1, 1, 1] : size,
  ) as number[];
  // A quarter turn is exact, though the root of a half in its quaternion is not.
  for (let at = 0; at < 11; at++) {
    const full = shear ? 1 : Math.abs(size[at >> 2]);
    const share = Math.abs(matrix[at]) / full;
    if (share < ROUNDING) matrix[at] = 0;
    else if (Math.abs(share - 1) < ROUNDING) matrix[at] = matrix[at] < 0 ? -full : full;
  }
  if (shear) {
    const stretch = [size[0], 0, 0, 0, shear[0], size[1], 0, 0, shear[1], shear[2], size[2], 0, 0, 0, 0, 1];
    matrix = multiply(matrix, stretch) as number[];
  }
  if (pivot) {
    for (let axis = 0; axis < 3; axis++) matrix[12 + axis] += pivotShift(matrix, pivot, axis);
  }
  return matrix;
}

function pivotShift(matrix: Matrix4, pivot: Vector3, axis: number): number {
  return pivot[axis] - dot([matrix[axis], matrix[4 + axis], matrix[8 + axis]], pivot);
}

/** The inverse of `compose`, by Gram-Schmidt. A mirror shows as a negative x scale. */
export function decompose(matrix: Matrix4, pivot: Vector3 = [0, 0, 0]): Affine {
  const [a, b, c] = [0, 1, 2].map((index) => column(matrix, index));
  const firstDirection = (...candidates: Vector3[]): Vector3 =>
    normalize(candidates.find((candidate) => length(candidate) > 0) ?? [1, 0, 0]);
  // A flattened axis takes its direction from the others.
  const x = scale(firstDirection(a, cross(b, c)), dot(cross(a, b), c) < 0 ? -1 : 1);
  const rest = subtract(b, scale(x, dot(x, b)));
  const y = firstDirection(length(rest) > 1e-12 * length(b) ? rest : cross(c, x), perpendicular(x));
  const z = cross(x, y);
  const shear: Vector3 = [dot(x, b), dot(x, c), dot(y, c)];
  const [sizeB, sizeC] = [length(b), length(c)];
  const sheared = shear.some((entry, index) => Math.abs(entry) > 1e-12 * (index === 0 ? sizeB : sizeC));
  const [px, py, pz] = column(matrix, 3).map((value, axis) => value - pivotShift(matrix, pivot, axis));
  return {
    position: [px, py, pz],
    quaternion: fromAxes(x, y, z),
    scale: [dot(x, a), dot(y, b), dot(z, c)],
    shear: sheared ? shear : undefined,
  };
}
