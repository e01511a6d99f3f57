import { crc32, deflate } from '../../runtime/compression.js';
import { wordsOf } from '../compositing.js';
import type { Bitmap } from '../size.js';

export const PNG_SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];
const FILTER_UP = 2;

/** Each row less the one above, four bytes at a time with no borrow between them. */
function filteredRows(bitmap: Bitmap): Uint8Array {
  const { width, height } = bitmap;
  const words = wordsOf(bitmap);
  const rows = new DataView(new ArrayBuffer((width * 4 + 1) * height));
  const tops = 0x80808080 | 0;
  for (let index = 0, at = 0; index < words.length; ) {
    rows.setUint8(at++, FILTER_UP);
    for (const end = index + width; index < end; index++, at += 4) {
      const here = words[index];
      const above = index < width ? 0 : words[index - width];
      rows.setInt32(at, (((here | tops) - (above & ~tops)) | 0) ^ ((here ^ ~above) & tops), true);
    }
  }
  return new Uint8Array(rows.buffer);
}

export async function encodePng(bitmap: Bitmap): Promise<Uint8Array> {
  // Width, height, 8 bits, RGBA.
  const header = Uint8Array.of(0, 0, 0, 0, 0, 0, 0, 0, 8, 6, 0, 0, 0);
  new DataView(header.buffer).setUint32(0, bitmap.width);
  new DataView(header.buffer).setUint32(4, bitmap.height);
  const chunks = Object.entries({ IHDR: header, IDAT: await deflate(filteredRows(bitmap)), IEND: new Uint8Array() });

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
