/** Emissive triangles as lights. An instance is drawn by its power, then one of its triangles, then a point on that. */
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
} from '../kernel/index.js';
import type { PartTable, PlacedFinish } from '../prepare/part-table.js';
import { InstanceRecord, PartFlag, PartRecord, PRIMITIVE_KINDS } from '../prepare/records.js';
import { Block, type Holdings } from '../runtime/block.js';
import { runKernel } from '../runtime/derived.js';
import { heapArray, heapView } from '../runtime/heap.js';
import type { Slot } from '../runtime/kernel-table.js';
import { kernel } from '../runtime/kernels.js';
import { Brdf } from '../shading/brdf.js';
import { MaterialInputs } from '../shading/material-inputs.js';
import { MaterialRecord } from '../shading/material-record.js';
import { evaluateSurface } from '../shading/surface.js';
import { accumulate, chanceOf, drawFrom } from './distribution.js';
import { type Group, Records, readVectors, writeVectors } from './group.js';
import { partOf, surfacePoint } from './locate.js';
import { coverageOf } from './passing.js';
import { heldStageKernel, type Stage, stageOnThread } from './path-records.js';
import { pointsAt } from './points.js';
import { Pair } from './sequence.js';
import { FinishProgram } from './walk-records.js';

const TRIANGLES_PER_ITEM = 1024;

export function emits({ features, record }: PlacedFinish): boolean {
  return !features.unlit && Array.from(record.emissive ?? []).some((channel) => channel > 0);
}

/** Fills `emitted` for the scratch's emitter points. The last lane of their normals is the width to filter by. */
export function emitKernel(holdings: Holdings, { features, variant }: PlacedFinish): Slot {
  return heldStageKernel(holdings, 'evaluateEmission', variant, ({ scratch }, material) => {
    const points = pointsAt(scratch.emitterPoints);
    const width = points.get((point) => point.normal).w;
    const view = readVectors(scratch.emitterViews);
    const point = surfacePoint((name) => points.get((record) => record[name]).parts, view, Mask.of(false), width);
    const inputs = new MaterialInputs(features, MaterialRecord.at(material), point);
    writeVectors(scratch.emitted, new Brdf(evaluateSurface(inputs)).emitted.mul(coverageOf(inputs)));
  });
}

const programOf = ({ scratch }: Stage, finish: I32) => FinishProgram.at(scratch.walk.programs.get(), finish);

/** Locates points on emitters, and returns their finishes. */
function locateEmitters(stage: Stage, u: F32x4, v: F32x4, instance: I32x4, triangle: I32x4): I32x4 {
  const { walk, emitterHits, emitterPoints } = stage.scratch;
  new Records(LANES.map((lane) => emitterHits.at(lane))).setWords(
    (hit) => hit,
    [u.as(I32x4), v.as(I32x4), instance, triangle],
  );
  return LANES.reduce((finishes, lane) => {
    const [hit, point] = [emitterHits.at(lane), emitterPoints.at(lane)];
    const finish = partOf(walk, hit).finish.get();
    callKernel(programOf(stage, finish).locate.get(), walk.place.address, hit.place.address, point.place.address);
    point.normal.at(3).set(F32.of(0));
    return finishes.withLane(lane, finish);
  }, I32x4.of(0));
}

/** Each of the lanes' finishes is evaluated for all four, and kept where it belongs. */
function emissionOf(stage: Stage, finishes: I32x4, view: Vec3): Vec3 {
  writeVectors(stage.scratch.emitterViews, view);
  const [emitted, waiting] = [variable(new Vec3(0)), variable(Mask.of(true))];
  loop((done) => {
    done(waiting.get().any().not());
    const first = waiting.get().bits().trailingZeros();
    const finish = partOf(stage.scratch.walk, stage.scratch.emitterHits.at(first)).finish.get();
    stage.call(programOf(stage, finish).emit.get(), programOf(stage, finish).material.get());
    emitted.setWhere(finishes.eq(finish), readVectors(stage.scratch.emitted));
    waiting.update((old) => old.andNot(finishes.eq(finish)));
  });
  return emitted.get();
}

/** For each lane's instance, the distribution over its triangles, the number of its first, and how many it has. */
function trianglesOf({ job, scratch: { walk } }: Stage, instance: I32x4): { table: I32x4; first: I32x4; count: I32x4 } {
  const read = (addresses: I32x4): I32x4 => gather(pointers(addresses));
  const part = read(instance.mul(InstanceRecord.size).add(walk.instances.get().add(InstanceRecord.offsets.part)));
  const record = part.mul(PartRecord.size).add(walk.parts.get());
  return {
    table: read(part.shl(2).add(job.emittingTriangles.get())),
    // Multiplying by the inverse of 3 modulo 2 to the 32 divides exactly.
    first: read(record.add(PartRecord.offsets.firstCorner)).mul(0xaaaaaaab),
    count: read(record.add(PartRecord.offsets.primitives)),
  };
}

