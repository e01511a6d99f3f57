import { add, length, scale, subtract, type Vector3, vector3 } from './vector.js';

/** A box along the axes. */
export interface Bounds {
  readonly min: Vector3;
  readonly max: Vector3;
}

export function centerOf({ min, max }: Bounds): Vector3 {
  return scale(add(min, max), 0.5);
}

export function sizeOf({ min, max }: Bounds): Vector3 {
  return subtract(max, min);
}

/** The radius of the sphere through the corners. */
export function radiusOf(bounds: Bounds): number {
  return length(sizeOf(bounds)) / 2;
}

export function cornersOf({ min, max }: Bounds): Vector3[] {
  return Array.from({ length: 8 }, (_, corner) => vector3((axis) => (corner & (1 << axis) ? max : min)[axis]));
}
