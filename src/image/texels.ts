/**
 * How an image lies in the heap: a table of levels, the full-size level, then room for the smaller ones.
 *
 * Each level has one more column and row, which repeat its first. The four texels of a bilinear tap are then
 * always two adjacent pairs, whatever the wrap mode.
 */
import { array, f32, i32, struct } from '../kernel/index.js';
import { Block } from '../runtime/block.js';
import { heapArray, heapView } from '../runtime/heap.js';
import type { Size } from './size.js';
import { LEVEL_TABLE_BYTES } from './write-texels.js';

/** `offset` is from the start of the table; `stride` is the bytes from one row to the next. */
export const Level = struct({ width: f32, height: f32, offset: i32, stride: i32 });
const TABLE_LEVELS = LEVEL_TABLE_BYTES / Level.size;
export const LevelTable = array(Level, TABLE_LEVELS);

export interface LevelShape extends Size {
  readonly offset: number;
  readonly stride: number;
}

export interface Texels extends Size {
  readonly block: Block;
}

export function levelsOf({ width, height }: Size, bytesPerTexel = 4): LevelShape[] {
  const levels: LevelShape[] = [];
  for (let index = 0, offset = LevelTable.size; Math.max(width, height) >> index > 0; index++) {
    const size = { width: Math.max(1, width >> index), height: Math.max(1, height >> index) };
    const stride = (size.width + 1) * bytesPerTexel;
    levels.push({ ...size, offset, stride });
    offset += stride * (size.height + 1);
  }
  return levels;
}

/** Allocates all levels and writes their table. Pages that nothing fills cost no real memory. */
export function allocateTexels({ width, height }: Size, bytesPerTexel = 4): Texels {
  const levels = levelsOf({ width, height }, bytesPerTexel);
  const last = levels[levels.length - 1];
  const block = Block.allocate(last.offset + last.stride * 2);
  LevelTable.write(
    heapView(),
    block.address,
    Array.from({ length: TABLE_LEVELS }, (_, index) => levels[index] ?? last),
  );
  return { block, width, height };
}

export function readTexels({ block, width, height }: Texels): Uint8ClampedArray {
  const pixels = new Uint8ClampedArray(width * height * 4);
  const level = block.view(Uint8Array).subarray(LevelTable.size);
  for (let y = 0; y < height; y++) {
    const start = y * (width + 1) * 4;
    pixels.set(level.subarray(start, start + width * 4), y * width * 4);
  }
  return pixels;
}

/** Whether any texel is less than opaque. */
export function hasAlpha({ block, width, height }: Texels): boolean {
  return block.cache.remember('alpha', 0, () => {
    const level = heapArray(Int32Array, block.address + LevelTable.size, (width + 1) * height);
    let common = -1;
    for (let index = 0; index < level.length; index++) common &= level[index];
    return common >>> 24 !== 255;
  });
}
