/** What the materials of OBJ, COLLADA, STL and PLY have in common. */

import { type Color, srgbToLinear } from '../math/color.js';
import { clamp } from '../math/elementary.js';
import { DEFAULT_MATERIAL } from '../scene/nodes/materials/default-material.js';
import { Material, type MaterialOptions } from '../scene/nodes/materials/material.js';
import type { PhongMaterial } from '../scene/nodes/materials/phong-material.js';
import type { Node } from '../scene/nodes/node.js';

export type AnyMaterial = Material | PhongMaterial;

/** What a surface needs of its material. */
export interface MaterialUse {
  readonly identifier: string;
  /** Whether vertex colours multiply it. */
  readonly colored: boolean;
  readonly culled: boolean;
}

export const WHITE: Color = [1, 1, 1];
export const BLACK: Color = [0, 0, 0];
/** For whatever a file gives no colour. */
export const MATTE_GREY: Color = DEFAULT_MATERIAL.baseColor;

export function defaultMaterial(parent: Node, use: MaterialUse, options?: MaterialOptions): Material {
  return new Material(parent, {
    identifier: use.identifier,
    baseColor: use.colored || options?.baseColorMap?.image ? WHITE : MATTE_GREY,
    roughness: DEFAULT_MATERIAL.roughness,
    doubleSided: !use.culled,
    ...options,
  });
}

/** Makes each material once for each way in which it is used. */
export function oncePerUse(make: (use: MaterialUse) => AnyMaterial): (use: MaterialUse) => AnyMaterial {
  const made = new Map<string, AnyMaterial>();
  return (use) => {
    const key = `${use.colored} ${use.culled} ${use.identifier}`;
    const material = made.get(key) ?? make(use);
    made.set(key, material);
    return material;
  };
}

/** A file's number made fit for a setting. NaN counts as the low end. */
export function within(value: number, low: number, high: number): number {
  return value > low ? clamp(value, low, high) : low;
}

/** A file's colour as a scene colour. What is over 1 is the strength of a glow, and stays in proportion. */
export function colorOf(parts: ArrayLike<number>, space: 'srgb' | 'linear', most = 1): Color {
  const [r, g, b] = [0, 1, 2].map((channel) => {
    const value = within(parts[channel] ?? parts[0], 0, most);
    return space === 'srgb' && value < 1 ? srgbToLinear(value) : value;
  });
  return [r, g, b];
}

export function isBlack(color: Color): boolean {
  return color[0] + color[1] + color[2] === 0;
}

/** Beside a map, black or grey is whatever the exporter had left in the colour, and only a hue is meant as a tint. */
export function diffuseOf(stated: Color | undefined, hasMap: boolean, lostMap: boolean, colored: boolean): Color {
  if (!stated || (lostMap && isBlack(stated))) return hasMap || colored ? WHITE : MATTE_GREY;
  return (hasMap || colored) && Math.max(...stated) - Math.min(...stated) < 0.01 ? WHITE : stated;
}
