/** Data passes as pictures, for people. */

import type { PassName } from '../frame/data-passes.js';
import type { Bitmap, Size } from '../image/size.js';
import { type Color, packRgba, toBytes } from '../math/color.js';
import type { Passes } from '../raster/passes/data-passes.js';

/** Paints the pixels that show something, as words of RGBA. */
type Painter<Values> = (values: Values, words: Int32Array) => void;

const OPAQUE = 0xff000000 | 0;
const GREY = 0x010101;

/** Near is white. */
function paintDepth(depth: Float32Array, words: Int32Array): void {
  let nearest = Infinity;
  let farthest = -Infinity;
  for (let pixel = 0; pixel < depth.length; pixel++) {
    const value = depth[pixel];
    if (value !== 0 && value < nearest) nearest = value;
    if (value !== 0 && value > farthest) farthest = value;
  }
  const range = farthest - nearest || 1;
  for (let pixel = 0; pixel < depth.length; pixel++)
    if (depth[pixel] !== 0) words[pixel] = OPAQUE | (GREY * ((255.5 - (224 * (depth[pixel] - nearest)) / range) | 0));
}

function paintNormals(normal: Float32Array, words: Int32Array): void {
  const byte = (value: number): number => Math.round(127.5 + 127.5 * value);
  for (let pixel = 0; pixel < words.length; pixel++) {
    const [x, y, z] = [normal[pixel * 3], normal[pixel * 3 + 1], normal[pixel * 3 + 2]];
    if (x || y || z) words[pixel] = OPAQUE | byte(x) | (byte(y) << 8) | (byte(z) << 16);
  }
}

/** Multiplying by an odd number scatters neighbouring ids, and gives no two the same colour. */
export function idColor(id: number): number {
  return Math.imul(id, 0x3779b1) & 0xffffff;
}

function paintIds(id: Uint32Array, words: Int32Array): void {
  for (let pixel = 0; pixel < id.length; pixel++) if (id[pixel]) words[pixel] = OPAQUE | idColor(id[pixel]);
}

function paintBaseColors(colors: Float32Array, words: Int32Array): void {
  for (let pixel = 0; pixel < words.length; pixel++)
    words[pixel] = OPAQUE | packRgba(toBytes([colors[pixel * 3], colors[pixel * 3 + 1], colors[pixel * 3 + 2]]));
}

function paintMask(mask: Uint8Array, words: Int32Array): void {
  for (let pixel = 0; pixel < mask.length; pixel++) words[pixel] = OPAQUE | (GREY * mask[pixel]);
}

const PAINTERS: Record<PassName, Painter<never>> = {
  depth: paintDepth,
  normal: paintNormals,
  id: paintIds,
  baseColor: paintBaseColors,
  cameraNormal: paintNormals,
  mask: paintMask,
};

/** `passes` must hold the named one. */
export function passPicture(
  name: PassName,
  passes: Passes,
  { width, height }: Size,
  background: Color = [0, 0, 0, 0],
): Bitmap {
  const words = new Int32Array(width * height).fill(packRgba(toBytes(background)));
  PAINTERS[name](passes[name] as never, words);
  return { width, height, pixels: new Uint8Array(words.buffer) };
}
