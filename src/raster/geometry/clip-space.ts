/**
 * Vertex fetch, the transform to clip space, and the frustum's planes. A clip-space position is `(x w, y w, w, depth
 * w)`, with x and y in pixels from the middle of the picture.
 */

import {
  type F32x4,
  type FloatLike,
  four,
  gatherVec4,
  I32,
  I32x4,
  LANES,
  type Mask,
  Matrix,
  pointer,
  Vec3,
  type Vec4,
  vectorAt,
} from '../../kernel/index.js';
import { type PrimitiveKind, SubmeshRecord } from '../../prepare/records.js';
import { CORNERS } from '../../scene/geometry/geometry.js';
import type { PassView } from '../records.js';
import type { Stage } from '../stage.js';

/** How far a position is inside the near plane, then four planes that are `reachX` and `reachY` pixels from the centre. */
export function planeDistances(
  pass: PassView,
  { x, y, z: w, w: depth }: Vec4,
  reachX: FloatLike,
  reachY = reachX,
): F32x4[] {
  const [limitX, limitY] = [w.mul(reachX), w.mul(reachY)];
  return [w.mul(pass.nearDepth.splat()).sub(depth), limitX.add(x), limitX.sub(x), limitY.add(y), limitY.sub(y)];
}

/** For each plane of the view, widened by `margin` pixels, where all of the positions are outside it. */
export function outsideView(pass: PassView, positions: readonly Vec4[], margin: FloatLike): Mask[] {
  const [reachX, reachY] = [pass.centreX.splat().add(margin), pass.centreY.splat().add(margin)];
  const outside = positions.map((position) => {
    const beyondFar = position.w.sub(position.z.mul(pass.farDepth.splat()));
    return [...planeDistances(pass, position, reachX, reachY), beyondFar].map((distance) => distance.lt(0));
  });
  return outside.reduce((all, next) => all.map((mask, plane) => mask.and(next[plane])));
}

export function allFinite(positions: readonly Vec4[]): Mask {
  return positions
    .flatMap(({ parts }) => parts)
    .reduce((sum, part) => sum.add(part))
    .mul(0)
    .eq(0);
}

export function toScreen({ x, y, z: w, w: depth }: Vec4): Vec3 {
  return new Vec3(x, y, depth).mul(w.reciprocal());
}

/** The current instance's matrix. */
export function instanceToClip({ scratch }: Stage): Matrix<Vec4> {
  return new Matrix(four((column) => scratch.clip.at(column).vec4()));
}

/** Four primitives in clip space. Points may have `sizes` of their own, in pixels. */
export interface Fetched {
  readonly corners: Vec4[];
  readonly numbers: I32x4;
  readonly active: Mask;
  readonly sizes?: F32x4;
}

export type Fetch = (stage: Stage, kind: PrimitiveKind, first: I32) => Fetched;

/**
 * Fetches and transforms the corners of four primitives of the current submesh. Transforming every corner costs
 * no more than fetching transformed vertices would, and needs no memory for each instance.
 */
export function fetchPrimitives(stage: Stage, { mode, indexed }: PrimitiveKind, first: I32): Fetched {
  const submesh = SubmeshRecord.at(stage.scratch.submesh.get());
  const end = stage.scratch.endPrimitive.get();
  const count = CORNERS[mode];
  const starts = four((lane) =>
    (lane === 0 ? first : first.add(lane).min(end.sub(1))).mul(count).add(submesh.firstCorner.get()),
  );
  const [positions, indices] = [submesh.positions.get(), submesh.indices.get()];
  const matrix = instanceToClip(stage);
  const corners = Array.from({ length: count }, (_, corner) => {
    const vertices = starts.map((start) =>
      indexed
        ? pointer(indices.add(start.shl(2)))
            .plus(corner * 4)
            .load(I32)
        : start.add(corner),
    );
    return matrix.apply(gatherVec4(vertices.map((vertex) => vectorAt(positions, vertex))).xyz);
  });
  const numbers = I32x4.of(first).add(I32x4.of(LANES));
  return { corners, numbers, active: numbers.lt(end) };
}
