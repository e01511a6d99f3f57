/** Turns the filtered rows of a PNG image into RGBA pixels (ISO/IEC 15948, clauses 7 and 9). */
import {
  array,
  forRange,
  I16x8,
  I32,
  I32x4,
  i32,
  i32x4,
  type Pointer,
  packedBytes,
  struct,
  type ViewOf,
  variable,
  when,
  widenedBytes,
} from '../../kernel/index.js';
import type { RowKernel, Workspace } from '../codecs/workspace.js';

/** What the kernel is specialised on. */
export interface PixelFormat {
  readonly channels: number;
  readonly bits: number;
  /** Whether a pixel's value is a place in `table`. */
  readonly isIndexed: boolean;
  /** Whether one colour stands for transparent. */
  readonly isKeyed: boolean;
}

/** The whole image, or one pass of an interlaced one. */
export const RowsRecord = struct({
  /** The bytes of the transparent colour. */
  key: i32x4,
  /** A band of rows, each after the number of its filter. */
  filtered: i32,
  rowBytes: i32,
  /** Two rows, which take turns as the one above. */
  rows: array(i32, 2),
  width: i32,
  /** Where the band's first pixel goes, and the bytes to the next across and down. */
  pixels: i32,
  pixelStep: i32,
  rowStep: i32,
  table: i32,
});

/** Kernels read and write this far past the end of a row. */
export const OVERRUN_BYTES = 16;

type Predictor = (left: I16x8, above: I16x8, aboveLeft: I16x8) => I16x8;

/** Whichever is nearest to `left + above - aboveLeft`, in a form that waits for `left` in few steps. */
const paeth: Predictor = (left, above, aboveLeft) => {
  const limit = aboveLeft.add(aboveLeft).add(aboveLeft).sub(above).sub(left);
  const [low, high] = [left.min(above), left.max(above)];
  return low.lt(limit).select(limit.lt(high).select(aboveLeft, low), high);
};

/** By filter number. The first two need no pixel to their left, so they take eight bytes at a time. */
const FILTERS: readonly [number, Predictor][] = [
  [0, () => I16x8.of(0)],
  [2, (_, above) => above],
  [1, (left) => left],
  [3, (left, above) => left.add(above).shrUnsigned(1)],
  [4, paeth],
];
export const LAST_FILTER = 4;

function unfilter(from: Pointer, above: Pointer, to: Pointer, length: I32, pixelBytes: number): void {
  FILTERS.forEach(([number, predict], place) => {
    when(from.loadByte().eq(number), () => {
      const step = place < 2 ? 8 : pixelBytes;
      const [left, aboveLeft] = [variable(I16x8.of(0)), variable(I16x8.of(0))];
      forRange(0, length, step, (at) => {
        const upper = widenedBytes(above.plus(at));
        const sum = widenedBytes(from.plus(at).plus(1)).add(predict(left.get(), upper, aboveLeft.get()));
        const value = sum.as(I32x4).and(0xff00ff).as(I16x8);
        const [bytes, target] = [packedBytes(value, value), to.plus(at)];
        for (let word = 0; 4 * word < step; word++) target.plus(4 * word).storeLane(bytes, word);
        left.set(value);
        aboveLeft.set(upper);
      });
    });
  });
}

/** Of 16 bits, the high byte is kept. */
function pixelAt(record: ViewOf<typeof RowsRecord>, format: PixelFormat, row: Pointer): (x: I32) => I32 {
  const { channels, bits, isIndexed, isKeyed } = format;
  if (isIndexed) {
    const table = record.table.target();
    return (x) => {
      const bit = x.mul(bits);
      const index = row
        .plus(bit.shrUnsigned(3))
        .loadByte()
        .shr(I32.of(8 - bits).sub(bit.and(7)));
      return table.plus(index.and((1 << bits) - 1).shl(2)).load(I32);
    };
  }
  const [pixelBytes, hasAlpha, key] = [(channels * bits) / 8, channels % 2 === 0, record.key.get()];
  const sources = [...(channels < 3 ? [0, 0, 0] : [0, 1, 2]), hasAlpha ? channels - 1 : -1];
  const picks = Array.from({ length: 16 }, (_, byte) => ((sources[byte] ?? -1) * bits) / 8);
  const own = Array.from({ length: 16 }, (_, byte) => (byte < pixelBytes ? byte : -1));
  return (x) => {
    const bytes = row.plus(x.mul(pixelBytes)).load(I32x4);
    const color = bytes.pickBytes(picks).lane(0);
    if (hasAlpha) return color;
    return isKeyed
      ? bytes
          .pickBytes(own)
          .eq(key)
          .all()
          .select(color, color.or(255 << 24))
      : color.or(255 << 24);
  };
}

export function rowsKernel(space: Workspace, format: PixelFormat): RowKernel {
  return space.kernel('decodePngRows', format, ({ address, top, bottom }) => {
    const record = RowsRecord.at(address);
    const [rowBytes, width, pixelStep] = [record.rowBytes.get(), record.width.get(), record.pixelStep.get()];
    forRange(top, bottom, 1, (y) => {
      const [row, above] = [y, y.add(1)].map((turn) => record.rows.at(turn.and(1)).target());
      const from = record.filtered.target().plus(y.sub(top).mul(rowBytes.add(1)));
      unfilter(from, above, row, rowBytes, Math.ceil((format.channels * format.bits) / 8));
      const [pixels, colorAt] = [
        record.pixels.target().plus(y.sub(top).mul(record.rowStep.get())),
        pixelAt(record, format, row),
      ];
      forRange(0, width, 1, (x) => pixels.plus(x.mul(pixelStep)).store(colorAt(x)));
    });
  });
}
