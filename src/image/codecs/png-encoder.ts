import { crc32, deflate } from '../../runtime/compression.js';
import { wordsOf } from '../compositing.js';
import type { Bitmap, Size } from '../size.js';

export const PNG_SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];
const FILTER_UP = 2;

/** A picture is packed in at most this many bands, one for each of Node's threads, and none is much smaller than this. */
const [MOST_BANDS, BAND_PIXELS] = [4, 1 << 18];

/** A row less the one above, four bytes at a time with no borrow between them. `rows` starts as zeros. */
function filterRow(words: Int32Array, above: Int32Array, rows: DataView, start: number): void {
  const tops = 0x80808080 | 0;
  rows.setUint8(start, FILTER_UP);
  for (let x = 0; x < words.length; x++) {
    const here = words[x];
    const upper = above[x];
    if (here !== upper)
      rows.setInt32(start + 1 + 4 * x, (((here | tops) - (upper & ~tops)) | 0) ^ ((here ^ ~upper) & tops), true);
  }
}

function* filteredBands(bitmap: Bitmap): Iterable<Uint8Array> {
  const { width, height } = bitmap;
  const [words, rowBytes] = [wordsOf(bitmap), 4 * width + 1];
  const bandRows = Math.ceil(Math.max(height / MOST_BANDS, BAND_PIXELS / width));
  let above: Int32Array = new Int32Array(width);
  for (let top = 0; top < height; top += bandRows) {
    const rows = new DataView(new ArrayBuffer(rowBytes * Math.min(bandRows, height - top)));
    for (let at = 0, first = top * width; at < rows.byteLength; at += rowBytes, first += width) {
      const row = words.subarray(first, first + width);
      filterRow(row, above, rows, at);
      above = row;
    }
    yield new Uint8Array(rows.buffer);
  }
}

const COLOR_TYPES = { grey: 0, rgba: 6 };

export function encodePng(bitmap: Bitmap): Promise<Uint8Array<ArrayBuffer>> {
  return assemble(bitmap, 8, 'rgba', filteredBands(bitmap));
}

/** A grey PNG of 8 or 16 bits. `note` is a keyword and a value in Latin-1. */
export function encodeGreyPng(
  size: Size,
  values: Uint8Array | Uint16Array,
  note?: [string, string],
): Promise<Uint8Array<ArrayBuffer>> {
  const [{ width }, bytes] = [size, values.BYTES_PER_ELEMENT];
  const rows = new Uint8Array(values.byteLength + size.height);
  for (let index = 0, at = 0; index < values.length; index++) {
    if (index % width === 0) rows[at++] = FILTER_UP;
    const above = index < width ? 0 : values[index - width];
    if (bytes === 2) rows[at++] = (values[index] >> 8) - (above >> 8);
    rows[at++] = values[index] - above;
  }
  return assemble(size, bytes * 8, 'grey', [rows], note && { tEXt: new TextEncoder().encode(note.join('\0')) });
}

async function assemble(
  { width, height }: Size,
  bits: number,
  colors: keyof typeof COLOR_TYPES,
  bands: Iterable<Uint8Array>,
  ancillary?: Record<string, Uint8Array>,
): Promise<Uint8Array<ArrayBuffer>> {
  const header = Uint8Array.of(0, 0, 0, 0, 0, 0, 0, 0, bits, COLOR_TYPES[colors], 0, 0, 0);
  new DataView(header.buffer).setUint32(0, width);
  new DataView(header.buffer).setUint32(4, height);
  const chunks = Object.entries({ IHDR: header, ...ancillary, IDAT: await deflate(bands), IEND: new Uint8Array() });

  const file = new Uint8Array(chunks.reduce((size, [, data]) => size + data.length + 12, PNG_SIGNATURE.length));
  const view = new DataView(file.buffer);
  file.set(PNG_SIGNATURE);
  let at = PNG_SIGNATURE.length;
  for (const [type, data] of chunks) {
    view.setUint32(at, data.length);
    file.set(new TextEncoder().encode(type), at + 4);
    file.set(data, at + 8);
    view.setUint32(at + 8 + data.length, crc32(file.subarray(at + 4, at + 8 + data.length)));
    at += data.length + 12;
  }
  return file;
}
