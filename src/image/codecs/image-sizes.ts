/** Sizes from images' headers. Each may throw a `RangeError` at the end of a short file. */
import type { Size } from '../size.js';

/** Where a JPEG's start-of-frame marker is. */
function jpegFrame(header: DataView): number {
  for (let at = 2; ; ) {
    const marker = header.getUint16(at);
    // The three others in that range are tables or reserved.
    if (marker >= 0xffc0 && marker <= 0xffcf && ![0xffc4, 0xffc8, 0xffcc].includes(marker)) return at;
    at += marker > 0xffc0 && marker < 0xffff ? 2 + header.getUint16(at + 2) : 1;
  }
}

export function jpegSize(header: DataView): Size {
  const frame = jpegFrame(header);
  return { width: header.getUint16(frame + 7), height: header.getUint16(frame + 5) };
}

export function webpSize(header: DataView): Size {
  const [kind, word] = [String.fromCharCode(header.getUint8(15)), (at: number): number => header.getUint32(at, true)];
  if (kind === 'X') return { width: (word(24) & 0xffffff) + 1, height: (word(26) >>> 8) + 1 };
  if (kind === 'L') return { width: (word(21) & 0x3fff) + 1, height: ((word(21) >>> 14) & 0x3fff) + 1 };
  return { width: word(26) & 0x3fff, height: (word(26) >>> 16) & 0x3fff };
}

/** The size of the header that OS/2 wrote. */
export const BMP_CORE_HEADER_BYTES = 12;

export function bmpSize(header: DataView): Size {
  if (header.getUint32(14, true) === BMP_CORE_HEADER_BYTES)
    return { width: header.getUint16(18, true), height: header.getUint16(20, true) };
  return { width: header.getInt32(18, true), height: Math.abs(header.getInt32(22, true)) };
}

export const ddsSize = (header: DataView): Size => ({
  width: header.getUint32(16, true),
  height: header.getUint32(12, true),
});

/** A one-dimensional texture has a height of 0. */
export const ktx2Size = (header: DataView): Size => ({
  width: header.getUint32(20, true),
  height: header.getUint32(24, true) || 1,
});

/** An AVIF file gives the extent of each of its items in an `ispe` box. The picture is the largest: the rest are tiles. */
export function avifSize(header: DataView): Size {
  let largest = { width: 0, height: 0 };
  for (let at = 0; at + 20 <= header.byteLength; ) {
    const type = String.fromCharCode(...[4, 5, 6, 7].map((offset) => header.getUint8(at + offset)));
    const size = { width: header.getUint32(at + 12), height: header.getUint32(at + 16) };
    if (type === 'ispe' && size.width * size.height > largest.width * largest.height) largest = size;
    // Steps into the boxes that lead there, and over all others.
    at += type === 'meta' ? 12 : type === 'iprp' || type === 'ipco' ? 8 : Math.max(8, header.getUint32(at));
  }
  return largest;
}

/** Looks up the whole numbers under a tag of a TIFF file's first image. */
export function tiffTags(header: DataView): (tag: number) => number[] | undefined {
  const little = header.getUint8(0) === 0x49;
  const directory = header.getUint32(4, little);
  return (tag) => {
    const end = directory + 2 + header.getUint16(directory, little) * 12;
    let entry = directory + 2;
    while (entry < end && header.getUint16(entry, little) !== tag) entry += 12;
    if (entry === end) return undefined;
    const [type, count] = [header.getUint16(entry + 2, little), header.getUint32(entry + 4, little)];
    const bytes = type === 4 ? 4 : type === 3 ? 2 : 1;
    const start = count * bytes > 4 ? header.getUint32(entry + 8, little) : entry + 8;
    const values = new DataView(header.buffer, header.byteOffset + start, count * bytes);
    return Array.from({ length: count }, (_, at) =>
      bytes === 4
        ? values.getUint32(at * 4, little)
        : bytes === 2
          ? values.getUint16(at * 2, little)
          : values.getUint8(at),
    );
  };
}

export function tiffSize(header: DataView): Size {
  const [width, height] = [256, 257].map((tag) => tiffTags(header)(tag)?.[0] ?? 0);
  return { width, height };
}

/** GIF and TGA differ only in where the size is. */
const shortsAt =
  (at: number) =>
  (header: DataView): Size => ({ width: header.getUint16(at, true), height: header.getUint16(at + 2, true) });
export const [gifSize, tgaSize] = [shortsAt(6), shortsAt(12)];
