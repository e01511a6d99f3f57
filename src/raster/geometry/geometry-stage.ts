/**
 * The geometry stage, the first half of a pass: culls instances against the frustum and bins their primitives. Each
 * batch of primitives fills its own bin for every tile, so threads need no locks and submission order is kept.
 */

import {
  block,
  F32x4,
  I32,
  I32x4,
  loop,
  packedCross,
  packedDot,
  pointer,
  Vec3,
  type ViewOf,
  variable,
  when,
} from '../../kernel/index.js';
import { InstanceRecord, PRIMITIVE_KINDS, SubmeshFlag, SubmeshRecord } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { Bin, Layer, type PassView, Program, Tag } from '../records.js';
import { type Stage, stageOnThread } from '../stage.js';
import { instanceToClip, outsideView } from './clip-space.js';
import { aroundCamera, clipColumns, concatenate } from './instance-space.js';
import { lineBinner } from './line-binner.js';
import { triangleBinner } from './triangle-binner.js';

export function binnerFor(kind: number): Slot {
  return (PRIMITIVE_KINDS[kind].mode === 'triangles' ? triangleBinner : lineBinner)(PRIMITIVE_KINDS[kind]);
}

/** Whether a submesh's kind is one of lines or points. */
export function isLineKind(kind: I32): I32 {
  return kind.ge(PRIMITIVE_KINDS.findIndex(({ mode }) => mode !== 'triangles'));
}

/** The last instance that starts at or before `primitive`. */
function instanceHolding(pass: PassView, primitive: I32): I32 {
  const [low, high] = [variable(0), variable(pass.instanceCount.get())];
  loop((leave) => {
    leave(high.get().sub(low.get()).le(1));
    const middle = low.get().add(high.get()).shrUnsigned(1);
    when(
      InstanceRecord.at(pass.instances.get(), middle).firstPrimitive.get().le(primitive),
      () => low.set(middle),
      () => high.set(middle),
    );
  });
  return low.get();
}

function boxIsOutside(stage: Stage, submesh: ViewOf<typeof SubmeshRecord>): I32 {
  const { pass } = stage;
  const [min, max] = [submesh.boxMin.vec3(), submesh.boxMax.vec3()];
  const x = I32x4.of([0, 1, 0, 1]).eq(0).select(min.x, max.x);
  const y = I32x4.of([0, 0, 1, 1]).eq(0).select(min.y, max.y);
  const corners = [min.z, max.z].map((z) => instanceToClip(stage).apply(new Vec3(x, y, z)));
  const margin = isLineKind(submesh.kind.get()).select(pass.lineWidth.splat().max(pass.pointSize.splat()), F32x4.of(1));
  return outsideView(pass, corners, margin)
    .map((plane) => plane.all())
    .reduce((a, b) => a.or(b));
}

function layerOf(pass: PassView, submesh: ViewOf<typeof SubmeshRecord>, flags: I32): I32 {
  const solid = isLineKind(submesh.kind.get()).select(I32.of(Layer.lines), I32.of(Layer.opaque));
  const unordered = flags
    .and(SubmeshFlag.blended)
    .select(pass.blendedLayer.get(), flags.and(SubmeshFlag.masked).select(I32.of(Layer.masked), solid));
  return flags.and(SubmeshFlag.ordered).select(I32.of(Layer.ordered), unordered);
}

function culledSideOf(pass: PassView, flags: I32): I32 {
  const [none, fronts, backs] = [1, 0, -1].map((side) => I32.of(side));
  const seen = flags.and(SubmeshFlag.doubleSided).select(none, flags.and(SubmeshFlag.backSide).select(fronts, backs));
  const casting = flags
    .and(SubmeshFlag.frontCasts)
    .select(backs, flags.and(SubmeshFlag.backCasts).select(fronts, seen));
  return pass.required
    .get()
    .and(SubmeshFlag.castsShadow | SubmeshFlag.castsFullShadow)
    .select(casting, seen);
}

export function geometryKernel(): Slot {
  return kernel('binBatch', 0, { batch: I32, thread: I32, address: I32 }, ({ batch, thread, address }) => {
    const stage = stageOnThread(address, thread);
    const { pass, scratch } = stage;
    const binBytes = pass.tileCount.get().mul(Bin.size);
    scratch.bins.set(pass.bins.get().add(batch.mul(binBytes)));
    scratch.bins.target().fill(0, binBytes);
    scratch.chunksLeft.set(0);
    scratch.gaveUp.set(0);

    const start = batch.mul(pass.batchSize.get());
    const end = start.add(pass.batchSize.get().min(pass.primitives.get().sub(start)));
    const next = variable(instanceHolding(pass, start));
    loop((leave) => {
      const index = next.get();
      leave(index.ge(pass.instanceCount.get()));
      const instance = InstanceRecord.at(pass.instances.get(), index);
      const first = instance.firstPrimitive.get();
      leave(first.ge(end).or(scratch.gaveUp.get()));
      next.set(index.add(1));
      block((skip) => {
        const submesh = SubmeshRecord.at(pass.submeshes.get(), instance.submesh.get());
        skip(submesh.flags.get().and(pass.required.get()).not());
        when(pass.hidden.get(), () => skip(pointer(pass.hidden.get().add(index)).loadByte()));
        const world = aroundCamera(pass, instance);
        concatenate(clipColumns(pass), world).forEach((column, place) => {
          scratch.clip.at(place).set(column);
        });
        const isVertexShaded = submesh.flags.get().and(SubmeshFlag.vertexShaded);
        skip(boxIsOutside(stage, submesh).and(isVertexShaded.not()));

        const program = Program.at(pass.programs.get(), submesh.materialVariant.get());
        const flags = submesh.flags.get().or(pass.forced.get()).or(program.flags.get());
        scratch.instance.set(index);
        scratch.submesh.set(submesh.place.address);
        scratch.culledSide.set(culledSideOf(pass, flags));
        scratch.mirrored.set(packedDot(packedCross(world[0], world[1]), world[2]).lane(0).lt(0));
        scratch.tag.set(
          submesh.materialVariant
            .get()
            .shl(Tag.programShift)
            .or(layerOf(pass, submesh, flags)),
        );
        scratch.endPrimitive.set(submesh.primitives.get().min(end.sub(first)));
        const binner = submesh.kind.get().shl(1).add(program.clipRegion.get().ne(0));
        stage.call(isVertexShaded.select(program.binner.get(), pass.binners.at(binner).get()), start.sub(first).max(0));
      });
    });
  });
}
