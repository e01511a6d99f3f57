import { mat4 } from 'gl-matrix';
import { column, freshMatrix, type Matrix4, multiply } from './matrix.js';
import { fromAxes, type Quaternion } from './rotation.js';
import { cross, length, normalize, perpendicular, type Vector3, vector3 } from './vector.js';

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
  return pivot[axis] - (matrix[axis] * pivot[0] + matrix[4 + axis] * pivot[1] + matrix[8 + axis] * pivot[2]);
}

const firstDirection = (...candidates: Vector3[]): Vector3 =>
  normalize(candidates.find((candidate) => length(candidate) > 0) ?? [1, 0, 0]);

/** The inverse of `compose`, by Gram-Schmidt. A mirror shows as a negative x scale. It is in scalars, for speed. */
export function decompose(matrix: Matrix4, pivot: Vector3 = [0, 0, 0]): Affine {
  const { 0: ax, 1: ay, 2: az, 4: bx, 5: by, 6: bz, 8: cx, 9: cy, 10: cz } = matrix;
  const sizeA = Math.sqrt(ax * ax + ay * ay + az * az);
  const sizeB = Math.sqrt(bx * bx + by * by + bz * bz);
  const sizeC = Math.sqrt(cx * cx + cy * cy + cz * cz);
  const isMirror = (ay * bz - az * by) * cx + (az * bx - ax * bz) * cy + (ax * by - ay * bx) * cz < 0;
  const perA = (isMirror ? -1 : 1) / sizeA;
  // A flattened axis takes its direction from the others.
  const x: Vector3 =
    sizeA > 0 ? [ax * perA, ay * perA, az * perA] : firstDirection(cross(column(matrix, 1), column(matrix, 2)));
  const { 0: xx, 1: xy, 2: xz } = x;
  const bAlongX = xx * bx + xy * by + xz * bz;
  const rx = bx - xx * bAlongX;
  const ry = by - xy * bAlongX;
  const rz = bz - xz * bAlongX;
  const rest = Math.sqrt(rx * rx + ry * ry + rz * rz);
  const y: Vector3 =
    rest > 1e-12 * sizeB
      ? [rx * (1 / rest), ry * (1 / rest), rz * (1 / rest)]
      : firstDirection(cross(column(matrix, 2), x), perpendicular(x));
  const { 0: yx, 1: yy, 2: yz } = y;
  const z: Vector3 = [xy * yz - xz * yy, xz * yx - xx * yz, xx * yy - xy * yx];
  const cAlongX = xx * cx + xy * cy + xz * cz;
  const cAlongY = yx * cx + yy * cy + yz * cz;
  const sheared = Math.abs(bAlongX) > 1e-12 * sizeB || Math.max(Math.abs(cAlongX), Math.abs(cAlongY)) > 1e-12 * sizeC;
  return {
    position: vector3((axis) => matrix[12 + axis] - pivotShift(matrix, pivot, axis)),
    quaternion: fromAxes(x, y, z),
    scale: [xx * ax + xy * ay + xz * az, yx * bx + yy * by + yz * bz, z[0] * cx + z[1] * cy + z[2] * cz],
    shear: sheared ? [bAlongX, cAlongX, cAlongY] : undefined,
  };
}
