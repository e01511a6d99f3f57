/** Hits as the path tracer keeps them. Picking, which every view loads, needs none of this. */
import type { Varyings } from '../../prepare/primitive-values.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { callee } from '../../runtime/kernels.js';
import { locate } from '../bvh/hit-attributes.js';
import { HitRecord, Traversal } from '../bvh/traversal-records.js';
import { Records } from './path-packet.js';
import { Point, type PointView } from './path-records.js';

/** A kernel that takes a `Traversal`, a `HitRecord` and the `Point` to fill. Its normals are those of the front. */
export function locateKernel(varyings: Varyings): Slot {
  return callee('locateHit', varyings, (walk, hit, point) => {
    for (const [name, value] of Object.entries(locate(Traversal.at(walk), HitRecord.at(hit), varyings)))
      Point.at(point)
        .place.plus(Point.offsets[name as 'uvs'])
        .store(value);
  });
}

export function pointsAt(list: { at(lane: number): PointView }): Records<PointView> {
  return new Records([0, 1, 2, 3].map((lane) => list.at(lane)));
}
