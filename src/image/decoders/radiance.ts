/** Radiance RGBE pictures (.hdr), as Greg Ward's "Real Pixels" (1991) and the Radiance file format notes describe them. */

import { NinuaError } from '../../errors.js';
import type { FloatPicture } from '../codecs/decoder.js';
import { checkImageSize } from '../size.js';

const LONGEST_HEADER = 1 << 16;

/** A direction in the file, by the numbers of the picture's pixels. */
interface Axis {
  readonly count: number;
  readonly first: number;
  readonly step: number;
}

function invalid(problem: string): NinuaError {
  return new NinuaError('INVALID_FILE', problem);
}

/** What the stored red, green and blue must be multiplied by. Each line tells of a factor that was applied to them. */
function gainsOf(header: string): number[] {
  const gains = [1, 1, 1];
  for (const [, values] of header.matchAll(/^(?:EXPOSURE|COLORCORR)=(.*)/gm)) {
    const factors = values.trim().split(/\s+/).map(Number);
    // Some programs write 0 when they know of none.
    if (factors.every((factor) => factor > 0 && factor < Infinity))
      for (const channel of [0, 1, 2]) gains[channel] /= factors[channel] ?? factors[0];
  }
  return gains;
}

export function openRadiance(bytes: Uint8Array): FloatPicture {
  const text = new TextDecoder('latin1').decode(bytes.subarray(0, LONGEST_HEADER));
  if (!text.startsWith('#?')) throw new NinuaError('UNKNOWN_FORMAT', 'not a Radiance .hdr or OpenEXR picture');
  const match = /^([-+])([XY]) +(\d+) +([-+])(?!\2)([XY]) +(\d+) *\r?\n/m.exec(text);
  if (!match) throw invalid('the header has no size line such as "-Y 512 +X 1024"');
  const header = text.slice(0, match.index);
  const format = /^FORMAT=(\S+)/m.exec(header)?.[1] ?? '32-bit_rle_rgbe';
  if (format !== '32-bit_rle_rgbe')
    throw new NinuaError('UNSUPPORTED', `the pixel format ${format} is not supported, only RGBE`);
  const [width, height] = (match[2] === 'Y' ? [match[6], match[3]] : [match[3], match[6]]).map(Number);
  if (width === 0 || height === 0) throw invalid('the picture has no pixels');
  checkImageSize(width, height);
  const start = match.index + match[0].length;
  // A run of two bytes gives at most 127 values, and a pixel has four.
  if ((bytes.length - start) * 16 < width * height)
    throw invalid(`the file is too short for ${width}x${height} pixels`);
  // The size line gives the axis along which rows follow each other, then that of a row. Y points up.
  const [rows, columns] = [match.slice(1, 4), match.slice(4, 7)].map(([sign, name, count]): Axis => {
    const step = (name === 'X' ? 1 : -width) * (sign === '+' ? 1 : -1);
    return { count: Number(count), step, first: step > 0 ? 0 : step * (1 - Number(count)) };
  });
  return { width, height, fill: (pixels) => decode(bytes, start, rows, columns, gainsOf(header), pixels) };
}

/** Reads one row as four planes of `width` bytes, and returns the offset after it. */
function readRow(bytes: Uint8Array, start: number, width: number, planes: Uint8Array): number {
  let at = start;
  const isRunLength =
    width >= 8 &&
    width < 0x8000 &&
    bytes[at] === 2 &&
    bytes[at + 1] === 2 &&
    bytes[at + 2] * 256 + bytes[at + 3] === width;
  if (isRunLength) {
    at += 4;
    for (let filled = 0; filled < width * 4; ) {
      const code = bytes[at++];
      const end = filled + (code > 128 ? code - 128 : code);
      if (!(end > filled && end <= width * 4))
        throw invalid(at > bytes.length ? 'the file is cut short' : `bad run length at byte ${at - 1}`);
      if (code > 128) planes.fill(bytes[at++], filled, end);
      else while (filled < end) planes[filled++] = bytes[at++];
      filled = end;
    }
    return at;
  }
  // Flat pixels, where (1, 1, 1, n) repeats the one before.
  for (let x = 0, shift = 0; x < width && at <= bytes.length; at += 4) {
    const repeats = x > 0 && bytes[at] === 1 && bytes[at + 1] === 1 && bytes[at + 2] === 1;
    const end = Math.min(width, x + (repeats ? bytes[at + 3] << shift : 1));
    for (; x < end; x++) {
      for (let plane = 0; plane < 4; plane++)
        planes[plane * width + x] = repeats ? planes[plane * width + x - 1] : bytes[at + plane];
    }
    shift = repeats ? Math.min(shift + 8, 16) : 0;
  }
  return at;
}

function decode(
  bytes: Uint8Array,
  start: number,
  rows: Axis,
  columns: Axis,
  gains: number[],
  pixels: Float32Array,
): void {
  const [width, height] = [columns.count, rows.count];
  const scales = new Float64Array(256);
  for (let exponent = 255, scale = Number(1n << 119n); exponent > 0; exponent--, scale /= 2) scales[exponent] = scale;
  const planes = new Uint8Array(width * 4);
  for (let row = 0, at = start; row < height; row++) {
    at = readRow(bytes, at, width, planes);
    if (at > bytes.length) throw invalid(`the file is cut short in row ${row + 1} of ${height}`);
    const rowStart = rows.first + row * rows.step + columns.first;
    for (let x = 0; x < width; x++) {
      const scale = scales[planes[3 * width + x]];
      const to = (rowStart + x * columns.step) * 3;
      pixels[to] = planes[x] * scale * gains[0];
      pixels[to + 1] = planes[width + x] * scale * gains[1];
      pixels[to + 2] = planes[2 * width + x] * scale * gains[2];
    }
  }
}
