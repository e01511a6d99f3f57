/** Steps from what a file stores to RGBA bytes, which several formats share. */
import type { Bitmap } from '../size.js';

export function partOf(bytes: Uint8Array, start: number, length: number): Uint8Array {
  if (!(start + length <= bytes.length)) throw new Error('it is cut short');
  return bytes.subarray(start, start + length);
}

/** Programs that have no alpha to store leave its bits at zero. */
export function opaqueIfBlank(pixels: Uint8Array): void {
  for (let at = 3; at < pixels.length; at += 4) if (pixels[at] !== 0) return;
  for (let at = 3; at < pixels.length; at += 4) pixels[at] = 255;
}

export function unpremultiply(pixels: Bitmap['pixels']): void {
  for (let at = 0; at < pixels.length; at++)
    if (at % 4 < 3 && pixels[at | 3] > 0) pixels[at] = Math.min(255, Math.round((pixels[at] * 255) / pixels[at | 3]));
}

/** A texture of two channels holds normals, whose third part follows from their unit length. */
export function completeNormals(pixels: Bitmap['pixels']): void {
  for (let at = 0; at < pixels.length; at += 4) {
    const x = pixels[at] / 127.5 - 1;
    const y = pixels[at + 1] / 127.5 - 1;
    pixels[at + 2] = Math.round(127.5 + 127.5 * Math.sqrt(Math.max(0, 1 - x * x - y * y)));
    pixels[at + 3] = 255;
  }
}

/** Gives each channel the one that a letter of `order` names, or 0 or 1. So `'rrr1'` makes grey of red. */
export function swizzle(pixels: Bitmap['pixels'], order: string): void {
  if (order === 'rgba') return;
  const sources = Array.from(order, (letter) => 'rgba01'.indexOf(letter));
  const pixel = Uint8Array.of(0, 0, 0, 0, 0, 255);
  for (let at = 0; at < pixels.length; at += 4) {
    for (let channel = 0; channel < 4; channel++) pixel[channel] = pixels[at + channel];
    for (let channel = 0; channel < 4; channel++) pixels[at + channel] = pixel[sources[channel]];
  }
}

export function mirror({ width, height, pixels }: Bitmap, across: boolean, down: boolean): void {
  const words = new Uint32Array(pixels.buffer, pixels.byteOffset, width * height);
  // Reversing all pixels mirrors both ways.
  if (down) words.reverse();
  if (across !== down) for (let y = 0; y < height; y++) words.subarray(y * width, (y + 1) * width).reverse();
}

function halfToFloat(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  return ((bits & 0x8000 ? -1 : 1) * (exponent ? (1024 + fraction) * (1 << (exponent - 1)) : fraction)) / (1 << 24);
}

/** How a channel is stored: its bytes, and its value on a scale of 255. */
export interface SampleType {
  readonly bytes: number;
  read(view: DataView, at: number, little: boolean): number;
}

export const UNORM8: SampleType = { bytes: 1, read: (view, at) => view.getUint8(at) };
export const UNORM16: SampleType = { bytes: 2, read: (view, at, little) => view.getUint16(at, little) / 257 };
export const HALF: SampleType = { bytes: 2, read: (view, at, little) => halfToFloat(view.getUint16(at, little)) * 255 };
export const FLOAT: SampleType = { bytes: 4, read: (view, at, little) => view.getFloat32(at, little) * 255 };
