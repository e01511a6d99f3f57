/** Morphs and skins one vertex array, as glTF defines it. Each vertex's vector is packed in the lanes of one value. */
import {
  array,
  F32x4,
  f32,
  f32x4,
  forRange,
  I32,
  i32,
  lastLaneFrom,
  packedApply,
  packedCross,
  packedDot,
  pointer,
  struct,
  variable,
  when,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { vertexAt } from './vertex-extent.js';

/** How many numbers a vertex has in each kind of array, and in a morph target's changes to it. */
export const STREAMS = {
  positions: { size: 3, changes: 3, isSkinned: true },
  normals: { size: 3, changes: 3, isSkinned: true },
  tangents: { size: 4, changes: 3, isSkinned: true },
  uvs: { size: 2, changes: 2, isSkinned: false },
  rgb: { size: 3, changes: 3, isSkinned: false },
  rgba: { size: 4, changes: 4, isSkinned: false },
};

export type StreamKind = keyof typeof STREAMS;

export const JointRecord = struct({ columns: array(f32x4, 4) });
/** A morph target that has some weight. `first` is the number of its first vertex in the arrays of changes. */
export const TargetRecord = struct({ first: i32, weight: f32 });

/** One pose of one mesh. */
export const PoseRecord = struct({
  joints: i32,
  lastJoint: i32,
  jointIndices: i32,
  jointWeights: i32,
  /** Joints to a vertex; 0 without a skin. */
  influences: i32,
  targets: i32,
  targetCount: i32,
});

/**
 * Its parameters are a `PoseRecord`, the source and target arrays, the morph targets' changes or 0, and the count.
 * With `indices`, the arrays hold a value for each corner, as generated tangents do.
 */
export function deformKernel(kind: StreamKind): Slot {
  const parameters = { record: I32, source: I32, target: I32, changes: I32, count: I32, indices: I32 };
  return kernel('deform', kind, parameters, ({ record, source, target, changes, count, indices }) => {
    const pose = PoseRecord.at(record);
    const [stride, changeStride] = [STREAMS[kind].size * 4, STREAMS[kind].changes * 4];
    forRange(0, count, 1, (index) => {
      const vertex = vertexAt(indices, index);
      const original = pointer(source.add(index.mul(stride))).load(F32x4);
      const value = variable(original);
      forRange(0, changes.select(pose.targetCount.get(), I32.of(0)), 1, (number) => {
        const { first, weight } = TargetRecord.at(pose.targets.get(), number);
        const change = pointer(changes.add(first.get().add(vertex).mul(changeStride))).load(F32x4);
        value.update((sum) => sum.add(change.mul(weight.splat())));
      });
      // Lanes that are not the vector's own land on the next one, which is written after it, or on padding.
      const result = pointer(target.add(index.mul(stride)));
      if (!STREAMS[kind].isSkinned) return result.store(kind === 'uvs' ? value.get() : value.get().saturate());

      when(pose.influences.get(), () => {
        const sums = [0, 1, 2, 3].map(() => variable(F32x4.of(0)));
        const first = vertex.mul(pose.influences.get());
        forRange(first, first.add(pose.influences.get()), 1, (influence) => {
          const weight = pose.jointWeights.target().plus(influence.shl(2)).splat(F32x4);
          // Exporters leave any index beside a weight of zero, so one out of range reads the last joint.
          const joint = pose.jointIndices.target().plus(influence.shl(2)).load(I32);
          const { columns } = JointRecord.at(
            pose.joints.get(),
            joint.below(pose.lastJoint.get()).select(joint, pose.lastJoint.get()),
          );
          sums.forEach((sum, column) => {
            sum.update((total) => total.add(columns.at(column).get().mul(weight)));
          });
        });
        const columns = sums.map((sum) => sum.get());
        // The matrix's last entry is the sum of the weights, which should be 1. A vertex with none stays where it is.
        const total = columns[3].broadcast(3);
        value.setWhere(total.gt(0), transform(kind, columns, value.get()).div(total));
      });
      result.store(lastLaneFrom(original, value.get()));
    });
  });
}

function transform(kind: StreamKind, columns: F32x4[], value: F32x4): F32x4 {
  if (kind !== 'normals') return packedApply(kind === 'positions' ? columns : columns.slice(0, 3), value);
  const cofactors = [0, 1, 2].map((axis) => packedCross(columns[(axis + 1) % 3], columns[(axis + 2) % 3]));
  return packedApply(cofactors, value).negateIf(packedDot(cofactors[0], columns[0]).lt(0));
}
