/**
 * Bins triangles, four at a time. Only those that cross the near plane or leave the guard band are clipped, by the
 * algorithm of Sutherland and Hodgman (1974).
 */

import {
  type F32x4,
  forRange,
  four,
  I32,
  I32x4,
  LANES,
  loop,
  type Mask,
  transpose,
  type Variable,
  Vec3,
  Vec4,
  variable,
  when,
} from '../../kernel/index.js';
import type { PrimitiveKind } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { type Stage, stageKernel } from '../stage.js';
import { binTriangles } from './binning.js';
import {
  allFinite,
  type Fetch,
  type Fetched,
  fetchPrimitives,
  outsideView,
  planeDistances,
  toScreen,
} from './clip-space.js';

const PLANES = 5;
/** Each plane adds at most one corner to a convex polygon. The rest is room for rounding to make one less than convex. */
const POLYGON_CORNERS = 12;

type Polygon = Pick<Stage['scratch']['polygon'], 'at'>;

/** A polygon's corner, the same in all lanes. */
export function cornerLanes(corner: F32x4): Vec4 {
  return new Vec4(...four((lane) => corner.broadcast(lane)));
}

/** One plane of Sutherland-Hodgman clipping. `mend` may correct each new corner. */
export function clipPolygon(
  from: Polygon,
  to: Polygon,
  capacity: number,
  count: Variable<I32>,
  distanceOf: (corner: F32x4) => F32x4,
  mend = (crossing: F32x4): F32x4 => crossing,
): void {
  const kept = variable(0);
  const keep = (corner: F32x4): void => {
    to.at(kept.get()).set(corner);
    kept.update((total) => total.add(1).min(capacity - 1));
  };
  forRange(0, count.get(), 1, (index) => {
    const [start, end] = [index, index.add(1).lt(count.get()).select(index.add(1), I32.of(0))].map((at) =>
      from.at(at).get(),
    );
    const [startInside, endInside] = [start, end].map((corner) => distanceOf(corner).ge(0).any());
    when(startInside, () => keep(start));
    when(startInside.ne(endInside), () => {
      // Always from the inner end, so that both triangles along an edge get the very same point.
      const [inner, outer] = [startInside.select(start, end), startInside.select(end, start)];
      keep(mend(inner.mix(outer, distanceOf(inner).div(distanceOf(inner).sub(distanceOf(outer))))));
    });
  });
  count.set(kept.get());
}

/** Clips against one of the frustum's planes, from one half of `polygon` into the other. */
function clipAgainst({ pass, scratch }: Stage, plane: number, count: Variable<I32>): void {
  const half = (index: number): Polygon => ({
    at: (corner) => scratch.polygon.at(I32.of(corner).add((index % 2) * POLYGON_CORNERS)),
  });
  const distanceOf = (corner: F32x4): F32x4 => planeDistances(pass, cornerLanes(corner), pass.guard.splat())[plane];
  // Rounding must not leave a point of a perspective near plane at or behind the eye.
  const ontoNear = (crossing: F32x4): F32x4 =>
    pass.perspective.get().select(crossing.withLane(2, crossing.lane(3).div(pass.nearDepth.get())), crossing);
  clipPolygon(half(plane), half(plane + 1), POLYGON_CORNERS, count, distanceOf, plane > 0 ? undefined : ontoNear);
}

/** Clips the triangle in the first three places of `polygon`, and bins it as a fan. */
export function clipKernel(): Slot {
  return stageKernel('clipTriangle', 0, (stage, primitive) => {
    const { pass, scratch } = stage;
    const count = variable(3);
    for (let plane = 0; plane < PLANES; plane++) clipAgainst(stage, plane, count);
    const guard = pass.guard.splat();
    forRange(1, count.get().sub(1), 4, (first) => {
      const corners = [0, 1, 2].map((corner) => {
        const indexIn = (lane: number): I32 =>
          corner === 0 ? I32.of(0) : first.add(lane + corner - 1).min(count.get().sub(1));
        const rows = four((lane) => scratch.polygon.at(indexIn(lane).add((PLANES % 2) * POLYGON_CORNERS)).get());
        const { x, y, z } = toScreen(new Vec4(...transpose(rows)));
        return new Vec3(x.clamp(guard.neg(), guard), y.clamp(guard.neg(), guard), z);
      });
      binTriangles(stage, corners, I32x4.of(LANES).add(first).lt(count.get().sub(1)), I32x4.of(primitive), true);
    });
  });
}

/** Agrees with `planeDistances`, in fewer steps. False for a corner that is not finite. */
function needsNoClipping({ pass }: Stage, { x, y, z: w, w: depth }: Vec4): Mask {
  const limit = w.mul(pass.guard.splat());
  return limit.sub(x.abs()).ge(0).and(limit.sub(y.abs()).ge(0)).and(w.mul(pass.nearDepth.splat()).ge(depth));
}

/** Bins triangles from number `start` on. Those that cross the frustum, or are not `uncut`, go to the kernel `clip`. */
export function binOrClip(
  stage: Stage,
  start: I32,
  clip: Slot,
  fetch: (first: I32) => Fetched & { uncut?: Mask },
): void {
  const { pass, scratch } = stage;
  const next = variable(start);
  loop((leave) => {
    const first = next.get();
    leave(first.ge(scratch.endPrimitive.get()));
    next.set(first.add(4));
    const { corners, numbers, active, uncut } = fetch(first);
    const inside = corners
      .map((corner) => needsNoClipping(stage, corner))
      .concat(uncut ?? [])
      .reduce((a, b) => a.and(b));
    const whole = variable(active.and(inside));
    when(active.andNot(inside).any(), () => {
      const hidden = outsideView(pass, corners, 0).reduce((a, b) => a.or(b));
      const crossing = active.andNot(inside).andNot(hidden).and(allFinite(corners));
      // Order is kept: the triangles before the first that needs clipping are binned now, and that one next.
      when(crossing.any(), () => {
        const lane = crossing.bits().trailingZeros();
        when(
          lane,
          () => next.set(first.add(lane)),
          () => {
            corners.forEach(({ parts }, corner) => {
              scratch.polygon.at(corner).set(transpose(four((part) => parts[part]))[0]);
            });
            stage.call(clip, first);
            next.set(first.add(1));
          },
        );
        whole.update((lanes) => lanes.and(I32x4.of(LANES).lt(lane)));
      });
    });
    binTriangles(stage, corners.map(toScreen), whole.get(), numbers, true);
  });
}

/** Bins the current instance's triangles from number `start` on. `fetchVertexShaded` is for those of a vertex shader. */
export function triangleBinner(kind: PrimitiveKind, fetchVertexShaded?: Fetch): Slot {
  return stageKernel('binTriangles', [kind, !fetchVertexShaded], (stage, start) =>
    binOrClip(stage, start, clipKernel(), (first) => (fetchVertexShaded ?? fetchPrimitives)(stage, kind, first)),
  );
}
