/** Meshes that need no file. Each is centred on its origin, has normals and UVs, and takes any `Mesh` option too. */
import { nonNegative, numbers, positive, positiveCount, reject } from '../../checks.js';
import { checkLimit } from '../../limits.js';
import { sinCos } from '../../math/elementary.js';
import { add, cross, normalize, scale, type Vector2, type Vector3, vector3 } from '../../math/vector.js';
import { checkOptionNames } from '../graph/schema.js';
import { Mesh, type MeshOptions } from '../nodes/mesh.js';
import type { Node } from '../nodes/node.js';

/** A sheet of quads. Seen from its front, `u` runs right and `v` runs down, both from 0 to 1. */
interface Patch {
  readonly columns: number;
  readonly rows: number;
  at(u: number, v: number): { position: Vector3; normal: Vector3; uv?: Vector2 };
}

/** `taken` names the shape's own options. */
function meshOf(parent: Node, patches: Patch[], options: MeshOptions, taken: string[]): Mesh {
  checkOptionNames(Mesh.prototype.schema, options, taken);
  const [positions, normals, uvs, indices]: number[][] = [[], [], [], []];
  const samePlace = (a: number, b: number): boolean =>
    [0, 1, 2].every((axis) => positions[a * 3 + axis] === positions[b * 3 + axis]);
  for (const { columns, rows, at } of patches) {
    checkLimit('instances', columns * rows, "the shape's number of segments");
    const first = positions.length / 3;
    for (let row = 0; row <= rows; row++) {
      for (let column = 0; column <= columns; column++) {
        const { position, normal, uv = [column / columns, row / rows] } = at(column / columns, row / rows);
        positions.push(...position);
        normals.push(...normal);
        uvs.push(...uv);
        if (row === 0 || column === 0) continue;
        const lower = first + row * (columns + 1) + column;
        const upper = lower - columns - 1;
        // At a pole, half of each quad has no area.
        if (!samePlace(upper - 1, upper)) indices.push(upper - 1, lower - 1, upper);
        if (!samePlace(lower - 1, lower)) indices.push(upper, lower - 1, lower);
      }
    }
  }
  return new Mesh(parent, { ...options, positions, normals, uvs, indices });
}

function sides(size: unknown, length: number): number[] {
  const values = numbers<number[]>(length)(typeof size === 'number' ? new Array(length).fill(size) : size, 'size');
  return values.map((value) => positive(value, 'size'));
}

function roundSegments(segments: number): number {
  return positiveCount(segments, 'segments') >= 3 ? segments : reject('segments', 'at least 3', segments);
}

/** The horizontal direction `u` of the way round, starting at the back so that the seam is hidden. */
function around(u: number): Vector3 {
  const [sin, cos] = sinCos(360 * u);
  return [-sin, 0, -cos];
}

function flat(normal: Vector3, up: Vector3, size: readonly number[], segments = 1): Patch {
  const right = cross(up, normal);
  const at: Patch['at'] = (u, v) => ({
    position: vector3((axis) => size[axis] * (normal[axis] / 2 + right[axis] * (u - 0.5) + up[axis] * (0.5 - v))),
    normal,
  });
  return { columns: segments, rows: segments, at };
}

/**
 * @example
 * const crate = createBox(scene, { size: [2, 1, 1], position: [0, 0.5, 0] });
 */
export function createBox(
  parent: Node,
  { size = 1, ...options }: MeshOptions & { size?: number | Vector3 } = {},
): Mesh {
  const lengths = sides(size, 3);
  const faces = [1, -1].flatMap((sign) => [
    flat([sign, 0, 0], [0, 1, 0], lengths),
    flat([0, sign, 0], [0, 0, -sign], lengths),
    flat([0, 0, sign], [0, 1, 0], lengths),
  ]);
  return meshOf(parent, faces, options, ['size']);
}

/** A floor: it lies in the XZ plane and faces +Y. */
export function createPlane(
  parent: Node,
  { size = 1, segments = 1, ...options }: MeshOptions & { size?: number | Vector2; segments?: number } = {},
): Mesh {
  const [width, depth] = sides(size, 2);
  return meshOf(
    parent,
    [flat([0, 1, 0], [0, 0, -1], [width, 0, depth], positiveCount(segments, 'segments'))],
    options,
    ['size', 'segments'],
  );
}

export function createSphere(
  parent: Node,
  { radius = 0.5, segments = 48, ...options }: MeshOptions & { radius?: number; segments?: number } = {},
): Mesh {
  positive(radius, 'radius');
  const at: Patch['at'] = (u, v) => {
    const [sin, cos] = sinCos(180 * v);
    const normal = add(scale(around(u), sin), [0, cos, 0]);
    return { position: scale(normal, radius), normal };
  };
  return meshOf(parent, [{ columns: roundSegments(segments), rows: Math.ceil(segments / 2), at }], options, [
    'radius',
    'segments',
  ]);
}

/** Upright and capped. A `topRadius` of 0 makes a cone. */
export function createCylinder(
  parent: Node,
  shape: MeshOptions & { radius?: number; topRadius?: number; height?: number; segments?: number } = {},
): Mesh {
  const { radius = 0.5, topRadius = radius, height = 1, segments = 48, ...options } = shape;
  const slope = (positive(radius, 'radius') - nonNegative(topRadius, 'topRadius')) / positive(height, 'height');
  const wall: Patch['at'] = (u, v) => ({
    position: add(scale(around(u), v === 0 ? topRadius : radius), [0, height * (0.5 - v), 0]),
    normal: normalize(add(around(u), [0, slope, 0])),
  });
  const cap =
    (sign: number, rim: number): Patch['at'] =>
    (u, v) => {
      const [x, , z] = scale(around(u), sign > 0 ? v : 1 - v);
      return {
        position: [x * rim, (sign * height) / 2, z * rim],
        normal: [0, sign, 0],
        uv: [0.5 + x / 2, 0.5 + (sign * z) / 2],
      };
    };
  const patches = [wall, cap(1, topRadius), cap(-1, radius)].map((at) => ({
    columns: roundSegments(segments),
    rows: 1,
    at,
  }));
  return meshOf(parent, patches, options, ['radius', 'topRadius', 'height', 'segments']);
}

/** A ring around the Y axis. `radius` reaches the middle of the tube. */
export function createTorus(
  parent: Node,
  shape: MeshOptions & { radius?: number; tubeRadius?: number; segments?: number } = {},
): Mesh {
  const { radius = 0.5, tubeRadius = 0.4 * radius, segments = 64, ...options } = shape;
  positive(radius, 'radius');
  positive(tubeRadius, 'tubeRadius');
  const at: Patch['at'] = (u, v) => {
    const [sin, cos] = sinCos(360 * v);
    const normal = add(scale(around(u), -cos), [0, sin, 0]);
    return { position: add(scale(around(u), radius), scale(normal, tubeRadius)), normal };
  };
  return meshOf(
    parent,
    [{ columns: roundSegments(segments), rows: Math.max(3, Math.ceil(segments / 2)), at }],
    options,
    ['radius', 'tubeRadius', 'segments'],
  );
}
