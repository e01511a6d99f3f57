/**
 * Directions stored on a square by the octahedral mapping (Engelhardt and Dachsbacher, 2008), in several levels.
 * Texel centres lie on the square's edges, which fold onto themselves, so there are no seams and no borders.
 */
import { Level, LevelTable } from '../../image/texels.js';
import { type F32x4, gatherVec4, type I32, I32x4, pointer, pointers, Vec2, Vec3 } from '../../kernel/index.js';
import { heapView } from '../../runtime/heap.js';
import {
  FLOAT_TEXEL_BYTES,
  mixTexels,
  type PackedTexels,
  sampleFloats,
  unpackTexels,
} from '../textures/float-texels.js';

/** Each level has `cells + 1` texels along a side. Rows are padded so that kernels may write four texels at a time. */
function strideOf(cells: number): number {
  return (cells + 4) * FLOAT_TEXEL_BYTES;
}

export function octahedralBytes(cells: readonly number[]): number {
  return cells.reduce((sum, side) => sum + strideOf(side) * (side + 1), LevelTable.size);
}

/** Writes the table of levels. The last is listed twice, so that the level after any can be read. */
export function layOutOctahedral(address: number, cells: readonly number[]): void {
  const levels = cells.map((side, index) => {
    return { width: side, height: side, offset: octahedralBytes(cells.slice(0, index)), stride: strideOf(side) };
  });
  LevelTable.write(heapView(), address, [...levels, levels[levels.length - 1]]);
}

/** From -1..1 on the square. A point a little outside it gives the direction that it folds to. */
export function squareToDirection(point: Vec2): Vec3 {
  const inside = point.map((part) => part.clamp(-1, 1).mul(2).sub(part));
  // Each edge folds about its middle, so crossing one mirrors the other coordinate.
  const [x, y] = [inside.x.negateIf(point.y.abs().gt(1)), inside.y.negateIf(point.x.abs().gt(1))];
  const up = x.abs().add(y.abs()).oneMinus();
  const fold = up.neg().max(0);
  return new Vec3(x.sub(fold.negateIf(x.lt(0))), up, y.sub(fold.negateIf(y.lt(0)))).normalize();
}

/** The solid angle that a unit of the square's area covers around a unit direction. It varies fivefold. */
export function solidAngleAt({ x, y, z }: Vec3): F32x4 {
  const reach = x.abs().add(y.abs()).add(z.abs());
  return reach.square().mul(reach);
}

/** To 0..1 on the square, a hair short of 1. `direction` may have any length. */
function directionToSquare(direction: Vec3): Vec2 {
  const { x, y, z } = direction.mul(direction.x.abs().add(direction.y.abs()).add(direction.z.abs()).reciprocal());
  const fold = y.neg().max(0);
  const point = new Vec2(x.add(fold.negateIf(x.lt(0))), z.add(fold.negateIf(z.lt(0))));
  return point.map((part) => part.mul(0.5).add(0.5).clamp(0, 0.999999));
}

/** Looks up one level, the same for all lanes. */
export function sampleOctahedralLevel(map: I32, level: I32 | number, direction: Vec3): Vec3 {
  const { width, offset, stride } = LevelTable.view(pointer(map)).at(level);
  const place = directionToSquare(direction).mul(width.splat());
  return unpackTexels(sampleFloats(map.add(offset.get()), stride.splat(), place)).xyz;
}

/** Looks up between two levels, each lane its own. */
export function sampleOctahedral(map: I32, lod: F32x4, direction: Vec3): Vec3 {
  const point = directionToSquare(direction);
  const level = lod.floor();
  const records = pointers(level.toInt().mul(Level.size).add(map));
  const sample = (step: number): PackedTexels => {
    const { x: cells, z: offset, w: stride } = gatherVec4(records.map((record) => record.plus(step * Level.size)));
    return sampleFloats(offset.as(I32x4).add(map), stride.as(I32x4), point.mul(cells));
  };
  return unpackTexels(mixTexels(sample(0), sample(1), lod.sub(level))).xyz;
}
