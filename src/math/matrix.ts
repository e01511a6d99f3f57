import { mat4, vec3 } from 'gl-matrix';
import type { Vector3 } from './vector.js';

/** Sixteen numbers, column by column, as in glTF. */
export type Matrix4 = readonly number[];

export const IDENTITY: Matrix4 = Object.freeze([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);

/** A plain array keeps double precision; the fraction makes the engine store it as doubles from the start. */
export function freshMatrix(): number[] {
  return [0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
}

export function multiply(a: Matrix4, b: Matrix4): Matrix4 {
  if (a === IDENTITY) return b;
  return b === IDENTITY ? a : (mat4.multiply(freshMatrix(), a, b) as number[]);
}

/** Undefined if the matrix flattens space. */
export function invert(matrix: Matrix4): Matrix4 | undefined {
  return (mat4.invert(freshMatrix(), matrix) as number[] | null) ?? undefined;
}

export function determinant(matrix: Matrix4): number {
  return mat4.determinant(matrix);
}

export function fromColumns(x: Vector3, y: Vector3, z: Vector3, translation: Vector3 = [0, 0, 0]): Matrix4 {
  return [...x, 0, ...y, 0, ...z, 0, ...translation, 1];
}

export function fromRows(rows: readonly (readonly number[])[]): Matrix4 {
  return IDENTITY.map((_, index) => rows[index % 4][index >> 2] ?? 0);
}

export function column(matrix: Matrix4, index: number): Vector3 {
  return [matrix[index * 4], matrix[index * 4 + 1], matrix[index * 4 + 2]];
}

export function transformPoint(matrix: Matrix4, point: Vector3): Vector3 {
  return vec3.transformMat4([0, 0, 0], point, matrix) as Vector3;
}

export function transformDirection(matrix: Matrix4, direction: Vector3): Vector3 {
  return transformPoint([...matrix.slice(0, 12), 0, 0, 0, 1], direction);
}

/** NaN equals itself here, or what is cached for such a matrix would be freed and made again at every use. */
export function sameMatrix(a: Matrix4, b: Matrix4): boolean {
  for (let at = 0; at < 16; at++) if (a[at] !== b[at] && !Object.is(a[at], b[at])) return false;
  return true;
}
