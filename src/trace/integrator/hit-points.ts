/** Stores a hit's interpolated attributes for shading. It is apart from bvh/ so that picking does not download it. */
import type { Varyings } from '../../prepare/primitive-values.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { callee } from '../../runtime/kernels.js';
import { interpolate } from '../bvh/hit-attributes.js';
import { HitRecord, Point, type PointView, Traversal } from '../bvh/traversal-records.js';
import { Records } from './path-packet.js';

/** A kernel that takes a `Traversal`, a `HitRecord` and the `Point` to fill. Its normals are those of the front. */
export function interpolateKernel(varyings: Varyings): Slot {
  return callee('interpolateHit', varyings, (traversal, hit, point) => {
    for (const [name, value] of Object.entries(interpolate(Traversal.at(traversal), HitRecord.at(hit), varyings)))
      Point.at(point)
        .place.plus(Point.offsets[name as 'uvs'])
        .store(value);
  });
}

export function pointsAt(list: { at(lane: number): PointView }): Records<PointView> {
  return new Records([0, 1, 2, 3].map((lane) => list.at(lane)));
}
