/**
 * Binning: snaps four screen-space triangles to the subpixel grid, culls back faces and those that cover no sample, and
 * appends the rest to the bins of the tiles that they touch.
 */

import {
  doWhile,
  F32x4,
  forRange,
  I32,
  I32x4,
  type Mask,
  transpose,
  Vec2,
  Vec3,
  variable,
  when,
} from '../../kernel/index.js';
import { BACK_FACE_BIAS } from '../../prepare/records.js';
import {
  Bin,
  BinnedTriangle,
  CHUNK_BYTES,
  CHUNK_HEADER_BYTES,
  Chunk,
  Layer,
  PAGE_BYTES,
  Tag,
  TILE_SHIFT,
} from '../records.js';
import type { Stage } from '../stage.js';

/** Runs `body` for each lane where `lanes` holds. There must be at least one. */
function forEachLane(lanes: Mask, body: (lane: I32) => void): void {
  const remaining = variable(lanes.bits());
  doWhile(() => {
    const bits = remaining.get();
    body(bits.trailingZeros());
    remaining.set(bits.and(bits.sub(1)));
    return remaining.get();
  });
}

/** Twice the signed area, with the right sign even for the thinnest sliver. */
function doubleArea([x1, x2]: I32x4[], [y1, y2]: I32x4[]): F32x4 {
  const rounded = x1.toFloat().mul(y2.toFloat()).sub(x2.toFloat().mul(y1.toFloat()));
  // When the result is small, its low 32 bits are all of it.
  return rounded
    .abs()
    .lt(1 << 30)
    .select(x1.mul(y2).sub(x2.mul(y1)).toFloat(), rounded);
}

/**
 * Depth's change for each grid step in x and y, and its value at the snapped first corner. The plane goes through the
 * corners as they were before snapping, which would tilt it enough to make close layers cut through each other.
 */
function depthPlane({ pass }: Stage, corners: readonly Vec3[], [dx, dy]: I32x4[][], snappedArea: F32x4): Vec3 {
  const [first, ...others] = corners.map(({ x, y }) => new Vec2(x, y).mul(pass.subpixels.splat()));
  const exact = others.map((corner) => corner.sub(first));
  const exactArea = exact[0].x.mul(exact[1].y).sub(exact[1].x.mul(exact[0].y));
  // A sliver about a subpixel wide may cover samples far outside itself, where its own plane gives wild depths.
  const extent = exact.flatMap(({ parts }) => parts.map((part) => part.abs())).reduce((a, b) => a.add(b));
  const isWide = exactArea.abs().gt(extent);
  const [edge1, edge2] = exact.map((edge, at) => edge.where(isWide, new Vec2(dx[at].toFloat(), dy[at].toFloat())));
  const [dz1, dz2] = [1, 2].map((corner) => corners[corner].z.sub(corners[0].z));
  const slope = new Vec2(dz1.mul(edge2.y).sub(dz2.mul(edge1.y)), dz2.mul(edge1.x).sub(dz1.mul(edge2.x))).mul(
    isWide.select(exactArea, snappedArea).reciprocal(),
  );
  const snapping = first.map((part) => part.round().sub(part));
  const { x, y } = slope.mul(I32.of(1).shl(pass.gridShift.get()).toF32());
  return new Vec3(x, y, corners[0].z.add(isWide.keep(slope.dot(snapping))));
}

/** `corners` hold x and y in pixels from the centre, within the guard band, and depth. Lines pass `hasSides` false. */
export function binTriangles(
  stage: Stage,
  corners: readonly Vec3[],
  active: Mask,
  primitives: I32x4,
  hasSides: boolean,
): void {
  const { pass, scratch } = stage;
  const snap = (pixels: F32x4, origin: I32x4): I32x4 => pixels.mul(pass.subpixels.splat()).round().toInt().add(origin);
  const x = corners.map((corner) => snap(corner.x, pass.originX.splat()));
  const y = corners.map((corner) => snap(corner.y, pass.originY.splat()));
  const [dx, dy] = [x, y].map(([first, ...others]) => others.map((other) => other.sub(first)));
  const area = doubleArea(dx, dy);
  // The screen's y runs down, so front faces have a negative area.
  const back = area.gt(0).xor(scratch.mirrored.splat().ne(0));
  const culled = back.as(I32x4).eq(scratch.culledSide.splat());

  const gridShift = pass.gridShift.get();
  const gridRange = ([a, b, c]: I32x4[], last: I32x4): I32x4[] => [
    a.min(b).min(c).sub(1).shr(gridShift).add(1).max(0),
    a.max(b).max(c).shr(gridShift).min(last),
  ];
  const [[left, right], [top, bottom]] = [gridRange(x, pass.lastGridX.splat()), gridRange(y, pass.lastGridY.splat())];
  const reachesSamples = active.and(area.ne(0)).and(left.le(right)).and(top.le(bottom));
  const shown = hasSides ? reachesSamples.andNot(culled.and(pass.binsCulled.splat().eq(0))) : reachesSamples;

  when(shown.any().and(scratch.gaveUp.get().not()), () => {
    const farther = pass.perspective
      .splat()
      .ne(0)
      .select(F32x4.of(1 - BACK_FACE_BIAS), F32x4.of(1 + BACK_FACE_BIAS));
    const fitted = depthPlane(stage, corners, [dx, dy], area);
    const plane = hasSides ? fitted.mul(back.select(farther, F32x4.of(1))) : fitted;
    const clockwise = ([a, b, c]: I32x4[], extra: I32x4): readonly I32x4[] =>
      transpose([a, area.gt(0).select(b, c), area.gt(0).select(c, b), extra]);
    const tag = scratch.tag.splat();
    const sided = culled.select(tag.and(~Tag.layerBits).or(Layer.culled), tag);
    const tags = hasSides ? sided.or(back.keep(I32x4.of(Tag.back))) : tag;
    const [xs, ys] = [clockwise(x, scratch.instance.splat()), clockwise(y, primitives)];
    const planes = transpose([plane.z, plane.x, plane.y, tags.as(F32x4)]);
    const tileShift = pass.cellShift.get().add(TILE_SHIFT);
    const boxes = transpose([left.shr(tileShift), top.shr(tileShift), right.shr(tileShift), bottom.shr(tileShift)]);
    for (let lane = 0; lane < 4; lane++) {
      const staged = scratch.staged.at(lane);
      staged.x.place.store(xs[lane]);
      staged.y.place.store(ys[lane]);
      staged.depth.place.store(planes[lane]);
      scratch.tileBoxes.at(lane).set(boxes[lane]);
    }
    forEachLane(shown, (lane) => addToTiles(stage, lane));
  });
}

