/** Source-over compositing of straight-alpha sRGB bytes, as a canvas or an image viewer does it. */
import { packRgba, type Rgba } from '../math/color.js';
import type { Bitmap } from './size.js';

/** Both pixels, and the result, are little-endian RGBA words. */
export function over(top: number, bottom: number): number {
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
