/** The loop that the kernels of ambient occlusion share: a thread takes a tile, and goes over it four texels at a time. */

import {
  type F32x4,
  type Field,
  forRange,
  I32,
  I32x4,
  LANES,
  Matrix,
  type Pointer,
  pointer,
  Vec2,
  type Vec3,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { FAR_AWAY, OcclusionRecord, type OcclusionView, texelsAt } from './records.js';

export const TILE_TEXELS = 32;

/** Four texels side by side, and the surfaces that they show. */
export interface TexelBlock {
  readonly x: I32x4;
  readonly y: I32x4;
  /** In bytes from the first `LayerTexel`. */
  readonly offsets: I32x4;
  readonly depth: F32x4;
  readonly gradient: Vec2;
  /** Towards the viewer, of unit length. */
  readonly view: Vec3;
  /** How far a change in depth moves a point along its ray. In perspective, as if the point were a metre deep. */
  readonly metresPerDepth: F32x4;
  /** Their place in a plane of floats. */
  placeIn(plane: Field<I32>): Pointer;
}

/** A kernel that runs `body` for every block that shows anything. Its one value is the `OcclusionRecord`. */
export function forEachBlock(
  name: string,
  variant: unknown,
  body: (record: OcclusionView, block: TexelBlock) => void,
): Slot {
  return kernel(name, variant, { tile: I32, thread: I32, address: I32 }, ({ tile, address }) => {
    const record = OcclusionRecord.at(address);
    const across = record.width
      .get()
      .add(TILE_TEXELS - 1)
      .divUnsigned(TILE_TEXELS);
    const tileRow = tile.divUnsigned(across);
    const [left, top] = [tile.sub(tileRow.mul(across)).mul(TILE_TEXELS), tileRow.mul(TILE_TEXELS)];
    forRange(top, top.add(TILE_TEXELS).min(record.height.get()), 1, (row) => {
      forRange(left, left.add(TILE_TEXELS).min(record.width.get()), 4, (column, next) => {
        const [x, y] = [I32x4.of(LANES).add(column), I32x4.of(row)];
        const offsets = y.mul(record.stride.splat()).add(x.shl(4));
        const { x: depth, z: perX, w: perY } = texelsAt(record, offsets);
        next(depth.eq(FAR_AWAY).all());
        const toDirection = new Matrix([0, 1, 2].map((index) => record.toDirection.at(index).vec3()));
        const ray = toDirection.apply(new Vec2(x.toFloat(), y.toFloat()).add(0.5));
        body(record, {
          x,
          y,
          offsets,
          depth,
          gradient: new Vec2(perX, perY),
          view: ray.normalize().neg(),
          metresPerDepth: record.perspective.get().select(ray.length().div(depth), ray.length()),
          placeIn: (plane) => pointer(plane.get()).plus(offsets.lane(0).shrUnsigned(2)),
        });
      });
    });
  });
}
