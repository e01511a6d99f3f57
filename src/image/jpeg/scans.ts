/** Huffman decoding of sequential and progressive scans into coefficients (ITU-T T.81, annexes F and G). */
import {
  array,
  doWhile,
  forRange,
  I32,
  I32x4,
  i32,
  loop,
  pointer,
  type Variable,
  type ViewOf,
  variable,
  when,
} from '../../kernel/index.js';
import type { RowKernel, Workspace } from '../codecs/workspace.js';
import { CoefficientBlock, HuffmanTable, LOOKUP_BITS, type McuBlock, ScanRecord } from './records.js';

/** The end of the data is checked for once in each MCU, each of whose blocks can read this far. */
export const MOST_BLOCK_BYTES = 272;
/** With no value, this run of zeros does not end the block. */
const LONGEST_RUN = 15;

/** The place in a block of each coefficient: diagonal after diagonal, in alternate directions. */
export const ZIGZAG: readonly number[] = Array.from({ length: 64 }, (_, place) => place).sort((a, b) => {
  const [diagonal, other] = [a, b].map((place) => (place >> 3) + (place & 7));
  return diagonal - other || (diagonal % 2 === 1 ? a - b : b - a);
});
/** A damaged run may pass the last coefficient. */
export const ZIGZAG_BYTES: Int32Array = Int32Array.from({ length: 80 }, (_, index) => 4 * (ZIGZAG[index] ?? 63));

class BitReader {
  readonly position: Variable<I32>;
  private readonly data: I32;

  constructor(scan: ViewOf<typeof ScanRecord>) {
    this.position = variable(scan.position.get());
    this.data = scan.data.get();
  }

  /** At least 25 bits, from the top down. */
  peek(): I32 {
    const position = this.position.get();
    return pointer(this.data.sub(position.shrUnsigned(3)))
      .load(I32)
      .shl(position.and(7));
  }

  skip(count: I32 | number): void {
    this.position.update((old) => old.add(count));
  }

  /** From 0 to 16 bits. */
  read(count: I32): I32 {
    const value = this.peek().shrUnsigned(16).shrUnsigned(I32.of(16).sub(count));
    this.skip(count);
    return value;
  }

  /** A number of `count` bits, whose first is 0 if it is negative. */
  readSigned(count: I32): I32 {
    const isNegative = this.peek().shr(31).xor(-1);
    return this.read(count).add(isNegative.and(I32.of(-1).shl(count).add(1)));
  }

  readSymbol(address: I32): I32 {
    const [table, bits] = [HuffmanTable.at(address), this.peek()];
    const entry = variable(table.lookup.at(bits.shrUnsigned(32 - LOOKUP_BITS)).get());
    when(entry.get().not(), () => {
      const counter = variable(LOOKUP_BITS);
      doWhile(() => {
        counter.update((old) => old.add(1));
        return bits.shrUnsigned(16).ge(table.limits.at(counter.get()).get());
      });
      const length = counter.get();
      const index = bits.shrUnsigned(I32.of(32).sub(length)).add(table.offsets.at(length).get());
      entry.set(length.shl(8));
      // Bits that are no code give the symbol 0, as in libjpeg.
      when(length.le(16), () => entry.update((old) => old.or(table.symbols.at(index).get())));
    });
    this.skip(entry.get().shrUnsigned(8));
    return entry.get().and(255);
  }
}

/** What decoding one block has at hand. */
interface Decoding {
  readonly scan: ViewOf<typeof ScanRecord>;
  readonly mcuBlock: ViewOf<typeof McuBlock>;
  readonly target: ViewOf<typeof CoefficientBlock>;
  readonly bits: BitReader;
  readonly emptyBlocks: Variable<I32>;
  /** The next coefficient, and the band's last. */
  readonly index: Variable<I32>;
  readonly last: I32;
  readonly shift: I32;
  coefficient(): ViewOf<typeof i32>;
}

function readDc({ scan, mcuBlock, target, bits, shift }: Decoding): void {
  const predictor = scan.predictors.at(mcuBlock.part.get());
  const value = predictor.get().add(bits.readSigned(bits.readSymbol(mcuBlock.dcTable.get())));
  predictor.set(value);
  target.place.store(value.shl(shift));
}

function refineDc({ target, bits, shift }: Decoding): void {
  target.place.store(target.place.load(I32).or(bits.read(I32.of(1)).shl(shift)));
}

