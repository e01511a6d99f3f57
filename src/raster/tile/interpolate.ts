/** Perspective-correct interpolation of vertex attributes, with analytic screen-space derivatives. */

import {
  type F32x4,
  four,
  gatherVec4,
  I32,
  I32x4,
  Matrix,
  transpose,
  Vec2,
  type Vec3,
  Vec4,
  type ViewOf,
} from '../../kernel/index.js';
import type { SurfacePoint } from '../../shading/material-inputs.js';
import { type QueueView, type SamplePattern, shadingStep, TILE_SHIFT, TILE_SIDE, TriangleSetUp } from '../records.js';
import type { Stage } from '../stage.js';

type SetUpView = ViewOf<typeof TriangleSetUp>;

/** The mean of one to four samples is always a whole number of these parts of a pixel. */
const PIXEL_PARTS = 48;
/** UVs are extrapolated past a triangle's edge by at most this much in barycentrics: a sliver would give wild ones. */
const OVERSHOOT = 0.5;
/** The variance of the pixel filter, in pixels squared. */
const PIXEL_VARIANCE = 1 / 12;

/**
 * Where four fragments are, in pixels from the tile's corner: at the centroid of the samples that each covers.
 * That is always inside the triangle, which a pixel's centre need not be.
 */
export function fragmentPositions(pattern: SamplePattern, queue: QueueView, index: I32): Vec2 {
  const coverages = queue.coverages.at(index).place.load(I32x4);
  const partsPerStep = (PIXEL_PARTS * pattern.cellPixels) >> pattern.cellShift;
  const along = (cell: I32x4, steps: readonly number[]): F32x4 => {
    const middles = Array.from({ length: 16 }, (_, bits) => {
      const covered = steps.filter((_, sample) => bits & (1 << sample));
      return covered.reduce((sum, step) => sum + ((step + 0.5) * partsPerStep) / covered.length, 0);
    });
    const within = I32x4.ofBytes(middles)
      .pickBytes(coverages.and(15))
      .toFloat()
      .mul(1 / PIXEL_PARTS);
    return cell.toFloat().mul(pattern.cellPixels).add(within);
  };
  return new Vec2(
    along(coverages.shr(4).and(TILE_SIDE - 1), pattern.x),
    along(coverages.shr(4 + TILE_SHIFT), pattern.y),
  );
}

export function towardsViewer({ pass, scratch }: Stage, pixel: Vec2): Vec3 {
  const matrix = new Matrix([0, 1, 2].map((column) => pass.towardsViewer.at(column).vec3()));
  return matrix.apply(pixel.add(new Vec2(scratch.pixelX.splat(), scratch.pixelY.splat()))).normalize();
}

/** Perspective-correct values and derivatives for four queued fragments. Whatever is not used costs nothing. */
export function interpolate(stage: Stage, pattern: SamplePattern, queue: QueueView, index: I32): SurfacePoint {
  const pixel = fragmentPositions(pattern, queue, index);
  const setUps = four((lane) =>
    TriangleSetUp.at(
      stage.scratch.setUpOf
        .at(index)
        .place.plus(lane * 4)
        .load(I32),
    ),
  );
  const gatherRows = (pick: (setUp: SetUpView) => SetUpView['uvs']): Vec4[] =>
    [0, 1, 2].map((row) => gatherVec4(setUps.map((setUp) => pick(setUp).at(row).place)));

  const [plane1, plane2, total] = gatherRows((setUp) => setUp.planes);
  const at = (plane: Vec4): F32x4 => plane.x.mul(pixel.x).add(plane.y.mul(pixel.y)).add(plane.z);
  const scale = at(total).reciprocal();
  const b1 = at(plane1).mul(scale).saturate();
  const b2 = at(plane2).mul(scale).clamp(0, b1.oneMinus());
  // Derivatives are from one shaded place to the next.
  const step = shadingStep(pattern);
  const changeOf = (plane: Vec4, value: F32x4): Vec2 =>
    new Vec2(plane.x, plane.y).sub(new Vec2(total.x, total.y).mul(value)).mul(scale.mul(step));
  const [change1, change2] = [changeOf(plane1, b1), changeOf(plane2, b2)];

  // Mixing within each lane's own vector first leaves one transposition instead of three.
  const mix = (pick: (setUp: SetUpView) => SetUpView['uvs']): Vec4 => {
    const mixed = four((lane) => {
      const [first, edge1, edge2] = [0, 1, 2].map((row) => pick(setUps[lane]).at(row).get());
      return first.add(edge1.mul(b1.broadcast(lane))).add(edge2.mul(b2.broadcast(lane)));
    });
    return new Vec4(...transpose(mixed));
  };

  // Textures are read at the pixel's centre, or the two sides of an inner edge would differ and show it as a seam.
  const toCentre = pixel.mul(1 / step).map((part) => part.floor().add(0.5).sub(part));
  const shift = new Vec2(change1.dot(toCentre), change2.dot(toCentre));
  const centred = new Vec2(b1, b2).add(shift.where(shift.x.abs().max(shift.y.abs()).lt(OVERSHOOT), 0));
  const uvRows = gatherRows((setUp) => setUp.uvs);
  const footprints = [0, 2].map((lane) => {
    const [first, edge1, edge2] = uvRows.map(({ parts }) => new Vec2(parts[lane], parts[lane + 1]));
    const along = (amount1: F32x4, amount2: F32x4): Vec2 => edge1.mul(amount1).add(edge2.mul(amount2));
    return {
      uv: first.add(along(centred.x, centred.y)),
      dx: along(change1.x, change2.x),
      dy: along(change1.y, change2.y),
      anisotropic: pattern.anisotropic,
    };
  });

  const normalChange = plane1.w
    .mul(change1.dot(change1))
    .add(plane2.w.mul(change2.dot(change2)))
    .add(total.w.mul(change1.dot(change2)).mul(2));
  const position = mix((setUp) => setUp.position);
  return {
    position: position.xyz,
    scale: position.w,
    view: towardsViewer(stage, pixel),
    normal: mix((setUp) => setUp.normal).xyz,
    faceNormal: gatherVec4(setUps.map((setUp) => setUp.faceNormal.place)).xyz,
    normalVariance: normalChange.max(0).mul(PIXEL_VARIANCE),
    tangent: mix((setUp) => setUp.tangent),
    color: mix((setUp) => setUp.color),
    footprints,
  };
}
