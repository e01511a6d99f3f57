/** Source-over compositing of straight-alpha sRGB bytes, as a canvas or an image viewer does it. */
import { packRgba, type Rgba } from '../math/color.js';
import type { Bitmap } from './size.js';

/** Both pixels, and the result, are little-endian RGBA words. */
export function over(top: number, bottom: number): number {
  if (bottom >>> 24 === 255) return overOpaque(top, bottom);
  const topWeight = (top >>> 24) * 255;
  const bottomWeight = (bottom >>> 24) * (255 - (top >>> 24));
  const total = topWeight + bottomWeight;
  if (total === 0) return bottom;
  let result = Math.round(total / 255) << 24;
  for (let shift = 0; shift < 24; shift += 8) {
    result |=
      Math.round((((top >>> shift) & 255) * topWeight + ((bottom >>> shift) & 255) * bottomWeight) / total) << shift;
  }
  return result;
}

/** Two channels to a multiplication. Adding the high byte before the shift divides by 255 exactly. */
function overOpaque(top: number, bottom: number): number {
  const alpha = top >>> 24;
  const redBlue = (Math.imul(top & 0xff00ff, alpha) + Math.imul(bottom & 0xff00ff, 255 - alpha) + 0x800080) | 0;
  const green = ((top >> 8) & 255) * alpha + ((bottom >> 8) & 255) * (255 - alpha) + 0x80;
  return (
    (((redBlue + ((redBlue >>> 8) & 0xff00ff)) >>> 8) & 0xff00ff) | ((green + (green >> 8)) & 0xff00) | (255 << 24)
  );
}

/** Lays one colour over a run of pixels. Neighbours are often alike, and then share one result. */
export function tint(words: Int32Array, start: number, end: number, top: number): void {
  for (let index = start; index < end; ) {
    const bottom = words[index];
    const result = over(top, bottom);
    do words[index++] = result;
    while (index < end && words[index] === bottom);
  }
}

export function wordsOf({ pixels }: Bitmap): Int32Array {
  return new Int32Array(pixels.buffer, pixels.byteOffset, pixels.length / 4);
}

/** An opaque copy, for formats that have no alpha. */
export function flatten(bitmap: Bitmap, [r, g, b]: Rgba): Bitmap {
  const background = packRgba([r, g, b, 255]);
  const words = wordsOf(bitmap).map((pixel) =>
    pixel >>> 24 === 255 ? pixel : pixel >>> 24 === 0 ? background : over(pixel, background),
  );
  return { width: bitmap.width, height: bitmap.height, pixels: new Uint8ClampedArray(words.buffer) };
}
