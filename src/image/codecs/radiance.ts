/** Radiance RGBE pictures (.hdr), as Greg Ward's "Real Pixels" (1991) and the Radiance file format notes describe them. */

import { NinuaError } from '../../errors.js';
import { clamp } from '../../math/elementary.js';
import { checkImageSize, type Size } from '../size.js';

const LONGEST_HEADER = 1 << 16;

function invalid(problem: string): NinuaError {
  return new NinuaError('INVALID_FILE', problem);
}

export interface RadianceHeader extends Size {
  readonly dataOffset: number;
  readonly bottomUp: boolean;
  readonly rightToLeft: boolean;
}

export function readRadianceHeader(bytes: Uint8Array): RadianceHeader {
  const text = new TextDecoder('latin1').decode(bytes.subarray(0, LONGEST_HEADER));
  if (!text.startsWith('#?')) throw new NinuaError('UNKNOWN_FORMAT', 'not a Radiance .hdr picture');
  const match = /^([-+])Y +(\d+) +([-+])X +(\d+) *\r?\n/m.exec(text);
  if (!match) throw invalid('the header has no size line such as "-Y 512 +X 1024"');
  const format = /^FORMAT=(\S+)/m.exec(text.slice(0, match.index))?.[1] ?? '32-bit_rle_rgbe';
  if (format !== '32-bit_rle_rgbe')
    throw new NinuaError('UNSUPPORTED', `the pixel format ${format} is not supported, only RGBE`);
  const [width, height, dataOffset] = [Number(match[4]), Number(match[2]), match.index + match[0].length];
  if (width === 0 || height === 0) throw invalid('the picture has no pixels');
  checkImageSize(width, height);
  // A run of two bytes gives at most 127 values, and a pixel has four.
  if ((bytes.length - dataOffset) * 16 < width * height)
    throw invalid(`the file is too short for ${width}x${height} pixels`);
  return { width, height, dataOffset, bottomUp: match[1] === '+', rightToLeft: match[3] === '-' };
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

/** Fills `pixels` with linear RGB, top row first. */
export function decodeRadiance(bytes: Uint8Array, header: RadianceHeader, pixels: Float32Array): void {
  const { width, height, bottomUp, rightToLeft } = header;
  const scales = new Float64Array(256);
  for (let exponent = 255, scale = Number(1n << 119n); exponent > 0; exponent--, scale /= 2) scales[exponent] = scale;
  const planes = new Uint8Array(width * 4);
  for (let row = 0, at = header.dataOffset; row < height; row++) {
    at = readRow(bytes, at, width, planes);
    if (at > bytes.length) throw invalid(`the file is cut short in row ${row + 1} of ${height}`);
    const rowStart = (bottomUp ? height - 1 - row : row) * width;
    for (let x = 0; x < width; x++) {
      const scale = scales[planes[3 * width + x]];
      const to = (rowStart + (rightToLeft ? width - 1 - x : x)) * 3;
      pixels[to] = planes[x] * scale;
      pixels[to + 1] = planes[width + x] * scale;
      pixels[to + 2] = planes[2 * width + x] * scale;
    }
  }
}

/** The largest value that a pixel can hold. */
const BRIGHTEST = 255 * Number(1n << 119n);

/** Writes flat pixels, from four floats each, of which the fourth is left out. */
export function encodeRadiance({ width, height }: Size, pixels: Float32Array): Uint8Array {
  const header = new TextEncoder().encode(`#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y ${height} +X ${width}\n`);
  const bytes = new Uint8Array(header.length + pixels.length);
  bytes.set(header);
  const float = new DataView(new ArrayBuffer(4));
  for (let at = 0; at < pixels.length; at += 4) {
    const largest = Math.min(Math.max(pixels[at], pixels[at + 1], pixels[at + 2]), BRIGHTEST);
    if (!(largest > 1e-32)) continue;
    // The shared exponent is that of the largest channel once it is rounded, which so takes 128 to 255.
    float.setFloat32(0, largest * (256 / 255.5));
    const exponent = float.getUint32(0) >>> 23;
    float.setUint32(0, (261 - exponent) << 23);
    const scale = float.getFloat32(0);
    for (let channel = 0; channel < 3; channel++)
      bytes[header.length + at + channel] = clamp(Math.round(pixels[at + channel] * scale), 0, 255);
    bytes[header.length + at + 3] = exponent + 2;
  }
  return bytes;
}
