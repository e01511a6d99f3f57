import { vec3 } from 'gl-matrix';

export type Vector2 = readonly [x: number, y: number];
export type Vector3 = readonly [x: number, y: number, z: number];

// gl-matrix allocates 32-bit arrays by default; giving it plain ones keeps double precision.
const fresh = (): [number, number, number] => [0, 0, 0];

export const add = (a: Vector3, b: Vector3): Vector3 => vec3.add(fresh(), a, b) as Vector3;
export const subtract = (a: Vector3, b: Vector3): Vector3 => vec3.subtract(fresh(), a, b) as Vector3;
export const scale = (a: Vector3, factor: number): Vector3 => vec3.scale(fresh(), a, factor) as Vector3;
export const cross = (a: Vector3, b: Vector3): Vector3 => vec3.cross(fresh(), a, b) as Vector3;
export const dot = (a: Vector3, b: Vector3): number => vec3.dot(a, b);
export const length = (a: Vector3): number => Math.sqrt(dot(a, a));
/** A zero vector stays zero. */
export const normalize = (a: Vector3): Vector3 => vec3.normalize(fresh(), a) as Vector3;

export function vector3(make: (axis: number) => number): Vector3 {
  return [make(0), make(1), make(2)];
}

/** Some unit vector at right angles to `a`. */
export function perpendicular(a: Vector3): Vector3 {
  return normalize(cross(a, Math.abs(a[0]) < Math.abs(a[1]) ? [1, 0, 0] : [0, 1, 0]));
}
