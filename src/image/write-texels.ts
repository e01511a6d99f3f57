/** Apart from `texels.ts`, so that workers, which decode images, need not load the kernel language. */
import { heapArray } from '../runtime/heap.js';
import type { Bitmap } from './size.js';

/** Room for 32 levels: those of the largest image, and one more so that the level after the last can be read. */
export const LEVEL_TABLE_BYTES = 512;

/** Fills the full-size level of an image that is `height` tall, or a band of its rows from row `top`, on any thread. */
export function writeTexels(address: number, band: Bitmap, top = 0, height = band.height): void {
  const { width, pixels } = band;
  const [rowBytes, stride] = [width * 4, (width + 1) * 4];
  const level = heapArray(Uint8Array, address + LEVEL_TABLE_BYTES, stride * (height + 1));
  const source = new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.length);
  // Copies into shared memory go word by word only when both sides are aligned alike, so rows pass through this.
  const rows = new Uint8Array(stride + 4);
  const writeRow = (y: number, start: number): void => {
    const shift = (y * stride) % 8;
    rows.set(source.subarray(start, start + rowBytes), shift);
    rows.copyWithin(shift + rowBytes, shift, shift + 4);
    level.set(rows.subarray(shift, shift + stride), y * stride);
  };
  for (let y = 0; y < band.height; y++) writeRow(top + y, y * rowBytes);
  if (top === 0) writeRow(height, 0);
}
