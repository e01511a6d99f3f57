/** Decodes PNG files: zlib unpacks the rows, and a kernel turns them into pixels, a band at a time. */
import { inflate } from '../../runtime/inflate.js';
import type { Decoder, Receiver } from '../codecs/decoder.js';
import { Workspace } from '../codecs/workspace.js';
import type { Size } from '../size.js';
import { DAMAGED, type PngFile, readPng } from './chunks.js';
import { LAST_FILTER, OVERRUN_BYTES, RowsRecord, rowsKernel } from './rows.js';

/** A pass's first pixel, and the steps across and down to its next. */
type Grid = readonly [left: number, top: number, across: number, down: number];

const WHOLE: readonly Grid[] = [[0, 0, 1, 1]];
const ADAM7: readonly Grid[] = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
  [0, 1, 1, 2],
];
const BAND_PIXELS = 1 << 15;
/** Some writers leave a little more data than the image needs. */
const SPARE_BYTES = 1 << 16;
const ZLIB_HEADER_BYTES = 2;

interface Pass extends Size {
  readonly grid: Grid;
  readonly rowBytes: number;
}

function passesOf({ isInterlaced, format, ...image }: PngFile): Pass[] {
  return (isInterlaced ? ADAM7 : WHOLE).flatMap((grid) => {
    const [width, height] = [image.width, image.height].map((side, axis) =>
      Math.ceil((side - grid[axis]) / grid[axis + 2]),
    );
    return width > 0 && height > 0
      ? { grid, width, height, rowBytes: Math.ceil((width * format.channels * format.bits) / 8) }
      : [];
  });
}

/** As in browsers, a wrong checksum is no reason to refuse an image. */
function unpack(data: Uint8Array, size: number): Uint8Array {
  try {
    const rows = inflate(data.subarray(ZLIB_HEADER_BYTES), size + SPARE_BYTES, 'raw');
    if (rows.length >= size) return rows;
  } catch {}
  throw new Error(DAMAGED);
}

function decode(file: PngFile, space: Workspace, { take }: Receiver): void {
  const { width, height, format, isInterlaced } = file;
  const passes = passesOf(file);
  const rows = unpack(
    file.data,
    passes.reduce((sum, pass) => sum + pass.height * (pass.rowBytes + 1), 0),
  );
  const run = rowsKernel(space, format);
  const bandRows = Math.ceil(BAND_PIXELS / width);
  // No row of an interlaced image is complete before its last passes.
  const [pixels, table] = [
    space.allocate(4 * width * (isInterlaced ? height : bandRows)),
    space.allocate(file.table.length),
  ];
  space.bytes(table, file.table.length).set(file.table);

  let at = 0;
  for (const { grid, rowBytes, ...pass } of passes) {
    const [left, firstRow, across, down] = grid;
    const filtered = space.allocate(bandRows * (rowBytes + 1) + OVERRUN_BYTES);
    const address = space.add(RowsRecord, {
      filtered,
      rowBytes,
      rows: [0, 1].map(() => space.allocate(rowBytes + OVERRUN_BYTES)),
      width: pass.width,
      pixels,
      pixelStep: 4 * across,
      rowStep: 4 * down * width,
      table,
    });
    space.bytes(address + RowsRecord.offsets.key, file.key.length).set(file.key);
    for (let top = 0; top < pass.height; top += bandRows) {
      const count = Math.min(bandRows, pass.height - top);
      const band = rows.subarray(at, at + count * (rowBytes + 1));
      at += band.length;
      for (let row = 0; row < count; row++) if (band[row * (rowBytes + 1)] > LAST_FILTER) throw new Error(DAMAGED);
      space.bytes(filtered, band.length).set(band);
      if (isInterlaced)
        space.setWords(address + RowsRecord.offsets.pixels, [pixels + 4 * ((firstRow + top * down) * width + left)]);
      run(address, top, top + count);
      if (!isInterlaced) take({ width, height: count, pixels: space.bytes(pixels, 4 * width * count) }, top);
    }
  }
  if (isInterlaced) take({ width, height, pixels: space.bytes(pixels, 4 * width * height) });
}

export function createPngDecoder(): Decoder {
  const space = new Workspace();
  return (bytes, receiver) => {
    space.clear();
    decode(readPng(bytes), space, receiver);
  };
}
