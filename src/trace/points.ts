/** Hits as the path tracer keeps them. Picking, which every view loads, needs none of this. */
import type { Varyings } from '../prepare/primitive-values.js';
import type { Slot } from '../runtime/kernel-table.js';
import { callee } from '../runtime/kernels.js';
import { Records } from './group.js';
import { locate } from './locate.js';
import { Point, type PointView } from './path-records.js';
import { HitRecord, Walk } from './walk-records.js';

/** A kernel that takes a `Walk`, a `HitRecord` and the `Point` to fill. Its normals are those of the front. */
export function locateKernel(varyings: Varyings): Slot {
  return callee('locateHit', varyings, (walk, hit, point) => {
    for (const [name, value] of Object.entries(locate(Walk.at(walk), HitRecord.at(hit), varyings)))
      Point.at(point)
        .place.plus(Point.offsets[name as 'uvs'])
        .store(value);
  });
}

export function pointsAt(list: { at(lane: number): PointView }): Records<PointView> {
  return new Records([0, 1, 2, 3].map((lane) => list.at(lane)));
}
