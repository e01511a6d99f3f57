import { between, checkOptions, oneOf } from '../checks.js';
import { byteColor } from '../math/color.js';
import { encodePng } from './codecs/png-encoder.js';
import { encodeJpeg, encodeWebp } from './codecs/squoosh.js';
import { flatten } from './compositing.js';
import type { Bitmap } from './size.js';

export const IMAGE_FORMATS = ['png', 'jpeg', 'webp'] as const;
export type ImageFormat = (typeof IMAGE_FORMATS)[number];

export interface EncodeOptions {
  /** For JPEG and WebP, from 1 to 100. The default is 90; at 100, WebP is lossless. */
  quality?: number | undefined;
  /** What a JPEG shows behind transparent pixels: sRGB bytes or a CSS string. */
  background?: ArrayLike<number> | string;
}

/** Reads the pixels before it returns, so they may change while it works. */
export async function encodeImage(
  bitmap: Bitmap,
  format: ImageFormat,
  options: EncodeOptions = {},
): Promise<Uint8Array> {
  const { quality = 90, background = [255, 255, 255, 255] } = checkOptions(options, {
    quality: between(1, 100),
    background: byteColor,
  });
  switch (oneOf(...IMAGE_FORMATS)(format, 'format')) {
    case 'png':
      return encodePng(bitmap);
    case 'jpeg':
      return encodeJpeg(flatten(bitmap, background), quality);
    case 'webp':
      return encodeWebp({ width: bitmap.width, height: bitmap.height, pixels: bitmap.pixels.slice() }, quality);
  }
}
