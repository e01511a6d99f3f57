import { faceNormals } from '../../math/weld.js';
import { generateNormals } from './normals.js';
import { CHANNELS, gather, type RawMesh } from './raw-mesh.js';
import { triangulate } from './triangulate.js';
import { Vertices } from './vertices.js';

function isUsable(normals: Float32Array, vertex: number): boolean {
  const size = Math.abs(normals[vertex * 3]) + Math.abs(normals[vertex * 3 + 1]) + Math.abs(normals[vertex * 3 + 2]);
  return size > 1e-12 && size < Infinity;
}

/** Renderers turn a normal round on a back face, so it must be on the front of its triangle, however that is wound. */
function turnToFront(vertices: Vertices, stored: Float32Array): void {
  const { corners } = vertices;
  const faces = faceNormals(vertices.positions, corners);
  let behind: Uint32Array | undefined;
  for (let first = 0; first < corners.length; first += 3) {
    let agreement = 0;
    for (let corner = first; corner < first + 3; corner++) {
      const at = corners[corner] * 3;
      agreement += stored[at] * faces[first] + stored[at + 1] * faces[first + 1] + stored[at + 2] * faces[first + 2];
    }
    if (!(agreement < 0)) continue;
    behind ??= new Uint32Array(corners.length);
    behind.fill(1, first, first + 3);
  }
  if (!behind) return;
  const turned = vertices.split(behind);
  const normals = vertices.arrays.normals as Float32Array;
  for (let at = 0; at < normals.length; at++) if (turned[Math.floor(at / 3)] === 1) normals[at] = -normals[at];
}

/** Keeps the file's normals where they are usable, and generates the others. */
function settleNormals(vertices: Vertices, { mode, smoothing }: RawMesh): void {
  const { arrays, corners } = vertices;
  const stored = arrays.normals;
  let unusable = stored ? 0 : corners.length;
  if (stored) for (let at = 0; at < corners.length; at++) if (!isUsable(stored, corners[at])) unusable++;
  if (unusable === corners.length) delete arrays.normals;
  if (mode !== 'triangles') {
    // Points and lines have no faces to take a normal from, so the odd one without is lit as if it faced up.
    const { normals } = arrays;
    if (normals && unusable > 0)
      for (const vertex of corners) if (!isUsable(normals, vertex)) normals.set([0, 1, 0], vertex * 3);
    return;
  }
  if (arrays.normals) turnToFront(vertices, arrays.normals);
  if (unusable === 0) return;
  const normals = generateNormals(vertices, smoothing);
  const kept = arrays.normals;
  for (let vertex = 0; kept && vertex < vertices.count; vertex++) {
    if (isUsable(kept, vertex)) for (let at = vertex * 3; at < vertex * 3 + 3; at++) normals[at] = kept[at];
  }
  arrays.normals = normals;
}

/** Triangulates, gives corners that differ their own vertices, and sees to the normals. */
export async function assemble(raw: RawMesh): Promise<Vertices> {
  const order = raw.polygons && (await triangulate(raw.positions, raw.corners, raw.polygons));
  const inOrder = (indices: Uint32Array): Uint32Array => (order ? gather(indices, 1, order, Uint32Array) : indices);
  const vertices = new Vertices(raw.positions, inOrder(raw.corners));
  for (const name of CHANNELS) {
    const channel = raw[name];
    if (!channel) continue;
    const { values, size, indices } = channel;
    const picks = indices ? vertices.split(inOrder(indices)) : vertices.origins;
    vertices.arrays[name] = picks
      ? gather(values, size, picks, Float32Array, name === 'colors' ? 1 : 0)
      : new Float32Array(values);
  }
  settleNormals(vertices, raw);
  return vertices;
}