/** The chance that `drawEmitter` picks these triangles, which must have an emitting finish. */
export function emitterChance(stage: Stage, instance: I32x4, triangle: I32x4): F32x4 {
  const chance = variable(F32x4.of(0));
  when(stage.job.emittingInstances.get(), () => {
    const { table, first } = trianglesOf(stage, instance);
    chance.set(chanceOf(stage.job.emittingInstances.get(), instance).mul(chanceOf(table, triangle.sub(first))));
  });
  return chance.get();
}

export function drawEmitter(
  stage: Stage,
  { sequence, bounce }: Group,
  position: Vec3,
  clearance: F32x4,
): { direction: Vec3; distance: F32x4; radiance: Vec3; density: F32x4 } {
  const { job, scratch } = stage;
  const [choice, within] = [sequence.pair(Pair.emitter, bounce), sequence.pair(Pair.emitterPoint, bounce)];
  const instance = drawFrom(job.emittingInstances.get(), job.instanceCount.get(), choice.x);
  const { table, first, count } = trianglesOf(stage, instance.index);
  const triangle = drawFrom(table, count, choice.y);
  const root = within.x.sqrt();
  const finishes = locateEmitters(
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
    radiance: emissionOf(stage, finishes, direction.neg()).where(shines, 0),
    density: instance.chance.mul(triangle.chance).mul(distance.square()).div(measures.z.mul(cosine.abs())),
  };
}

/** Estimates each triangle's power at four points, with textures blurred to cover it. */
function weighKernel(): Slot {
  const parameters = { item: I32, thread: I32, job: I32, instance: I32, first: I32, count: I32, weights: I32 };
  return kernel('weighEmitters', 0, parameters, ({ item, thread, job, instance, first, count, weights }) => {
    const stage = stageOnThread(job, thread);
    const [u, v] = [F32x4.of([1, 4, 1, 2]).div(6), F32x4.of([1, 1, 4, 2]).div(6)];
    forRange(item.mul(TRIANGLES_PER_ITEM), item.add(1).mul(TRIANGLES_PER_ITEM).min(count), 1, (triangle) => {
      const finishes = locateEmitters(stage, u, v, I32x4.of(instance), I32x4.of(triangle.add(first)));
      const points = pointsAt(stage.scratch.emitterPoints);
      const area = points.get((point) => point.measures).z;
      for (const point of points.records) point.normal.at(3).set(area.sqrt().lane(0));
      const emitted = emissionOf(stage, finishes, points.get((point) => point.faceNormal).xyz);
      const power = emitted.dot(new Vec3(1)).mul(area).clamp(0, 1e25);
      pointer(weights.add(triangle.shl(2))).store(LANES.map((lane) => power.lane(lane)).reduce((a, b) => a.add(b)));
    });
  });
}

/** The instances of a job, pinned. */
export interface Instances {
  readonly address: number;
  readonly count: number;
  /** The address of a byte for each, or 0. */
  readonly hidden: number;
}

/** Returns the job's fields for emitters, or undefined if nothing emits. */
export async function tabulateEmitters(
  job: number,
  { parts, finishes }: PartTable,
  instances: Instances,
  holdings: Holdings,
  threads: number,
): Promise<{ emittingInstances: number; emittingTriangles: number } | undefined> {
  const emitting = parts.map(
    ({ record }) =>
      record.flags & PartFlag.inPicture &&
      PRIMITIVE_KINDS[record.kind].mode === 'triangles' &&
      emits(finishes[record.finish]),
  );
  if (!emitting.some(Boolean)) return undefined;
  const emittingInstances = holdings.own(Block.zeroed((instances.count + 1) * 4)).address;
  const emittingTriangles = holdings.own(Block.zeroed(parts.length * 4)).address;
  const unitPowers = new Map<number, number>();
  for (let instance = 0; instance < instances.count; instance++) {
    const at = instances.address + instance * InstanceRecord.size;
    const part = heapView().getInt32(at + InstanceRecord.offsets.part, true);
    if (!emitting[part] || (instances.hidden && heapView().getUint8(instances.hidden + instance))) continue;
    const stretch = heapArray(Float32Array, at + InstanceRecord.offsets.axes, 12).reduce(
      (sum, entry) => sum + entry * entry,
      0,
    );
    // A part is weighed on its first instance that has any area.
    if (!unitPowers.has(part) && stretch > 0 && stretch < Infinity) {
      const { primitives, firstCorner = 0 } = parts[part].record;
      const table = holdings.allocate((primitives + 1) * 4);
      const values = [job, instance, firstCorner / 3, primitives, table + 4];
      await runKernel(weighKernel(), values, Math.ceil(primitives / TRIANGLES_PER_ITEM), threads);
      unitPowers.set(part, accumulate(heapArray(Float32Array, table, primitives + 1)) / stretch);
      heapView().setUint32(emittingTriangles + part * 4, table, true);
    }
    heapView().setFloat32(
      emittingInstances + (instance + 1) * 4,
      Math.min((unitPowers.get(part) ?? 0) * stretch, 1e30) || 0,
      true,
    );
  }
  const power = accumulate(heapArray(Float32Array, emittingInstances, instances.count + 1));
  return power > 0 ? { emittingInstances, emittingTriangles } : undefined;
}
