/** Windows and OS/2 bitmaps: palettes, run lengths and bit fields. */
import { dataViewOf } from '../../bytes.js';
import type { Decoder } from '../codecs/decoder.js';
import { BMP_CORE_HEADER_BYTES, bmpSize } from '../codecs/image-sizes.js';
import type { Size } from '../size.js';
import { opaqueIfBlank } from './pixels.js';

const HEADER = 14;
const [PLAIN, RUNS_8, RUNS_4, BIT_FIELDS, ALPHA_BIT_FIELDS] = [0, 1, 2, 3, 6];

/** Palette numbers, a byte to a pixel, in the file's order of rows. */
function expandRuns(data: Uint8Array, { width, height }: Size, bits: number): Uint8Array {
  const numbers = new Uint8Array(width * height);
  let [at, x, y] = [0, 0, 0];
  const put = (byte: number, step: number): void => {
    if (x < width) numbers[y * width + x] = bits === 8 ? byte : (byte >> (step & 1 ? 0 : 4)) & 15;
    x++;
  };
  while (y < height) {
    if (at + 2 > data.length) throw new Error('it is cut short');
    const [count, value] = [data[at++], data[at++]];
    if (count > 0) for (let step = 0; step < count; step++) put(value, step);
    else if (value === 0) [x, y] = [0, y + 1];
    else if (value === 1) break;
    else if (value === 2) [x, y] = [x + data[at++], y + data[at++]];
    else {
      for (let step = 0; step < value; step++) put(data[at + ((step * bits) >> 3)], step);
      at += Math.ceil((value * bits) / 16) * 2;
    }
  }
  return numbers;
}

function masksOf(view: DataView, headerBytes: number, compression: number, bits: number): number[] {
  if (compression === PLAIN)
    return bits === 16 ? [0x7c00, 0x3e0, 0x1f, 0] : [0xff0000, 0xff00, 0xff, bits === 32 ? 0xff000000 : 0];
  const hasAlpha = headerBytes >= 56 || compression === ALPHA_BIT_FIELDS;
  return [0, 1, 2, 3].map((channel) => (channel < 3 || hasAlpha ? view.getUint32(54 + channel * 4, true) : 0));
}

export const decodeBmp: Decoder = (bytes, { take }) => {
  const view = dataViewOf(bytes);
  const { width, height } = bmpSize(view);
  const headerBytes = view.getUint32(HEADER, true);
  const isCore = headerBytes === BMP_CORE_HEADER_BYTES;
  const storedBits = view.getUint16(isCore ? 24 : 28, true);
  const compression = isCore ? PLAIN : view.getUint32(30, true);
  const inRuns = (compression === RUNS_8 && storedBits === 8) || (compression === RUNS_4 && storedBits === 4);
  if (
    ![1, 2, 4, 8, 16, 24, 32].includes(storedBits) ||
    !(inRuns || [PLAIN, BIT_FIELDS, ALPHA_BIT_FIELDS].includes(compression))
  )
    throw new Error(`compression ${compression} with ${storedBits} bits to a pixel is not supported`);
  const stored = bytes.subarray(view.getUint32(10, true));
  const [data, bits] = inRuns ? [expandRuns(stored, { width, height }, storedBits), 8] : [stored, storedBits];
  const stride = inRuns ? width : Math.ceil((width * bits) / 32) * 4;
  if (data.length < stride * (height - 1) + (width * bits) / 8) throw new Error('it is cut short');

  const topFirst = !isCore && view.getInt32(22, true) < 0;
  const palette = bytes.subarray(HEADER + headerBytes);
  const masks = bits > 8 ? masksOf(view, headerBytes, compression, bits) : [];
  const scales = masks.map((mask) => mask && 255 / mask);
  const pixels = new Uint8Array(width * height * 4);
  for (let y = 0, out = 0; y < height; y++) {
    const row = (topFirst ? y : height - 1 - y) * stride;
    for (let x = 0; x < width; x++, out += 4) {
      const at = row + ((x * bits) >> 3);
      if (bits > 8) {
        let word = 0;
        for (let byte = 0; byte * 8 < bits; byte++) word |= data[at + byte] << (byte * 8);
        for (let channel = 0; channel < 4; channel++)
          pixels[out + channel] = ((word & masks[channel]) >>> 0) * scales[channel] + 0.5;
      } else {
        const entry = ((data[at] >> (8 - bits - ((x * bits) & 7))) & ((1 << bits) - 1)) * (isCore ? 3 : 4);
        for (let channel = 0; channel < 3; channel++) pixels[out + channel] = palette[entry + 2 - channel];
      }
    }
  }
  opaqueIfBlank(pixels);
  take({ width, height, pixels });
};
