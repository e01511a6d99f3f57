/** Emissive triangles as area lights. An instance is sampled in proportion to its power, then one of its triangles, then a point on that. */
import {
  callKernel,
  F32,
  F32x4,
  forRange,
  gather,
  I32,
  I32x4,
  LANES,
  loop,
  Mask,
  pointer,
  pointers,
  Vec3,
  variable,
  when,
} from '../../../kernel/index.js';
import type { PlacedMaterialVariant } from '../../../prepare/material-table.js';
import { InstanceRecord, PRIMITIVE_KINDS, SubmeshFlag, SubmeshRecord } from '../../../prepare/records.js';
import type { SubmeshTable } from '../../../prepare/submesh-table.js';
import { Block, type ResourceScope } from '../../../runtime/block.js';
import { runKernel } from '../../../runtime/derived.js';
import { heapArray, heapView } from '../../../runtime/heap.js';
import type { Slot } from '../../../runtime/kernel-table.js';
import { kernel } from '../../../runtime/kernels.js';
import { Brdf } from '../../../shading/bsdf/brdf.js';
import { evaluateMaterial } from '../../../shading/bsdf/bsdf-parameters.js';
import { MaterialInputs } from '../../../shading/material-inputs.js';
import { MaterialRecord } from '../../../shading/material-record.js';
import { submeshOf, surfacePoint } from '../../bvh/hit-attributes.js';
import { MaterialProgram } from '../../bvh/traversal-records.js';
import { pointsAt } from '../hit-points.js';
import { type PathPacket, Records, readVectors, writeVectors } from '../path-packet.js';
import { heldStageKernel, type Stage, stageOnThread } from '../path-records.js';
import { Pair } from '../sobol.js';
import { accumulate, probabilityOf, sampleDiscrete } from './distribution.js';

const TRIANGLES_PER_ITEM = 1024;

export function emits({ features, record }: PlacedMaterialVariant): boolean {
  return !features.unlit && Array.from(record.emissive ?? []).some((channel) => channel > 0);
}

/** Fills `emitted` for the scratch's emitter points. The last lane of their normals is the width to filter by. */
export function emitKernel(scope: ResourceScope, { features, variant }: PlacedMaterialVariant): Slot {
  return heldStageKernel(scope, 'evaluateEmission', variant, ({ scratch }, material) => {
    const points = pointsAt(scratch.emitterPoints);
    const width = points.get((point) => point.normal).w;
    const view = readVectors(scratch.emitterViews);
    const point = surfacePoint((name) => points.get((record) => record[name]).parts, view, Mask.of(false), width);
    const inputs = new MaterialInputs(features, MaterialRecord.at(material), point);
    writeVectors(scratch.emitted, new Brdf(evaluateMaterial(inputs)).emitted.mul(inputs.coverage()));
  });
}

const programOf = ({ scratch }: Stage, materialVariant: I32) =>
  MaterialProgram.at(scratch.traversal.programs.get(), materialVariant);

/** Interpolates points on emitters, and returns their material variants. */
function interpolateEmitters(stage: Stage, u: F32x4, v: F32x4, instance: I32x4, triangle: I32x4): I32x4 {
  const { traversal, emitterHits, emitterPoints } = stage.scratch;
  new Records(LANES.map((lane) => emitterHits.at(lane))).setWords(
    (hit) => hit,
    [u.as(I32x4), v.as(I32x4), instance, triangle],
  );
  return LANES.reduce((materialVariants, lane) => {
    const [hit, point] = [emitterHits.at(lane), emitterPoints.at(lane)];
    const materialVariant = submeshOf(traversal, hit).materialVariant.get();
    callKernel(
      programOf(stage, materialVariant).interpolate.get(),
      traversal.place.address,
      hit.place.address,
      point.place.address,
    );
    point.normal.at(3).set(F32.of(0));
    return materialVariants.withLane(lane, materialVariant);
  }, I32x4.of(0));
}

