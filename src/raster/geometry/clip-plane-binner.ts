/**
 * Bins primitives that clip planes cut. They are cut as geometry, so the new edges are anti-aliased like any other, and
 * shading pays nothing. This file is imported only when a scene has clip planes.
 */
import { type Clipping, MAX_CLIP_PLANES } from '../../frame/clip-planes.js';
import { clipRegion } from '../../frame/clip-region.js';
import {
  array,
  F32x4,
  f32x4,
  forRange,
  four,
  I32,
  i32,
  Mask,
  struct,
  type Vec4,
  type ViewOf,
  variable,
} from '../../kernel/index.js';
import { invert } from '../../math/matrix.js';
import { dot } from '../../math/vector.js';
import { type PrimitiveKind, SubmeshFlag } from '../../prepare/records.js';
import type { ResourceScope } from '../../runtime/block.js';
import { heapView } from '../../runtime/heap.js';
import type { Slot } from '../../runtime/kernel-table.js';
import type { Pass } from '../pass.js';
import { CUT_CORNERS, Program, Tag } from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import { projectionFields } from '../viewport.js';
import { type Fetch, fetchPrimitives } from './clip-space.js';
import { binLines, cutFrom } from './line-binner.js';
import { binOrClip, clipKernel, clipPolygon, cornerLanes } from './triangle-binner.js';

/** A convex piece of what is left, with its planes in the pass's clip space. */
const Piece = struct({ planes: array(f32x4, 2 * MAX_CLIP_PLANES), count: i32 });
const Region = struct({ count: i32, pieces: array(Piece, 0) });
type PieceView = ViewOf<typeof Piece>;

/** Writes what `clippings` leave as a pass sees it, and returns the address for a program's `clipRegion`. */
export function writeClipRegion(clippings: readonly Clipping[], pass: Pass, scope: ResourceScope): number {
  const { view, pattern, required } = pass;
  const fromClip = invert(
    Array.from(projectionFields(view, pattern).clip ?? [], (column) => Array.from(column)).flat(),
  );
  const pieces = clipRegion(clippings, required === SubmeshFlag.castsShadow).map((planes) => ({
    count: planes.length,
    planes: planes.map(([a, b, c, d]) => {
      const fromEye = [a, b, c, d + dot([a, b, c], view.eye)];
      return four((column) =>
        fromEye.reduce((sum, value, row) => sum + value * (fromClip?.[column * 4 + row] ?? 0), 0),
      );
    }),
  }));
  const address = scope.allocate(Region.size + pieces.length * Piece.size);
  Region.write(heapView(), address, { count: pieces.length, pieces });
  return address;
}

function forEachPiece({ pass, scratch }: Stage, body: (piece: PieceView) => void): void {
  const program = Program.at(pass.programs.get(), scratch.tag.get().shrUnsigned(Tag.programShift));
  const region = Region.at(program.clipRegion.get());
  forRange(0, region.count.get(), 1, (index) => body(region.pieces.at(index)));
}

function forEachPlane(piece: PieceView, body: (distanceTo: (position: Vec4) => F32x4, index: I32) => void): void {
  forRange(0, piece.count.get(), 1, (index) => body((position) => piece.planes.at(index).vec4().dot(position), index));
}

/** Cuts the triangle in the first three places of `polygon` to each piece, and hands the rest on as fans. */
function cutKernel(): Slot {
  return stageKernel('cutTriangle', 0, (stage, primitive) => {
    const { polygon, cutPolygon } = stage.scratch;
    const triangle = [0, 1, 2].map((corner) => polygon.at(corner).get());
    const half = (index: I32): typeof cutPolygon =>
      array(f32x4, CUT_CORNERS).view(cutPolygon.at(index.and(1).mul(CUT_CORNERS)).place);
    forEachPiece(stage, (piece) => {
      const count = variable(3);
      for (const corner of [0, 1, 2]) cutPolygon.at(corner).set(triangle[corner]);
      forEachPlane(piece, (distanceTo, index) => {
        clipPolygon(half(index), half(index.add(1)), CUT_CORNERS, count, (corner) => distanceTo(cornerLanes(corner)));
      });
      const left = half(piece.count.get());
      forRange(2, count.get(), 1, (last) => {
        for (const [corner, from] of [I32.of(0), last.sub(1), last].entries())
          polygon.at(corner).set(left.at(from).get());
        stage.call(clipKernel(), primitive);
      });
    });
  });
}

/** Which triangles lie wholly in one piece, and which are plainly outside all. */
function classify(stage: Stage, corners: readonly Vec4[]): { kept: Mask; removed: Mask } {
  const [kept, removed] = [variable(Mask.of(false)), variable(Mask.of(true))];
  forEachPiece(stage, (piece) => {
    const [inside, outside] = [variable(Mask.of(true)), variable(Mask.of(false))];
    forEachPlane(piece, (distanceTo) => {
      const [a, b, c] = corners.map((corner) => distanceTo(corner).ge(0));
      inside.update((lanes) => lanes.and(a).and(b).and(c));
      outside.update((lanes) => lanes.or(a.or(b).or(c).not()));
    });
    kept.update((lanes) => lanes.or(inside.get()));
    removed.update((lanes) => lanes.and(outside.get()));
  });
  return { kept: kept.get(), removed: removed.get() };
}

/** Takes the place of `triangleBinner` and `lineBinner` for a program that has a `clipRegion`. */
export function clipPlaneBinner(kind: PrimitiveKind, fetchVertexShaded?: Fetch): Slot {
  return stageKernel('binClipped', [kind, !fetchVertexShaded], (stage, start) => {
    const fetch = (first: I32) => (fetchVertexShaded ?? fetchPrimitives)(stage, kind, first);
    if (kind.mode === 'triangles') {
      binOrClip(stage, start, cutKernel(), (first) => {
        const fetched = fetch(first);
        const { kept, removed } = classify(stage, fetched.corners);
        return { ...fetched, active: fetched.active.andNot(removed), uncut: kept };
      });
      return;
    }
    forRange(start, stage.scratch.endPrimitive.get(), 4, (first) => {
      const fetched = fetch(first);
      const [a, b = a] = fetched.corners;
      forEachPiece(stage, (piece) => {
        const [cutA, cutB] = [variable(F32x4.of(0)), variable(F32x4.of(0))];
        forEachPlane(piece, (distanceTo) => {
          cutA.update((most) => cutFrom(distanceTo(a), distanceTo(b)).max(most));
          cutB.update((most) => cutFrom(distanceTo(b), distanceTo(a)).max(most));
        });
        const corners = [a.mix(b, cutA.get()), b.mix(a, cutB.get())];
        binLines(stage, kind, { ...fetched, corners, active: fetched.active.and(cutA.get().add(cutB.get()).lt(1)) });
      });
    });
  });
}
