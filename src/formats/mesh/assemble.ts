import type { Budget } from '../../budget.js';
import { checkLimit } from '../../limits.js';
import { gather } from '../../math/gather.js';
import type { Coordinates } from '../../math/weld.js';
import { CORNERS } from '../../scene/geometry/geometry.js';
import { generateNormals } from './normals.js';
import { CHANNELS, type RawMesh } from './raw-mesh.js';
import { triangulate } from './triangulate.js';
import { Vertices } from './vertices.js';

function isUsable(normals: Float32Array, vertex: number): boolean {
  const size = Math.abs(normals[vertex * 3]) + Math.abs(normals[vertex * 3 + 1]) + Math.abs(normals[vertex * 3 + 2]);
  return size > 1e-12 && size < Infinity;
}

/** Marks the corners of triangles whose normals point out of their backs. Undefined if there are none. */
function cornersBehind(positions: Coordinates, corners: Uint32Array, normals: Float32Array): Uint32Array | undefined {
  let behind: Uint32Array | undefined;
  for (let first = 0; first < corners.length; first += 3) {
    const a = corners[first] * 3;
    const b = corners[first + 1] * 3;
    const c = corners[first + 2] * 3;
    const nx = normals[a] + normals[b] + normals[c];
    const ny = normals[a + 1] + normals[b + 1] + normals[c + 1];
    const nz = normals[a + 2] + normals[b + 2] + normals[c + 2];
    const ux = positions[b] - positions[a];
    const uy = positions[b + 1] - positions[a + 1];
    const uz = positions[b + 2] - positions[a + 2];
    const agreement =
      (positions[c] - positions[a]) * (ny * uz - nz * uy) +
      (positions[c + 1] - positions[a + 1]) * (nz * ux - nx * uz) +
      (positions[c + 2] - positions[a + 2]) * (nx * uy - ny * ux);
    if (!(agreement < 0)) continue;
    behind ??= new Uint32Array(corners.length);
    behind[first] = behind[first + 1] = behind[first + 2] = 1;
  }
  return behind;
}

function countUnusable(normals: Float32Array, corners: Uint32Array): number {
  let firstBad = 0;
  while (firstBad * 3 < normals.length && isUsable(normals, firstBad)) firstBad++;
  return firstBad * 3 === normals.length
    ? 0
    : corners.reduce((sum, vertex) => sum + Number(!isUsable(normals, vertex)), 0);
}

/** Renderers turn a normal round on a back face, so it must be on the front of its triangle, however that is wound. */
function turnToFront(vertices: Vertices, stored: Float32Array): void {
  const behind = cornersBehind(vertices.positions, vertices.corners, stored);
  if (!behind) return;
  const turned = vertices.split(behind);
  const normals = vertices.arrays.normals as Float32Array;
  for (let at = 0; at < normals.length; at++) if (turned[Math.floor(at / 3)] === 1) normals[at] = -normals[at];
}

/** Keeps the file's normals where they are usable. The others are generated, now if a crease angle cannot do it later. */
function settleNormals(vertices: Vertices, { mode, smoothing, isCutUp }: RawMesh): void {
  const { arrays, corners } = vertices;
  const stored = arrays.normals;
  const unusable = stored ? countUnusable(stored, corners) : corners.length;
  if (unusable === corners.length) delete arrays.normals;
  if (mode !== 'triangles') {
    // Points and lines have no faces to take a normal from, so the odd one without is lit as if it faced up.
    const { normals } = arrays;
    if (normals && unusable > 0)
      for (const vertex of corners) if (!isUsable(normals, vertex)) normals.set([0, 1, 0], vertex * 3);
    return;
  }
  if (arrays.normals) turnToFront(vertices, arrays.normals);
  if (unusable === 0 || !(arrays.normals || smoothing || isCutUp)) return;
  const normals = generateNormals(vertices, smoothing);
  const kept = arrays.normals;
  for (let vertex = 0; kept && vertex < vertices.count; vertex++) {
    if (isUsable(kept, vertex)) for (let at = vertex * 3; at < vertex * 3 + 3; at++) normals[at] = kept[at];
  }
  arrays.normals = normals;
}

/** Triangulates, gives corners that differ their own vertices, and sees to the normals. */
export async function assemble(raw: RawMesh, budget: Budget): Promise<Vertices> {
  const { corners, polygons } = raw;
  const count = polygons ? corners.length - 2 * polygons.sizes.length : corners.length / CORNERS[raw.mode];
  checkLimit('triangles', count, `the number of ${raw.mode}`);
  budget.spend('corners', raw.mode === 'triangles' ? count * 3 : corners.length);
  const order = polygons && (await triangulate(raw.positions, corners, polygons, budget));
  const inOrder = (indices: Uint32Array): Uint32Array => (order ? gather(indices, 1, order, Uint32Array) : indices);
  const vertices = new Vertices(raw.positions, inOrder(corners));
  for (const name of CHANNELS) {
    const channel = raw[name];
    if (!channel) continue;
    const { values, size, indices } = channel;
    const picks = indices ? vertices.split(inOrder(indices)) : vertices.origins;
    vertices.arrays[name] = picks
      ? gather(values, size, picks, Float32Array, name === 'colors' ? 1 : 0)
      : values instanceof Float32Array
        ? values
        : new Float32Array(values);
  }
  settleNormals(vertices, raw);
  return vertices;
}
