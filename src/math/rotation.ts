import { mat4, quat } from 'gl-matrix';
import { atan2, sinCos } from './elementary.js';
import { freshMatrix, type Matrix4 } from './matrix.js';
import { cross, dot, length, normalize, scale, subtract, type Vector3 } from './vector.js';

export type Quaternion = readonly [x: number, y: number, z: number, w: number];

export const ROTATION_ORDERS = ['XYZ', 'XZY', 'YXZ', 'YZX', 'ZXY', 'ZYX'] as const;
/** The axes in the order that their turns happen. */
export type RotationOrder = (typeof ROTATION_ORDERS)[number];
/** `local` turns about the object's own, already turned axes; `world` about its parent's fixed ones. */
export type RotationSpace = 'local' | 'world';

export function combine(first: Quaternion, second: Quaternion): Quaternion {
  return quat.multiply([0, 0, 0, 0], first, second) as Quaternion;
}

export function unitQuaternion(value: Quaternion): Quaternion {
  return quat.normalize([0, 0, 0, 0], value) as Quaternion;
}

export function rotationMatrix(rotation: Quaternion): Matrix4 {
  return mat4.fromQuat(freshMatrix(), rotation) as number[];
}

/** The axes as their matrices stand in the product: turns about fixed axes are the reverse of turns about moving ones. */
function factorAxes(order: RotationOrder, space: RotationSpace): number[] {
  const axes = [0, 1, 2].map((index) => order.charCodeAt(index) - 'X'.charCodeAt(0));
  return space === 'local' ? axes : axes.reverse();
}

export function fromAngles(angles: Vector3, order: RotationOrder, space: RotationSpace): Quaternion {
  let rotation: Quaternion = [0, 0, 0, 1];
  for (const axis of factorAxes(order, space)) {
    if (angles[axis] === 0) continue;
    const turn: [number, number, number, number] = [0, 0, 0, 0];
    [turn[axis], turn[3]] = sinCos(angles[axis] / 2);
    rotation = combine(rotation, turn);
  }
  return rotation;
}

export function toAngles(rotation: Quaternion, order: RotationOrder, space: RotationSpace): Vector3 {
  const [i, j, k] = factorAxes(order, space);
  const matrix = rotationMatrix(rotation);
  const at = (row: number, column: number): number => matrix[column * 4 + row];
  const sign = (i + 1) % 3 === j ? 1 : -1;
  const cosMiddle = Math.sqrt(at(i, i) * at(i, i) + at(i, j) * at(i, j));
  // When the middle turn lines the outer axes up, the first of them takes the whole turn.
  const locked = cosMiddle < 1e-8;
  const angles: [number, number, number] = [0, 0, 0];
  angles[i] = locked ? atan2(sign * at(k, j), at(j, j)) : atan2(-sign * at(j, k), at(k, k));
  angles[j] = atan2(sign * at(i, k), cosMiddle);
  angles[k] = locked ? 0 : atan2(-sign * at(i, j), at(i, i));
  return angles;
}

/** From the columns of a rotation matrix. */
export function fromAxes(x: Vector3, y: Vector3, z: Vector3): Quaternion {
  return unitQuaternion(
    quat.fromMat3([0, 0, 0, 0], [x[0], x[1], x[2], y[0], y[1], y[2], z[0], z[1], z[2]]) as Quaternion,
  );
}

/** The rotation that points +Z along `direction` and keeps +Y as near to `up` as it can. */
export function pointingZ(direction: Vector3, up: Vector3): Quaternion {
  const z = normalize(direction);
  const across = (hint: Vector3): Vector3 => subtract(hint, scale(z, dot(hint, z)));
  // Looking straight up or down leaves the roll open; -Z at the top is how plans are drawn.
  const hints: Vector3[] = [normalize(up), [0, 0, z[1] < 0 ? 1 : -1], [0, 1, 0]];
  const y = normalize(hints.map(across).find((hint) => length(hint) > 1e-9) ?? up);
  return fromAxes(cross(y, z), y, z);
}
