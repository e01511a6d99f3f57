/** Truevision TGA: true colour, grey and palettes, plain or in runs. */
import { dataViewOf } from '../../bytes.js';
import type { Decoder } from '../codecs/decoder.js';
import { tgaSize } from '../codecs/image-sizes.js';
import { opaqueIfBlank } from './pixels.js';

const HEADER_BYTES = 18;
const [PALETTE, TRUE_COLOR, GREY, IN_RUNS] = [1, 2, 3, 8];
const [RIGHT_FIRST, TOP_FIRST, ALPHA_BITS] = [0x10, 0x20, 0x0f];
const LONGEST_RUN = 128;

/** What reads one stored colour as a little-endian RGBA word. */
function colorReader(bytes: Uint8Array, depth: number, hasAlpha: boolean): (at: number) => number {
  if (depth > 16)
    return (at) => bytes[at + 2] | (bytes[at + 1] << 8) | (bytes[at] << 16) | (depth === 32 ? bytes[at + 3] << 24 : 0);
  const widened = (five: number): number => Math.round(((five & 31) * 255) / 31);
  return (at) => {
    const word = bytes[at] | (bytes[at + 1] << 8);
    return (
      widened(word >> 10) | (widened(word >> 5) << 8) | (widened(word) << 16) | (hasAlpha && word >> 15 ? 255 << 24 : 0)
    );
  };
}

export const decodeTga: Decoder = (bytes, { take }) => {
  const header = dataViewOf(bytes);
  const { width, height } = tgaSize(header);
  const [kind, inRuns, paletteDepth, depth, flags] = [
    bytes[2] & ~IN_RUNS,
    bytes[2] & IN_RUNS,
    bytes[7],
    bytes[16],
    bytes[17],
  ];
  const [size, entryBytes] = [(depth + 7) >> 3, (paletteDepth + 7) >> 3];
  const palette = HEADER_BYTES + bytes[0];
  const firstEntry = header.getUint16(3, true);
  let at = palette + (bytes[1] ? header.getUint16(5, true) * entryBytes : 0);
  const total = width * height;
  if ((total * size) / (inRuns ? LONGEST_RUN : 1) > bytes.length - at) throw new Error('it is cut short');

  const color = colorReader(bytes, kind === PALETTE ? paletteDepth : depth, (flags & ALPHA_BITS) > 0);
  const read = (from: number): number => {
    if (kind === TRUE_COLOR) return color(from);
    const high = size === 2 ? bytes[from + 1] : 0;
    if (kind === GREY) return (bytes[from] * 0x10101) | (high << 24);
    return color(palette + (bytes[from] + high * 256 - firstEntry) * entryBytes);
  };
  const words = new Int32Array(total);
  // Runs may cross from one row to the next.
  for (let done = 0, x = 0, y = 0; done < total; ) {
    const packet = inRuns ? bytes[at++] : 0;
    const count = Math.min(inRuns ? (packet & 127) + 1 : total, total - done);
    const step = packet & 128 ? 0 : size;
    const end = at + size + (count - 1) * step;
    if (end > bytes.length) throw new Error('it is cut short');
    for (const last = done + count; done < last; done++, at += step) {
      words[(flags & TOP_FIRST ? y : height - 1 - y) * width + (flags & RIGHT_FIRST ? width - 1 - x : x)] = read(at);
      if (++x === width) [x, y] = [0, y + 1];
    }
    at = end;
  }
  const pixels = new Uint8Array(words.buffer);
  opaqueIfBlank(pixels);
  take({ width, height, pixels });
};