/** Runs `body` for each run of zeros and the size of the value after it, to the end of the band or of the block. */
function forEachRun(
  { scan, mcuBlock, target, bits, emptyBlocks, index, last }: Decoding,
  body: (zeros: I32, size: I32) => void,
): void {
  when(emptyBlocks.get().not(), () => {
    const [table, start] = [mcuBlock.acTable.get(), index.get()];
    loop((leave) => {
      const symbol = bits.readSymbol(table);
      const [zeros, size] = [symbol.shrUnsigned(4), symbol.and(15)];
      when(size.not().and(zeros.ne(LONGEST_RUN)), () => {
        const runBits = zeros.mul(scan.isProgressive.get());
        emptyBlocks.set(I32.of(1).shl(runBits).add(bits.read(runBits)));
        leave();
      });
      body(zeros, size);
      index.update((old) => old.add(1));
      leave(index.get().gt(last));
    });
    when(index.get().ne(start), () => target.last.set(target.last.get().max(index.get().sub(1))));
  });
}

function readAc(decoding: Decoding): void {
  const { bits, index, shift, coefficient } = decoding;
  forEachRun(decoding, (zeros, size) => {
    index.update((old) => old.add(zeros));
    coefficient().set(bits.readSigned(size).shl(shift));
  });
}

function refineAc(decoding: Decoding): void {
  const { target, bits, emptyBlocks, index, last, shift, coefficient } = decoding;
  const withSign = (magnitude: I32, sign: I32): I32 => magnitude.xor(sign).sub(sign);
  /** Gives a coefficient its next bit, unless it is zero, which it tells. A branch would often be mispredicted. */
  const refine = (): I32 => {
    const place = coefficient();
    const value = place.get();
    const bit = bits.peek().shrUnsigned(31).and(value.ne(0));
    place.set(value.add(withSign(bit.shl(shift), value.shr(31))));
    bits.skip(value.ne(0));
    return value.not();
  };
  forEachRun(decoding, (zeros, size) => {
    const isNew = size.ne(0);
    const value = withSign(isNew.shl(shift), bits.read(isNew).sub(1));
    const left = variable(zeros);
    loop((leave) => {
      left.update((old) => old.sub(refine()));
      leave(left.get().lt(0).or(index.get().ge(last)));
      index.update((old) => old.add(1));
    });
    when(isNew, () => coefficient().set(value));
  });
  when(emptyBlocks.get(), () =>
    forRange(index.get(), last.min(target.last.get()).add(1), 1, (rest) => {
      index.set(rest);
      refine();
    }),
  );
}

/** Blocks after the end of an interval's data are left as they are. */
export function scanKernel(space: Workspace, refines: boolean): RowKernel {
  return space.kernel('decodeJpegScan', refines, ({ address, top: row }) => {
    const scan = ScanRecord.at(address);
    const bits = new BitReader(scan);
    const [emptyBlocks, untilRestart] = [variable(scan.emptyBlocks.get()), variable(scan.untilRestart.get())];
    const [first, last, shift] = [scan.first, scan.last, scan.shift].map((field) => field.get());
    const zigzag = array(i32, 0).view(pointer(scan.zigzag.get()));

    const decodeBlock = (mcuBlock: Decoding['mcuBlock'], at: I32): void => {
      const [target, index] = [CoefficientBlock.at(at), variable(first.max(1))];
      const coefficient = () => i32.view(target.place.plus(zigzag.at(index.get()).get()));
      const decoding = { scan, mcuBlock, target, bits, emptyBlocks, index, last, shift, coefficient };
      when(first.not(), () => (refines ? refineDc : readDc)(decoding));
      when(last, () => {
        (refines ? refineAc : readAc)(decoding);
        emptyBlocks.update((old) => old.sub(old.ne(0)));
      });
    };
    const restart = (): void => {
      const next = scan.nextEnd.get();
      bits.position.set(scan.end.get());
      scan.end.set(pointer(next).load(I32).shl(3));
      scan.nextEnd.set(next.add(next.ne(scan.lastEnd.get()).shl(2)));
      // An interval that was lost has no bits, not even for one MCU.
      bits.skip(bits.position.get().eq(scan.end.get()));
      scan.predictors.set(I32x4.of(0));
      emptyBlocks.set(I32.of(0));
      untilRestart.set(scan.restartInterval.get());
    };

    const rowsLeft = scan.mcusDown.get().sub(row.mul(scan.rows.get()));
    const hasRunOut = (): I32 => scan.end.get().below(bits.position.get());
    forRange(0, rowsLeft.min(scan.rows.get()), 1, (y) => {
      forRange(0, scan.mcusAcross.get(), 1, (x) => {
        when(untilRestart.get().not(), restart);
        untilRestart.update((old) => old.sub(1));
        forRange(0, hasRunOut().select(I32.of(0), scan.blockCount.get()), 1, (number) => {
          const mcuBlock = scan.blocks.at(number);
          decodeBlock(mcuBlock, mcuBlock.start.get().add(x.mul(mcuBlock.step.get())).add(y.mul(scan.rowStep.get())));
        });
        when(hasRunOut(), () => scan.ranOut.set(1));
      });
    });
    scan.position.set(bits.position.get());
    scan.emptyBlocks.set(emptyBlocks.get());
    scan.untilRestart.set(untilRestart.get());
  });
}
