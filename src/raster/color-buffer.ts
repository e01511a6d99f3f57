/** The 8-bit RGBA picture that a colour pass draws into. It lies in the kernels' heap, padded to whole tiles. */

import type { Size } from '../image/size.js';
import type { ResourceScope } from '../runtime/block.js';
import { heapArray } from '../runtime/heap.js';
import type { SamplePattern } from './records.js';
import { outputLayout } from './viewport.js';

export class ColorBuffer {
  /** The fields of a pass that draws here. */
  readonly fields: { readonly output: number; readonly outputStride: number };

  constructor(
    private readonly size: Size,
    readonly pattern: SamplePattern,
    scope: ResourceScope,
  ) {
    const { bytes, outputStride } = outputLayout(size, pattern);
    this.fields = { output: scope.allocate(bytes), outputStride };
  }

  copyFrom(pixels: Uint8ClampedArray): void {
    this.forEachRow(pixels, (own, theirs) => own.set(theirs));
  }

  copyTo(pixels: Uint8ClampedArray): void {
    this.forEachRow(pixels, (own, theirs) => theirs.set(own));
  }

  private forEachRow(pixels: Uint8ClampedArray, copy: (own: Uint8Array, theirs: Uint8Array) => void): void {
    const [{ output, outputStride }, { width, height }] = [this.fields, this.size];
    const own = heapArray(Uint8Array, output, outputStride * height);
    const theirs = new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.length);
    const rowAt = (bytes: Uint8Array, start: number): Uint8Array => bytes.subarray(start, start + width * 4);
    for (let y = 0; y < height; y++) copy(rowAt(own, y * outputStride), rowAt(theirs, y * width * 4));
  }
}
