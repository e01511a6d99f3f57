import { type Check, checkOptions, nonNegative, reject } from '../checks.js';
import { type Color, type ColorInput, linearColor } from '../math/color.js';

/**
 * Fades surfaces to `color` with their distance from the camera: evenly from `near` to `far`,
 * or with `density` exponentially, leaving `exp(-density * distance)` of the surface.
 */
export type Fog<C = Color> =
  { readonly color: C; readonly near: number; readonly far: number } | { readonly color: C; readonly density: number };

export type FogInput = Fog<ColorInput>;

export const checkFog: Check<Fog> = (value, name) => {
  const checks = { color: linearColor, near: nonNegative, far: nonNegative, density: nonNegative };
  const { color = [1, 1, 1], near, far, density } = checkOptions(value as object, checks);
  Object.freeze(color);
  if (density !== undefined && near === undefined && far === undefined) return Object.freeze({ color, density });
  if (density === undefined && far !== undefined && far > (near ?? 0))
    return Object.freeze({ color, near: near ?? 0, far });
  return reject(name, '{ color, near, far } with far beyond near, or { color, density }', value);
};
