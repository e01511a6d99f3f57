/**
 * Clips and bins lines and points as screen-space rectangles of two triangles, so they share depth testing and MSAA.
 */

import { MAX_LINE_WIDTH } from '../../frame/picture-options.js';
import { type F32x4, forRange, Vec2, Vec3 } from '../../kernel/index.js';
import type { PrimitiveKind } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { type Stage, stageKernel } from '../stage.js';
import { binTriangles } from './binning.js';
import { allFinite, type Fetch, type Fetched, fetchPrimitives, planeDistances, toScreen } from './clip-space.js';

/** The share of a line to cut from one end, given how far inside a plane that end and the other are. */
export function cutFrom(own: F32x4, other: F32x4): F32x4 {
  return own.lt(0).keep(own.div(own.sub(other.max(0))));
}

export function binLines(stage: Stage, kind: PrimitiveKind, { corners, numbers, active, sizes }: Fetched): void {
  const { pass } = stage;
  const [a, b = a] = corners;
  const reach = pass.guard.splat().sub(MAX_LINE_WIDTH);

  // Liang-Barsky: how much to cut from each end.
  const [fromA, fromB] = [a, b].map((end) => planeDistances(pass, end, reach));
  const cut = (own: F32x4[], other: F32x4[]): F32x4 =>
    own.map((distance, plane) => cutFrom(distance, other[plane])).reduce((most, next) => next.max(most));
  const [cutA, cutB] = [cut(fromA, fromB), cut(fromB, fromA)];
  const shown = active.and(cutA.add(cutB).lt(1)).and(allFinite(corners));
  const [p, q] = [a.mix(b, cutA), b.mix(a, cutB)].map(toScreen).map(({ x, y, z }) => {
    return new Vec3(x.clamp(reach.neg(), reach), y.clamp(reach.neg(), reach), z);
  });

  const offset = new Vec2(q.x.sub(p.x), q.y.sub(p.y));
  const radius = (kind.mode === 'points' ? (sizes ?? pass.pointSize.splat()) : pass.lineWidth.splat()).mul(0.5);
  const { x, y } = offset.normalize().where(offset.dot(offset).gt(1e-12), new Vec2(1, 0)).mul(radius);
  // Square caps close the joints of a chain.
  const [along, across] = [new Vec3(x, y, 0), new Vec3(y.neg(), x, 0)];
  const [tail, head] = [p.sub(along), q.add(along)];
  const rectangle = [tail.sub(across), head.sub(across), head.add(across), tail.add(across)];
  binTriangles(stage, [rectangle[0], rectangle[1], rectangle[2]], shown, numbers, false);
  binTriangles(stage, [rectangle[0], rectangle[2], rectangle[3]], shown, numbers, false);
}

export function lineBinner(kind: PrimitiveKind, fetchVertexShaded?: Fetch): Slot {
  return stageKernel('binLines', [kind, !fetchVertexShaded], (stage, start) => {
    forRange(start, stage.scratch.endPrimitive.get(), 4, (first) => {
      binLines(stage, kind, (fetchVertexShaded ?? fetchPrimitives)(stage, kind, first));
    });
  });
}