/** Rotates three corners' values, so that each lane holds that of the next corner. */
export function nextCorners(values: I32x4): I32x4 {
  return values.shuffle([1, 2, 0, 3]);
}

function addToTiles(stage: Stage, lane: I32): void {
  const { pass, scratch } = stage;
  const staged = scratch.staged.at(lane);
  const [xs, ys, plane] = [staged.x, staged.y, staged.depth].map((field) => field.place.load(I32x4));
  const [left, top, right, bottom] = [0, 1, 2, 3].map((side) => scratch.tileBoxes.at(lane).at(side).get());
  const append = (tileX: I32, tileY: I32): void => {
    const target = BinnedTriangle.at(claimPlace(stage, tileY.mul(pass.tilesAcross.get()).add(tileX)));
    target.x.place.store(xs);
    target.y.place.store(ys);
    target.depth.place.store(plane);
  };
  when(
    left.eq(right).and(top.eq(bottom)),
    () => append(left, top),
    () => {
      // A tile is left out if its corner that is furthest inside some edge is still well outside that edge.
      const side = F32x4.of(I32.of(1).shl(pass.gridShift.get().add(pass.cellShift.get()).add(TILE_SHIFT)).toF32());
      const [perX, perY] = [ys.sub(nextCorners(ys)).toFloat(), nextCorners(xs).sub(xs).toFloat()];
      const margin = perX.abs().add(perY.abs()).mul(side).mul(0.51);
      const centre = (tile: I32): F32x4 => F32x4.of(tile.toF32()).add(0.5).mul(side);
      forRange(top, bottom.add(1), 1, (tileY) => {
        const rowValue = centre(tileY).sub(ys.toFloat()).mul(perY).add(margin);
        forRange(left, right.add(1), 1, (tileX) => {
          when(centre(tileX).sub(xs.toFloat()).mul(perX).add(rowValue).ge(0).all(), () => append(tileX, tileY));
        });
      });
    },
  );
}

/** The address for one more triangle in this batch's bin of a tile. */
function claimPlace(stage: Stage, tile: I32): I32 {
  const bin = Bin.at(stage.scratch.bins.get(), tile);
  const cursor = variable(bin.cursor.get());
  when(
    cursor
      .get()
      .and(CHUNK_BYTES - 1)
      .not(),
    () => {
      const chunk = claimChunk(stage);
      Chunk.at(chunk).end.set(chunk.add(CHUNK_BYTES));
      when(
        cursor.get(),
        () => Chunk.at(cursor.get().sub(CHUNK_BYTES)).next.set(chunk),
        () => bin.head.set(chunk),
      );
      cursor.set(chunk.add(CHUNK_HEADER_BYTES));
    },
  );
  bin.cursor.set(cursor.get().add(BinnedTriangle.size));
  return cursor.get();
}

function claimChunk({ pass, scratch }: Stage): I32 {
  when(scratch.chunksLeft.get().not(), () => {
    const page = pass.pagesUsed.place.atomicAdd(1);
    when(page.ge(pass.mostPages.get()), () => scratch.gaveUp.set(1));
    const spill = scratch.spillPage.place.address.add(CHUNK_BYTES - 1).and(-CHUNK_BYTES);
    scratch.pageCursor.set(page.below(pass.arenaPages.get()).select(pass.arena.get().add(page.mul(PAGE_BYTES)), spill));
    scratch.chunksLeft.set(PAGE_BYTES / CHUNK_BYTES);
  });
  const chunk = scratch.pageCursor.get();
  scratch.pageCursor.set(chunk.add(CHUNK_BYTES));
  scratch.chunksLeft.set(scratch.chunksLeft.get().sub(1));
  return chunk;
}
