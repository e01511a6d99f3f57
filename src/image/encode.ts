import { between, checkOptions, oneOf } from '../checks.js';
import { byteColor } from '../math/color.js';
import { encodePng } from './codecs/png-encoder.js';
import { flatten } from './compositing.js';
import type { Bitmap } from './size.js';

export const IMAGE_FORMATS = ['png', 'jpeg', 'webp'] as const;
export type ImageFormat = (typeof IMAGE_FORMATS)[number];

export interface EncodeOptions {
  /** For JPEG and WebP, from 1 to 100. The default is 90; at 100, WebP is lossless. */
  quality?: number | undefined;
  /** What a JPEG shows behind transparent pixels: sRGB bytes or a CSS string. */
  background?: ArrayLike<number> | string | number;
}

/** Reads the pixels before it returns, so they may change while it works. */
export async function encodeImage(
  bitmap: Bitmap,
  format: ImageFormat | 'jpg',
  options: EncodeOptions = {},
): Promise<Uint8Array<ArrayBuffer>> {
  const { quality = 90, background = [255, 255, 255, 255] } = checkOptions(options, {
    quality: between(1, 100),
    background: byteColor,
  });
  const chosen = oneOf(...IMAGE_FORMATS)(format === 'jpg' ? 'jpeg' : format, 'format');
  if (chosen === 'png') return encodePng(bitmap);
  const copy = chosen === 'jpeg' ? flatten(bitmap, background) : { ...bitmap, pixels: bitmap.pixels.slice() };
  const { encodeJpeg, encodeWebp } = await import('./codecs/squoosh.js');
  return (chosen === 'jpeg' ? encodeJpeg : encodeWebp)(copy, quality);
}
