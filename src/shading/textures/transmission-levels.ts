/** Fills the transmission buffer's mip levels. */
import type { Size } from '../../image/size.js';
import { LevelTable, levelsOf } from '../../image/texels.js';
import { F32x4, forRange, four, gather, I32, I32x4, pointer, pointers, Vec2, Vec4 } from '../../kernel/index.js';
import type { ResourceScope } from '../../runtime/block.js';
import { runKernel } from '../../runtime/derived.js';
import { heapView } from '../../runtime/heap.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { unpackSrgb } from '../srgb.js';
import { undoReversible } from '../tone-mapping.js';
import { FLOAT_TEXEL_BYTES, storeTexels, unpackTexels } from './float-texels.js';
import { sampleLevel } from './transmission-buffer.js';

/** Kernels write four texels at a time, and lookups read one past the last row and column. */
const PADDING = 4;

/** A kernel that fills one row of a level, its padding included, from each texel's column and row. */
function rowKernel(
  name: string,
  texelAt: (x: I32x4, y: I32, levels: I32, level: I32, source: I32, stride: I32) => Vec4,
): Slot {
  const parameters = { row: I32, thread: I32, levels: I32, level: I32, source: I32, sourceStride: I32 };
  return kernel(name, 0, parameters, ({ row, levels, level, source, sourceStride }) => {
    const { width, height, offset, stride } = LevelTable.view(pointer(levels)).at(level);
    const [columns, y] = [width.get().toI32(), row.min(height.get().toI32().sub(1))];
    forRange(0, columns.add(1), 4, (first) => {
      const texels = texelAt(
        I32x4.of([0, 1, 2, 3]).add(first).min(columns.sub(1)),
        y,
        levels,
        level,
        source,
        sourceStride,
      );
      storeTexels(
        pointer(levels.add(offset.get()).add(row.mul(stride.get())).add(first.mul(FLOAT_TEXEL_BYTES))),
        texels.parts,
      );
    });
  });
}

function expandKernel(): Slot {
  return rowKernel('expandTransmissionBuffer', (x, y, _levels, _level, source, stride) => {
    const stored = unpackSrgb(gather(pointers(x.shl(2).add(source.add(y.mul(stride))))));
    const { x: r, y: g, z: b } = undoReversible(stored.xyz).mul(stored.w);
    return new Vec4(r, g, b, stored.w);
  });
}

function halveKernel(): Slot {
  return rowKernel('halveTransmissionBuffer', (x, y, levels, level) => {
    const table = LevelTable.view(pointer(levels));
    const size = new Vec2(table.at(level).width.splat(), table.at(level).height.splat());
    const from = new Vec4(
      ...four((lane) =>
        table
          .at(level.sub(1))
          .place.plus(lane * 4)
          .splat(F32x4),
      ),
    );
    const centre = new Vec2(x.toFloat(), y.toF32()).add(0.5);
    // Four taps that make the weights 1, 3, 3, 1: a plain box would show as blocks once magnified.
    const taps = four((tap) =>
      unpackTexels(
        sampleLevel(levels, from, centre.add(new Vec2((tap & 1) - 0.5, (tap >> 1) - 0.5).mul(0.75)).div(size)),
      ),
    );
    return taps.reduce((a, b) => a.add(b)).mul(0.25);
  });
}

/** Makes the levels from a picture that was drawn with the reversible tone mapper. */
export async function buildTransmissionBuffer(
  picture: number,
  stride: number,
  size: Size,
  scope: ResourceScope,
  threads: number,
): Promise<{ levels: number; lastLevel: number }> {
  let end = LevelTable.size;
  const shapes = levelsOf(size).map(({ width, height }) => {
    const shape = { width, height, offset: end, stride: (width + PADDING) * FLOAT_TEXEL_BYTES };
    end += shape.stride * (height + 1);
    return shape;
  });
  const levels = scope.allocate(end);
  LevelTable.write(heapView(), levels, [...shapes, shapes[shapes.length - 1]]);
  for (const [level, { height }] of shapes.entries()) {
    await runKernel(
      level === 0 ? expandKernel() : halveKernel(),
      [levels, level, picture, stride],
      height + 1,
      threads,
    );
  }
  return { levels, lastLevel: shapes.length - 1 };
}
