/** Reads an instance's world matrix in a kernel, and derives its normal matrix. */
import { F32x4, type F64, packedCross, packedDot, type ViewOf } from '../kernel/index.js';
import type { InstanceRecord } from './records.js';

type InstanceView = ViewOf<typeof InstanceRecord>;
const AXES = [0, 1, 2];

export function axesOf(instance: InstanceView): F32x4[] {
  return AXES.map((axis) => instance.axes.at(axis).get());
}

/** Camera-relative rendering: subtracting in doubles keeps distant models steady. */
export function translationFrom(instance: InstanceView, origin: readonly F64[]): F32x4 {
  return AXES.reduce(
    (lanes, axis) => lanes.withLane(axis, instance.translation.at(axis).get().sub(origin[axis]).toF32()),
    F32x4.of(0),
  );
}

export function cofactorsOf(axes: readonly F32x4[]): F32x4[] {
  return AXES.map((axis) => packedCross(axes[(axis + 1) % 3], axes[(axis + 2) % 3]));
}

/** The inverse transpose up to a positive scale, so that normals still point out of a mirrored mesh. */
export function normalMatrix(axes: readonly F32x4[]): F32x4[] {
  const cofactors = cofactorsOf(axes);
  const mirrored = packedDot(cofactors[0], axes[0]).lt(0);
  return cofactors.map((column) => column.negateIf(mirrored));
}
