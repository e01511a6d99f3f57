/** What decoding an image takes, as far as its headers tell. The figures were measured on flat images. */
import { dataViewOf } from '../../bytes.js';
import { tiffSize, tiffTags } from './image-sizes.js';

export interface Effort {
  /** For each pixel, in the units of a model's budget. */
  readonly work: number;
  /** How many times the image's size as RGBA the decoder holds meanwhile. */
  readonly copies: number;
  /** Work for an image of any size, if its library has much to set up. */
  readonly setUp?: number;
}

export function pngEffort(bytes: Uint8Array): Effort {
  return bytes[24] === 16 ? { work: 40, copies: 3 } : { work: 18, copies: 1.75 };
}

/** A progressive file can have a scan for every few bytes. No marker occurs inside a scan's data. */
export function jpegEffort(bytes: Uint8Array): Effort {
  let scans = 0;
  for (let at = bytes.indexOf(0xff); at >= 0; at = bytes.indexOf(0xff, at + 1)) if (bytes[at + 1] === 0xda) scans++;
  return { work: 18 + scans, copies: 0 };
}

const [BITS_PER_SAMPLE, SAMPLES_PER_PIXEL, TILE_WIDTH] = [258, 277, 322];

/** A tile is decoded in its whole width, however narrow the image. */
export function tiffEffort(bytes: Uint8Array): Effort {
  const header = dataViewOf(bytes);
  const [bits, samples, tileWidth] = [BITS_PER_SAMPLE, SAMPLES_PER_PIXEL, TILE_WIDTH].map(
    (tag) => tiffTags(header)(tag)?.[0] ?? 1,
  );
  const decoded = samples * (1 + tileWidth / tiffSize(header).width);
  return { work: 20 + decoded * (bits === 8 ? 10 : 40), copies: 1 + (decoded * (1 + bits / 8)) / 4 };
}
