/** Apart from `texels.ts`, so that workers, which decode images, need not load the kernel language. */
import { heapArray } from '../runtime/heap.js';
import type { Bitmap } from './size.js';

/** Room for 32 levels: those of the largest image, and one more so that the level after the last can be read. */
export const LEVEL_TABLE_BYTES = 512;

/** Fills the full-size level of the texels at `address`. Any thread may do it. */
export function writeTexels(address: number, { width, height, pixels }: Bitmap): void {
  const [rowBytes, stride] = [width * 4, (width + 1) * 4];
  const level = heapArray(Uint8Array, address + LEVEL_TABLE_BYTES, stride * (height + 1));
  const source = new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.length);
  // Copies into shared memory go word by word only when both sides are aligned alike, so rows pass through this.
  const rows = new Uint8Array(stride * 2);
  for (let y = 0; y <= height; y++) {
    const start = (y % height) * rowBytes;
    const shift = (y * stride) % 8;
    rows.set(source.subarray(start, start + rowBytes), shift);
    rows.copyWithin(shift + rowBytes, shift, shift + 4);
    level.set(rows.subarray(shift, shift + stride), y * stride);
  }
}
