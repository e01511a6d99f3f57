import { type Affine, compose } from '../math/affine.js';
import { IDENTITY, type Matrix4 } from '../math/matrix.js';
import { fromAngles, type Quaternion, toAngles } from '../math/rotation.js';
import type { Vector3 } from '../math/vector.js';
import type { Object3D } from './object-3d.js';

/**
 * Position, scale, rotation and any shear in one flat array, which is most of what an instance weighs.
 * The rotation stays in the form that was last given, three angles or a quaternion, and the other is derived.
 */
export type Pose = readonly number[];

export const POSITION = 0;
export const SCALE = 3;
export const ROTATION = 6;
/** Holds NaN when the rotation is angles. */
const W = 9;
const SHEAR = 10;

export const REST_POSE: Pose = [0, 0, 0, 1, 1, 1, 0, 0, 0, Number.NaN];
export const NO_PIVOT: Vector3 = [0, 0, 0];

export function partOf(pose: Pose, start: number): Vector3 {
  return [pose[start], pose[start + 1], pose[start + 2]];
}

export function withPart(pose: Pose, start: number, values: readonly number[]): Pose {
  const changed = pose.slice();
  for (let index = 0; index < values.length; index++) changed[start + index] = values[index];
  if (start === ROTATION && values.length === 3) changed[W] = Number.NaN;
  return changed;
}

export function poseOf({ position, scale, quaternion, shear }: Affine): Pose {
  return position.concat(scale, quaternion, shear ?? []);
}

export function quaternionOf(node: Object3D): Quaternion {
  const { pose } = node;
  if (!Number.isNaN(pose[W])) return [pose[ROTATION], pose[ROTATION + 1], pose[ROTATION + 2], pose[W]];
  const angles = partOf(pose, ROTATION);
  return angles[0] || angles[1] || angles[2]
    ? fromAngles(angles, node.rotationOrder, node.rotationSpace)
    : [0, 0, 0, 1];
}

export function anglesOf(node: Object3D): Vector3 {
  const { pose } = node;
  return Number.isNaN(pose[W])
    ? partOf(pose, ROTATION)
    : toAngles(quaternionOf(node), node.rotationOrder, node.rotationSpace);
}

/** From the node's space to its parent's, optionally with another rotation than its own. */
export function localMatrix(node: Object3D, rotation?: Quaternion): Matrix4 {
  const { pose, pivot } = node;
  if (pose === REST_POSE && !rotation) return IDENTITY;
  const affine: Affine = {
    position: partOf(pose, POSITION),
    quaternion: rotation ?? quaternionOf(node),
    scale: partOf(pose, SCALE),
    shear: pose.length > SHEAR ? partOf(pose, SHEAR) : undefined,
  };
  return compose(affine, pivot === NO_PIVOT ? undefined : pivot);
}
