/**
 * Turns blocks of coefficients into samples, by the inverse DCT of Loeffler, Ligtenberg and Moschytz (1989). It has the
 * precision of libjpeg's accurate integer method, and so gives the same bytes.
 */
import {
  forRange,
  four,
  I32,
  I32x4,
  interleave,
  LANES,
  packedBytes,
  packedShorts,
  pointer,
  transpose,
  when,
} from '../../kernel/index.js';
import { sinCos } from '../../math/elementary.js';
import type { RowKernel, Workspace } from '../codecs/workspace.js';
import { BlockRow, CoefficientBlock, planeRow } from './records.js';

const FRACTION_BITS = 13;
/** Kept from the first pass for the second. */
const SPARE_BITS = 2;
/** The two passes together make samples eight times too large. */
const SCALE_BITS = 3;

const [, c1, c2, c3, , c5, c6, c7] = Array.from({ length: 8 }, (_, k) => Math.SQRT2 * sinCos((180 * k) / 16)[1]);
const times = (value: I32x4, factor: number): I32x4 => value.mul(Math.round(factor * (1 << FRACTION_BITS)));

/** One dimension. The results are divided by 2 to the `bits`, rounded, and raised by `level`. */
function transform(x: readonly I32x4[], bits: number, level = 0): I32x4[] {
  const rotated = times(x[2].add(x[6]), c6);
  const [outer, inner] = [rotated.add(times(x[2], c2 - c6)), rotated.sub(times(x[6], c2 + c6))];
  const [sum, difference] = [x[0].add(x[4]), x[0].sub(x[4])].map((value) =>
    value.shl(FRACTION_BITS).add((2 * level + 1) << (bits - 1)),
  );
  const even = [sum.add(outer), difference.add(inner), difference.sub(inner), sum.sub(outer)];

  const [x37, x15] = [x[3].add(x[7]), x[1].add(x[5])];
  const shared = times(x37.add(x15), c3);
  const [z17, z35] = [times(x[1].add(x[7]), c7 - c3), times(x[3].add(x[5]), -c1 - c3)];
  const [z37, z15] = [shared.add(times(x37, -c3 - c5)), shared.add(times(x15, c5 - c3))];
  const odd = [
    times(x[1], c1 + c3 - c5 - c7)
      .add(z17)
      .add(z15),
    times(x[3], c1 + c3 + c5 - c7)
      .add(z35)
      .add(z37),
    times(x[5], c1 + c3 - c5 + c7)
      .add(z35)
      .add(z15),
    times(x[7], c3 + c5 - c1 - c7)
      .add(z17)
      .add(z37),
  ];
  const halves = [four((at) => even[at].add(odd[at])), four((at) => even[3 - at].sub(odd[3 - at]))];
  return halves.flat().map((value) => value.shr(bits));
}

/** Eight columns of four rows as two rows of bytes in each of two vectors. */
function toRows(columns: readonly I32x4[]): I32x4[] {
  const pairs = [0, 2, 4, 6].map((at) => packedShorts(columns[at], columns[at + 1]));
  const byRows = Array.from({ length: 16 }, (_, byte) => 4 * (byte & 3) + (byte >> 2));
  const [left, right] = [0, 2].map((at) => packedBytes(pairs[at], pairs[at + 1]).pickBytes(byRows));
  return interleave(left, right, 4);
}

/** Also clears the blocks for the next row. */
export function inverseDctKernel(space: Workspace): RowKernel {
  return space.kernel('inverseDct', 0, ({ address, top: row }) => {
    const { steps, blocks, blocksAcross, blockRows, plane } = BlockRow.at(address);
    const [across, rows, stride] = [blocksAcross.get(), blockRows.get(), plane.stride.get()];
    forRange(0, rows, 1, (y) => {
      const top = planeRow(plane, row.mul(rows).add(y).shl(3));
      forRange(0, across, 1, (x) => {
        const { values, last, place } = CoefficientBlock.at(blocks.get(), y.mul(across).add(x));
        const corner = top.add(x.shl(3));
        const whole = (): void => {
          forRange(0, 2, 1, (half) => {
            const at = Array.from({ length: 8 }, (_, line) => half.add(2 * line));
            const scaled = at.map((index) => values.at(index).get().mul(steps.at(index).get()));
            for (const [line, value] of transform(scaled, FRACTION_BITS - SPARE_BITS).entries())
              values.at(at[line]).set(value);
          });
          forRange(0, 8, 4, (firstLine) => {
            const lines = place.plus(firstLine.shl(5));
            const quarters = [0, 16].map((half) => four((line) => lines.plus(32 * line + half)));
            const columns = quarters.flatMap((quarter) => transpose(four((line) => quarter[line].load(I32x4))));
            for (const vector of quarters.flat()) vector.store(I32x4.of(0));
            const samples = toRows(transform(columns, FRACTION_BITS + SPARE_BITS + SCALE_BITS, 128));
            for (const line of LANES) {
              const target = pointer(corner.add(firstLine.add(line).mul(stride)));
              for (const half of [0, 1]) target.plus(4 * half).storeLane(samples[line >> 1], 2 * (line & 1) + half);
            }
          });
          last.set(I32.of(0));
        };
        const flat = (): void => {
          const level = place.load(I32).mul(steps.place.load(I32)).add(4).shr(SCALE_BITS).add(128);
          const word = level.max(0).min(255).mul(0x01010101);
          for (let line = 0; line < 8; line++)
            for (const half of [0, 4])
              pointer(corner.add(stride.mul(line)))
                .plus(half)
                .store(word);
          place.store(I32.of(0));
        };
        when(last.get(), whole, flat);
      });
    });
  });
}