/** Each of the lanes' material variants is evaluated for all four, and kept where it belongs. */
function emissionOf(stage: Stage, materialVariants: I32x4, view: Vec3): Vec3 {
  writeVectors(stage.scratch.emitterViews, view);
  const [emitted, waiting] = [variable(new Vec3(0)), variable(Mask.of(true))];
  loop((done) => {
    done(waiting.get().any().not());
    const first = waiting.get().bits().trailingZeros();
    const materialVariant = submeshOf(
      stage.scratch.traversal,
      stage.scratch.emitterHits.at(first),
    ).materialVariant.get();
    stage.call(programOf(stage, materialVariant).emit.get(), programOf(stage, materialVariant).material.get());
    emitted.setWhere(materialVariants.eq(materialVariant), readVectors(stage.scratch.emitted));
    waiting.update((old) => old.andNot(materialVariants.eq(materialVariant)));
  });
  return emitted.get();
}

/** For each lane's instance, the distribution over its triangles, the number of its first, and how many it has. */
function trianglesOf(
  { integrator, scratch: { traversal } }: Stage,
  instance: I32x4,
): { table: I32x4; first: I32x4; count: I32x4 } {
  const read = (addresses: I32x4): I32x4 => gather(pointers(addresses));
  const submesh = read(
    instance.mul(InstanceRecord.size).add(traversal.instances.get().add(InstanceRecord.offsets.submesh)),
  );
  const record = submesh.mul(SubmeshRecord.size).add(traversal.submeshes.get());
  return {
    table: read(submesh.shl(2).add(integrator.emittingTriangles.get())),
    // Multiplying by the inverse of 3 modulo 2 to the 32 divides exactly.
    first: read(record.add(SubmeshRecord.offsets.firstCorner)).mul(0xaaaaaaab),
    count: read(record.add(SubmeshRecord.offsets.primitives)),
  };
}

/** The probability that `sampleEmitter` picks these triangles, which must have an emitting material variant. */
export function emitterProbability(stage: Stage, instance: I32x4, triangle: I32x4): F32x4 {
  const probability = variable(F32x4.of(0));
  when(stage.integrator.emittingInstances.get(), () => {
    // Billboards come after the instances that the distributions cover, and a cut emitter has none over its triangles.
    const covered = instance.lt(stage.integrator.instanceCount.splat());
    const ofInstance = covered.keep(probabilityOf(stage.integrator.emittingInstances.get(), covered.keep(instance)));
    const isSampled = ofInstance.gt(0);
    const { table, first } = trianglesOf(stage, covered.keep(instance));
    probability.set(isSampled.keep(ofInstance.mul(probabilityOf(table, isSampled.keep(triangle.sub(first))))));
  });
  return probability.get();
}

export function sampleEmitter(
  stage: Stage,
  { sequence, bounce }: PathPacket,
  position: Vec3,
  clearance: F32x4,
): { direction: Vec3; distance: F32x4; radiance: Vec3; density: F32x4 } {
  const { integrator, scratch } = stage;
  const [choice, within] = [sequence.pair(Pair.emitter, bounce), sequence.pair(Pair.emitterPoint, bounce)];
  const instance = sampleDiscrete(integrator.emittingInstances.get(), integrator.instanceCount.get(), choice.x);
  const { table, first, count } = trianglesOf(stage, instance.index);
  const triangle = sampleDiscrete(table, count, choice.y);
  const root = within.x.sqrt();
  const materialVariants = interpolateEmitters(
    stage,
    root.mul(within.y),
    root.mul(within.y.oneMinus()),
    instance.index,
    triangle.index.add(first),
  );

  const points = pointsAt(scratch.emitterPoints);
  const [face, measures] = [points.get((point) => point.faceNormal), points.get((point) => point.measures)];
  const offset = points.get((point) => point.position).xyz.sub(position);
  const distance = offset.length();
  const direction = offset.div(distance);
  const cosine = face.xyz.dot(direction);
  const shines = cosine.lt(0).or(measures.w.gt(0));
  return {
    direction,
    distance: distance.mul(1 - 2 ** -16).sub(face.w.add(clearance).mul(2).div(cosine.abs())),
    radiance: emissionOf(stage, materialVariants, direction.neg()).where(shines, 0),
    density: instance.probability.mul(triangle.probability).mul(distance.square()).div(measures.z.mul(cosine.abs())),
  };
}

