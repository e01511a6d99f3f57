/**
 * Camera-relative instance matrices. Taking the eye off in double precision keeps scenes far from the origin precise.
 */

import { type F32x4, packedApply, type ViewOf } from '../../kernel/index.js';
import { axesOf, translationFrom } from '../../prepare/instance-matrix.js';
import type { InstanceRecord } from '../../prepare/records.js';
import type { PassView } from '../records.js';

/** The columns of an instance's matrix, with the camera as the origin. */
export function aroundCamera(pass: PassView, instance: ViewOf<typeof InstanceRecord>): F32x4[] {
  const eye = [0, 1, 2].map((axis) => pass.eye.at(axis).get());
  return [...axesOf(instance), translationFrom(instance, eye)];
}

export function clipColumns(pass: PassView): F32x4[] {
  return [0, 1, 2, 3].map((column) => pass.clip.at(column).get());
}

/** The product of two affine matrices. */
export function concatenate(outer: readonly F32x4[], inner: readonly F32x4[]): F32x4[] {
  return inner.map((column, index) => packedApply(index < 3 ? outer.slice(0, 3) : outer, column));
}
