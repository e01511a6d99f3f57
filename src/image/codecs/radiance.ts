/** Writes Radiance RGBE pictures (.hdr), after Greg Ward's "Real Pixels" (1991). */
import { clamp } from '../../math/elementary.js';
import type { Size } from '../size.js';

/** The largest value that a pixel can hold. */
const BRIGHTEST = 255 * Number(1n << 119n);

/** Writes flat pixels, from four floats each, of which the fourth is left out. */
export function encodeRadiance({ width, height }: Size, pixels: Float32Array): Uint8Array<ArrayBuffer> {
  const header = new TextEncoder().encode(`#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y ${height} +X ${width}\n`);
  const bytes = new Uint8Array(header.length + pixels.length);
  bytes.set(header);
  const float = new DataView(new ArrayBuffer(4));
  for (let at = 0; at < pixels.length; at += 4) {
    const largest = Math.min(Math.max(pixels[at], pixels[at + 1], pixels[at + 2]), BRIGHTEST);
    if (!(largest > 1e-32)) continue;
    // The shared exponent is that of the largest channel once it is rounded, which so takes 128 to 255.
    float.setFloat32(0, largest * (256 / 255.5));
    const exponent = float.getUint32(0) >>> 23;
    float.setUint32(0, (261 - exponent) << 23);
    const scale = float.getFloat32(0);
    for (let channel = 0; channel < 3; channel++)
      bytes[header.length + at + channel] = clamp(Math.round(pixels[at + channel] * scale), 0, 255);
    bytes[header.length + at + 3] = exponent + 2;
  }
  return bytes;
}
