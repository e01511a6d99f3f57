/** JPEG files of four inks, which the usual decoder's build cannot turn into RGB. A colour profile is not applied. */
import decode from 'jpeg-js/lib/decoder.js';
import { dataViewOf } from '../../bytes.js';
import type { Decoder } from '../codecs/decoder.js';
import { jpegSize } from '../codecs/image-sizes.js';

/** Four planes of 32-bit coefficients, their samples, and the result. */
const BYTES_PER_PIXEL = 32;

export const decodeCmykJpeg: Decoder = (bytes, { take }) => {
  const { width, height } = jpegSize(dataViewOf(bytes));
  const padded = ((width + 32) * (height + 32)) / 1e6;
  const limits = { maxResolutionInMP: padded, maxMemoryUsageInMB: padded * BYTES_PER_PIXEL + 1 };
  take({ width, height, pixels: decode(bytes, { useTArray: true, ...limits }).data });
};
