/** Builds mipmaps with a box filter. */
import type { Size } from '../../image/size.js';
import { LevelTable, levelsOf } from '../../image/texels.js';
import { F32x4, forRange, I16x8, I32, I32x4, LANES, pointer, Vec2, Vec4, variable } from '../../kernel/index.js';
import { runKernel } from '../../runtime/derived.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { FIXED_ONE, packBytes, packSrgb } from '../srgb.js';
import { filterCorners, filterTap, type Reading, tapAt, toChannels } from './sampler.js';

const TEXELS_PER_ITEM = 16384;
const HALFWAY = { across: I16x8.of(FIXED_ONE >> 1), down: I16x8.of(FIXED_ONE >> 1) };

/**
 * Along one axis, the part of a smaller texel that bilinear tap number `tap` covers. An even size takes one tap.
 * In an odd one each texel covers parts of three, and two taps weigh them by area, so no source texel is skipped.
 */
function tapAlong(texel: F32x4, tap: I32, from: F32x4, to: F32x4): { texel: F32x4; fraction: F32x4; weight: F32x4 } {
  const odd = from.eq(to.mul(2).add(1));
  const second = I32x4.of(tap).eq(1);
  const halfMiddle = to.mul(0.5);
  const outer = second.select(texel.add(1), to.sub(texel));
  const both = outer.add(halfMiddle);
  return {
    texel: texel.mul(2).add(second.keep(F32x4.of(1))),
    fraction: odd.select(second.select(outer, halfMiddle).div(both), F32x4.of(0.5)),
    weight: odd.select(both.div(from), F32x4.of(1)),
  };
}

function halvingKernel(srgb: boolean, even: boolean): Slot {
  const parameters = { item: I32, thread: I32, texels: I32, level: I32, rows: I32 };
  return kernel('halveImage', [srgb, even], parameters, ({ item, texels, level, rows }) => {
    const table = LevelTable.view(pointer(texels));
    const [from, to] = [table.at(level.sub(1)), table.at(level)];
    const [width, height] = [to.width.get().toI32(), to.height.get().toI32()];
    const reading: Reading = { format: 'rgba8', srgb, channels: LANES };
    const colorOf = (pairs: I16x8[]): Vec4 => {
      const [r, g, b, a] = toChannels(pairs, reading);
      return new Vec4(r, g, b, a);
    };
    const pack = (color: Vec4): I32x4 => (srgb ? packSrgb(color.xyz, color.w) : packBytes(color.parts));
    const filter = (texel: Vec2, fraction: Vec2): Vec4 => {
      const tap = tapAt(from.offset.splat(), from.stride.splat(), 4, texel, fraction);
      return colorOf(filterTap(texels, tap, reading));
    };
    const average = (texel: Vec2): Vec4 => {
      if (even) return filter(texel.mul(2), new Vec2(0.5));
      const taps = (size: I32): I32 => size.gt(1).and(size).add(1);
      const sum = variable(new Vec4(0));
      forRange(0, taps(from.height.get().toI32()), 1, (tapY) => {
        forRange(0, taps(from.width.get().toI32()), 1, (tapX) => {
          const x = tapAlong(texel.x, tapX, from.width.splat(), to.width.splat());
          const y = tapAlong(texel.y, tapY, from.height.splat(), to.height.splat());
          const color = filter(new Vec2(x.texel, y.texel), new Vec2(x.fraction, y.fraction));
          sum.update((total) => total.add(color.mul(x.weight.mul(y.weight))));
        });
      });
      return sum.get().saturate();
    };

    forRange(item.mul(rows), item.add(1).mul(rows).min(height.add(1)), 1, (y) => {
      const row = texels.add(to.offset.get()).add(y.mul(to.stride.get()));
      const sourceY = F32x4.of(y.lt(height).select(y, I32.of(0)).toF32());
      // In a level of even size, four texels come from eight adjacent ones in each of two rows.
      const inRuns = even ? width.and(~3) : I32.of(0);
      const sourceRow = texels.add(from.offset.get()).add(y.lt(height).mul(y).shl(1).mul(from.stride.get()));
      forRange(0, even ? inRuns.shl(2) : 0, 16, (offset) => {
        const corners = [sourceRow, sourceRow.add(from.stride.get())].flatMap((start) => {
          const [first, second] = [0, 16].map((step) =>
            pointer(start.add(offset.shl(1)))
              .plus(step)
              .load(I32x4),
          );
          return [first.shuffle([0, 2, 4, 6], second), first.shuffle([1, 3, 5, 7], second)];
        });
        pointer(row.add(offset)).store(pack(colorOf(filterCorners(corners, HALFWAY, reading))));
      });
      forRange(inRuns, width.add(1), 4, (firstX) => {
        const x = I32x4.of(firstX).add(I32x4.of(LANES)).min(width);
        const color = average(new Vec2(x.lt(width).keep(x).toFloat(), sourceY));
        const packed = pack(color);
        const places = x.shl(2).add(row);
        for (const lane of LANES) pointer(places.lane(lane)).storeLane(packed, lane);
      });
    });
  });
}

/** Fills every level after the first, averaging by area, and sRGB colours in linear light. */
export async function buildMipmaps(texels: number, size: Size, srgb: boolean, threads: number): Promise<void> {
  const levels = levelsOf(size);
  for (let level = 1; level < levels.length; level++) {
    const { width, height } = levels[level];
    const even = levels[level - 1].width === width * 2 && levels[level - 1].height === height * 2;
    const rows = Math.ceil(TEXELS_PER_ITEM / width);
    await runKernel(halvingKernel(srgb, even), [texels, level, rows], Math.ceil((height + 1) / rows), threads);
  }
}
