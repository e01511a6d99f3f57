import type { Size } from '../../image/size.js';
import { atan2, sinCos } from '../../math/elementary.js';
import type { Vector3 } from '../../math/vector.js';

/** Degrees round from +Z towards +X, and down from +Y. */
export type Orbit = readonly [theta: number, phi: number];

export const VIEWS = {
  front: [0, 90],
  back: [180, 90],
  left: [-90, 90],
  right: [90, 90],
  top: [0, 0],
  bottom: [0, 180],
  iso: [45, atan2(Math.SQRT2, 1)],
} as const satisfies Record<string, Orbit>;

export type ViewName = keyof typeof VIEWS;

export const THREE_QUARTER_VIEW: Orbit = [35, 63];
export const SHEET_VIEWS: readonly ViewName[] = ['top', 'iso', 'front', 'right'];

/** The unit vectors from the target towards the eye, and towards the top of the picture. */
export function orbitAxes([theta, phi]: Orbit): { back: Vector3; up: Vector3 } {
  const [[sinTheta, cosTheta], [sinPhi, cosPhi]] = [sinCos(theta), sinCos(phi)];
  return { back: [sinPhi * sinTheta, cosPhi, sinPhi * cosTheta], up: [-cosPhi * sinTheta, sinPhi, -cosPhi * cosTheta] };
}

/** The size of each of `count` views in a grid that is as square as the picture allows. */
export function cellSize({ width, height }: Size, count: number): Size & { columns: number } {
  const grids = Array.from({ length: count }, (_, index) => {
    const columns = index + 1;
    return { columns, width: Math.floor(width / columns), height: Math.floor(height / Math.ceil(count / columns)) };
  });
  return grids.reduce((best, grid) =>
    Math.min(grid.width, grid.height) >= Math.min(best.width, best.height) ? grid : best,
  );
}
