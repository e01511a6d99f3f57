/** Gives a subsampled component a sample for each pixel, rounded as libjpeg rounds it. */
import { forRange, I16x8, type I32, I32x4, packedBytes, pointer, widenedBytes } from '../../kernel/index.js';
import type { RowKernel, Workspace } from '../codecs/workspace.js';
import { type PlaneView, planeRow, UpsamplingRecord } from './records.js';

/** How many pixels share a sample. libjpeg interpolates only between two, and otherwise repeats it. */
export interface Scale {
  readonly across: number;
  readonly down: number;
  readonly isLinear: boolean;
}

/** Three parts of one and one of the other. */
const weigh = (nearer: I16x8, farther: I16x8): I16x8 => nearer.add(nearer).add(nearer.add(farther));

function interpolateRow(source: PlaneView, { across, down }: Scale, y: I32, to: I32): void {
  const [width, height, near] = [source.width.get(), source.height.get(), y.shr(down - 1)];
  const far = near.add(y.and(1).shl(1)).sub(1).max(0).min(height.sub(1));
  const rows = [near, far].slice(0, down).map((row) => planeRow(source, row));
  const columnsAt = (x: I32): I16x8 => rows.map((row) => widenedBytes(pointer(row.add(x)))).reduce(weigh);
  if (across === 1) {
    const bias = I32x4.of(y.and(1).add(1).mul(0x10001)).as(I16x8);
    forRange(0, width, 16, (x) => {
      const [left, right] = [x, x.add(8)].map((start) => columnsAt(start).add(bias).shrUnsigned(2));
      pointer(to.add(x)).store(packedBytes(left, right));
    });
    return;
  }
  for (const start of rows) {
    pointer(start.sub(1)).storeByte(pointer(start).loadByte());
    pointer(start.add(width)).storeByte(pointer(start.add(width).sub(1)).loadByte());
  }
  forRange(0, width, 8, (x) => {
    const middle = columnsAt(x);
    const [even, odd] = (down === 2 ? [8, 7] : [1, 2]).map((bias, side) =>
      weigh(middle, columnsAt(x.add(2 * side - 1)))
        .add(bias)
        .shrUnsigned(2 * down)
        .as(I32x4),
    );
    pointer(to.add(x.shl(1))).store(even.or(odd.shl(8)));
  });
}

export function upsamplingKernel(space: Workspace, scale: Scale): RowKernel {
  return space.kernel('upsampleJpeg', scale, ({ address, top, bottom }) => {
    const { source, target } = UpsamplingRecord.at(address);
    forRange(top, bottom, 1, (y) => {
      const to = planeRow(target, y);
      if (scale.isLinear) return interpolateRow(source, scale, y, to);
      const from = planeRow(source, y.divUnsigned(scale.down));
      forRange(0, target.width.get(), 1, (x) =>
        pointer(to.add(x)).storeByte(pointer(from.add(x.divUnsigned(scale.across))).loadByte()),
      );
    });
  });
}
