/** Data passes as pictures, for people. */

import type { PassName } from '../frame/data-passes.js';
import type { Bitmap, Size } from '../image/size.js';
import { type Color, packRgba, toBytes } from '../math/color.js';
import type { Passes } from '../raster/passes/data-passes.js';

/** Gives a pixel's RGB in its low bytes, or undefined where nothing is there. */
type Coloring = (pixel: number) => number | undefined;

/** Near is white. */
function depthColoring(depth: Float32Array): Coloring {
  const nearest = depth.reduce((least, value) => (value === 0 ? least : Math.min(least, value)), Infinity);
  const range = depth.reduce((most, value) => Math.max(most, value), nearest) - nearest || 1;
  return (pixel) =>
    depth[pixel] === 0 ? undefined : 0x010101 * Math.round(255 - (224 * (depth[pixel] - nearest)) / range);
}

function normalColoring(normal: Float32Array): Coloring {
  const byte = (value: number): number => Math.round(127.5 + 127.5 * value);
  return (pixel) => {
    const [x, y, z] = [normal[pixel * 3], normal[pixel * 3 + 1], normal[pixel * 3 + 2]];
    return x || y || z ? byte(x) | (byte(y) << 8) | (byte(z) << 16) : undefined;
  };
}

/** Multiplying by an odd number scatters neighbouring ids, and gives no two the same colour. */
export function idColor(id: number): number {
  return Math.imul(id, 0x3779b1) & 0xffffff;
}

function idColoring(id: Uint32Array): Coloring {
  return (pixel) => (id[pixel] ? idColor(id[pixel]) : undefined);
}

function baseColorColoring(colors: Float32Array): Coloring {
  return (pixel) => packRgba(toBytes([colors[pixel * 3], colors[pixel * 3 + 1], colors[pixel * 3 + 2]]));
}

const COLORINGS = {
  depth: depthColoring,
  normal: normalColoring,
  id: idColoring,
  baseColor: baseColorColoring,
  cameraNormal: normalColoring,
  mask:
    (mask: Uint8Array): Coloring =>
    (pixel) =>
      0x010101 * mask[pixel],
};

/** `passes` must hold the named one. */
export function passPicture(
  name: PassName,
  passes: Passes,
  { width, height }: Size,
  background: Color = [0, 0, 0, 0],
): Bitmap {
  const nothing = packRgba(toBytes(background));
  const colorAt = COLORINGS[name](passes[name] as never);
  const words = new Int32Array(width * height).map((_, pixel) => {
    const word = colorAt(pixel);
    return word === undefined ? nothing : word | 0xff000000;
  });
  return { width, height, pixels: new Uint8Array(words.buffer) };
}
