/** Geometry as OBJ, COLLADA, STL and PLY store it: polygons whose corners pick from separate lists. */

import { srgbToLinear } from '../../math/color.js';
import { clamp } from '../../math/elementary.js';
import type { Coordinates } from '../../math/weld.js';
import type { PrimitiveMode } from '../../scene/nodes/mesh.js';

/** The index of a corner that has no value in a channel. */
export const MISSING = 0xffffffff;

export interface Channel {
  readonly values: Coordinates;
  /** Numbers to an entry. */
  readonly size: number;
  /** One for each corner. Without them, a corner takes the entry with its position's number. */
  readonly indices?: Uint32Array | undefined;
}

export const CHANNELS = ['normals', 'uvs', 'uvs1', 'colors'] as const;
export type ChannelName = (typeof CHANNELS)[number];

export interface Polygons {
  /** Each one's corners, at least three. */
  readonly sizes: Uint32Array;
  /** For a polygon with holes, the corners at which they start, counted from its first. */
  readonly holes?: ReadonlyMap<number, number[]>;
}

export interface RawMesh extends Partial<Record<ChannelName, Channel | undefined>> {
  readonly mode: PrimitiveMode;
  readonly positions: Coordinates;
  /** Each corner's position. Assembling the mesh overwrites them. */
  readonly corners: Uint32Array;
  /** Without them, the corners are already in threes, twos or ones. */
  readonly polygons?: Polygons | undefined;
  /** Each triangle's smoothing group. */
  readonly smoothing?: Uint32Array | undefined;
  /** Whether it becomes several meshes, across whose borders generated normals must be smooth. */
  readonly isCutUp?: boolean;
}

/** These formats count V from the bottom of the image. Changes the UVs in place. */
export function flipV<T extends Coordinates>(uvs: T): T {
  for (let at = 1; at < uvs.length; at += 2) uvs[at] = 1 - uvs[at];
  return uvs;
}

/** A multiple of 255, so that bytes convert exactly. */
const COLOR_STEPS = 255 * 16;
let linearSteps: Float32Array | undefined;

/** Turns sRGB vertex colours into linear ones, in place. Unless `full` is given, they reach 1, or else 255. */
export function linearColors<T extends Coordinates>(colors: T, size: number, full?: number): T {
  linearSteps ??= new Float32Array(COLOR_STEPS + 1).map((_, step) => srgbToLinear(step / COLOR_STEPS));
  // A little over 1 is rounding or overshoot, and not a byte.
  const scale = 1 / (full ?? (colors.some((value, at) => value >= 2 && at % size < 3) ? 255 : 1));
  for (let at = 0; at < colors.length; at++) {
    const value = Number.isNaN(colors[at]) ? 1 : clamp(colors[at] * scale, 0, 1);
    colors[at] = at % size === 3 ? value : linearSteps[Math.round(value * COLOR_STEPS)];
  }
  return colors;
}
