import { type Affine, compose } from '../../math/affine.js';
import { IDENTITY, type Matrix4 } from '../../math/matrix.js';
import { fromAngles, type Quaternion, toAngles } from '../../math/rotation.js';
import type { Vector3 } from '../../math/vector.js';
import type { Object3D } from '../nodes/object-3d.js';

/**
 * Position, scale, rotation and any shear in one flat array, which is most of what an instance weighs.
 * The rotation stays in the form that was last given, three angles or a quaternion, and the other is derived.
 */
export type LocalTransform = readonly number[];

export const POSITION = 0;
export const SCALE = 3;
export const ROTATION = 6;
/** Holds NaN when the rotation is angles. */
const W = 9;
const SHEAR = 10;

export const NO_TRANSFORM: LocalTransform = [0, 0, 0, 1, 1, 1, 0, 0, 0, Number.NaN];
export const NO_PIVOT: Vector3 = [0, 0, 0];

export function partOf(localTransform: LocalTransform, start: number): Vector3 {
  return [localTransform[start], localTransform[start + 1], localTransform[start + 2]];
}

export function withPart(localTransform: LocalTransform, start: number, values: readonly number[]): LocalTransform {
  const changed = localTransform.slice();
  for (let index = 0; index < values.length; index++) changed[start + index] = values[index];
  if (start === ROTATION && values.length === 3) changed[W] = Number.NaN;
  return changed;
}

export function localTransformOf({ position: p, scale: s, quaternion: q, shear }: Affine): LocalTransform {
  const parts = [p[0], p[1], p[2], s[0], s[1], s[2], q[0], q[1], q[2], q[3]];
  return shear ? parts.concat(shear) : parts;
}

export function quaternionOf(node: Object3D): Quaternion {
  const { localTransform } = node;
  if (!Number.isNaN(localTransform[W]))
    return [localTransform[ROTATION], localTransform[ROTATION + 1], localTransform[ROTATION + 2], localTransform[W]];
  const angles = partOf(localTransform, ROTATION);
  return angles[0] || angles[1] || angles[2]
    ? fromAngles(angles, node.rotationOrder, node.rotationSpace)
    : [0, 0, 0, 1];
}

export function anglesOf(node: Object3D): Vector3 {
  const { localTransform } = node;
  return Number.isNaN(localTransform[W])
    ? partOf(localTransform, ROTATION)
    : toAngles(quaternionOf(node), node.rotationOrder, node.rotationSpace);
}

/** From the node's space to its parent's, optionally with another rotation than its own. */
export function localMatrix(node: Object3D, rotation?: Quaternion): Matrix4 {
  const { localTransform, pivot } = node;
  if (localTransform === NO_TRANSFORM && !rotation) return IDENTITY;
  const affine: Affine = {
    position: partOf(localTransform, POSITION),
    quaternion: rotation ?? quaternionOf(node),
    scale: partOf(localTransform, SCALE),
    shear: localTransform.length > SHEAR ? partOf(localTransform, SHEAR) : undefined,
  };
  return compose(affine, pivot === NO_PIVOT ? undefined : pivot);
}
