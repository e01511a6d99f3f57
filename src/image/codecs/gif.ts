import type { Bitmap } from '../size.js';
import { reduceColors } from './palette.js';

/** A looping GIF, built one opaque frame at a time so that only the compressed frames are kept. */
export interface GifWriter {
  add(frame: Bitmap): void;
  finish(): Uint8Array;
}

export async function createGif(framesPerSecond: number): Promise<GifWriter> {
  const { GIFEncoder } = await import('gifenc');
  const encoder = GIFEncoder();
  let count = 0;
  // Delays are whole hundredths of a second; rounding the running time keeps the total right.
  const startOf = (frame: number): number => Math.round((100 * frame) / framesPerSecond) * 10;
  return {
    add(frame) {
      const { palette, indices } = reduceColors(frame);
      encoder.writeFrame(indices, frame.width, frame.height, {
        palette,
        delay: startOf(count + 1) - startOf(count),
      });
      count++;
    },
    finish() {
      encoder.finish();
      return encoder.bytes();
    },
  };
}