/** Estimates each triangle's power at four points, with textures blurred to cover it. */
function weighKernel(): Slot {
  const parameters = { item: I32, thread: I32, integrator: I32, instance: I32, first: I32, count: I32, weights: I32 };
  return kernel('weighEmitters', 0, parameters, ({ item, thread, integrator, instance, first, count, weights }) => {
    const stage = stageOnThread(integrator, thread);
    const [u, v] = [F32x4.of([1, 4, 1, 2]).div(6), F32x4.of([1, 1, 4, 2]).div(6)];
    forRange(item.mul(TRIANGLES_PER_ITEM), item.add(1).mul(TRIANGLES_PER_ITEM).min(count), 1, (triangle) => {
      const materialVariants = interpolateEmitters(stage, u, v, I32x4.of(instance), I32x4.of(triangle.add(first)));
      const points = pointsAt(stage.scratch.emitterPoints);
      const area = points.get((point) => point.measures).z;
      for (const point of points.records) point.normal.at(3).set(area.sqrt().lane(0));
      const emitted = emissionOf(stage, materialVariants, points.get((point) => point.faceNormal).xyz);
      const power = emitted.dot(new Vec3(1)).mul(area).clamp(0, 1e25);
      pointer(weights.add(triangle.shl(2))).store(LANES.map((lane) => power.lane(lane)).reduce((a, b) => a.add(b)));
    });
  });
}

/** The instances of a picture, pinned. */
export interface Instances {
  readonly address: number;
  readonly count: number;
  /** The address of a byte for each, or 0. */
  readonly hidden: number;
}

/** Returns the `IntegratorRecord`'s fields for emitters, or undefined if nothing emits. */
export async function tabulateEmitters(
  integrator: number,
  { submeshes, materialVariants }: SubmeshTable,
  instances: Instances,
  scope: ResourceScope,
  threads: number,
): Promise<{ emittingInstances: number; emittingTriangles: number } | undefined> {
  const emitting = submeshes.map(
    ({ record }) =>
      record.flags & SubmeshFlag.inPicture &&
      PRIMITIVE_KINDS[record.kind].mode === 'triangles' &&
      // A sample might fall on a part that is cut away, so paths have to find such a light by themselves.
      materialVariants[record.materialVariant].clippings.length === 0 &&
      emits(materialVariants[record.materialVariant]),
  );
  if (!emitting.some(Boolean)) return undefined;
  const emittingInstances = scope.own(Block.zeroed((instances.count + 1) * 4)).address;
  const emittingTriangles = scope.own(Block.zeroed(submeshes.length * 4)).address;
  const unitPowers = new Map<number, number>();
  for (let instance = 0; instance < instances.count; instance++) {
    const at = instances.address + instance * InstanceRecord.size;
    const submesh = heapView().getInt32(at + InstanceRecord.offsets.submesh, true);
    if (!emitting[submesh] || (instances.hidden && heapView().getUint8(instances.hidden + instance))) continue;
    const stretch = heapArray(Float32Array, at + InstanceRecord.offsets.axes, 12).reduce(
      (sum, entry) => sum + entry * entry,
      0,
    );
    // A submesh is weighed on its first instance that has any area.
    if (!unitPowers.has(submesh) && stretch > 0 && stretch < Infinity) {
      const { primitives, firstCorner = 0 } = submeshes[submesh].record;
      const table = scope.allocate((primitives + 1) * 4);
      const values = [integrator, instance, firstCorner / 3, primitives, table + 4];
      await runKernel(weighKernel(), values, Math.ceil(primitives / TRIANGLES_PER_ITEM), threads);
      unitPowers.set(submesh, accumulate(heapArray(Float32Array, table, primitives + 1)) / stretch);
      heapView().setUint32(emittingTriangles + submesh * 4, table, true);
    }
    heapView().setFloat32(
      emittingInstances + (instance + 1) * 4,
      Math.min((unitPowers.get(submesh) ?? 0) * stretch, 1e30) || 0,
      true,
    );
  }
  const power = accumulate(heapArray(Float32Array, emittingInstances, instances.count + 1));
  return power > 0 ? { emittingInstances, emittingTriangles } : undefined;
}
