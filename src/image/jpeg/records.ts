/** The memory of the JPEG decoder. It holds one row of MCUs at a time, which therefore stays in the cache. */
import { array, type I32, i32, i32x4, struct, type ViewOf } from '../../kernel/index.js';

/** Eight rows of eight, each in two vectors. */
export const Square = array(i32x4, 16);

export const CoefficientBlock = struct({
  values: Square,
  /** In zigzag order, no coefficient after this one has been set. */
  last: i32,
});

export const LOOKUP_BITS = 10;

export const HuffmanTable = struct({
  /** By the next `LOOKUP_BITS`: a symbol and 256 times its code's length, or 0 if the code is longer. */
  lookup: array(i32, 1 << LOOKUP_BITS),
  /** By length: the first 16 bits that begin with no code so short, and what takes a code to its place in `symbols`. */
  limits: array(i32, 18),
  offsets: array(i32, 18),
  symbols: array(i32, 256),
});

export const MOST_MCU_BLOCKS = 10;

/** One of the blocks of a scan's MCU. */
export const McuBlock = struct({
  /** Its `CoefficientBlock` in the first MCU, and the bytes to that in the next. */
  start: i32,
  step: i32,
  dcTable: i32,
  acTable: i32,
  /** Which of the scan's predictors it uses. */
  part: i32,
});

export const ScanRecord = struct({
  predictors: i32x4,
  /** The data lies backwards, so that a load gives its bits in order. This is where its first four bytes are. */
  data: i32,
  /** In bits: how far it has read, and the end of this restart interval. */
  position: i32,
  end: i32,
  /** Places in the list of the intervals' ends, which are in bytes. */
  nextEnd: i32,
  lastEnd: i32,
  /** Set if an interval ended before its last block. */
  ranOut: i32,
  /** How many more blocks have nothing new in this band. */
  emptyBlocks: i32,
  untilRestart: i32,
  restartInterval: i32,
  first: i32,
  last: i32,
  shift: i32,
  isProgressive: i32,
  /** A scan of one component has MCUs of one block, so it may have several rows of them in one of the image's. */
  mcusAcross: i32,
  mcusDown: i32,
  rows: i32,
  rowStep: i32,
  blockCount: i32,
  blocks: array(McuBlock, MOST_MCU_BLOCKS),
  /** The address of the bytes from a block's start to each coefficient, in zigzag order. */
  zigzag: i32,
});

/** A component's samples, for the last `PLANE_ROWS` rows. Each row has room for more samples at either end. */
export const Plane = struct({ samples: i32, stride: i32, width: i32, height: i32 });
/** The tallest MCU has 32, and upsampling looks back at the one before. */
export const PLANE_ROWS = 64;

/** A component's coefficients in one row of MCUs. */
export const BlockRow = struct({
  /** The quantisation table. */
  steps: Square,
  blocks: i32,
  blocksAcross: i32,
  blockRows: i32,
  plane: Plane,
});

export const UpsamplingRecord = struct({ source: Plane, target: Plane });
export const ColorRecord = struct({ planes: array(Plane, 4), pixels: i32 });

export type PlaneView = ViewOf<typeof Plane>;

export function planeRow({ samples, stride }: PlaneView, y: I32): I32 {
  return samples.get().add(y.and(PLANE_ROWS - 1).mul(stride.get()));
}
