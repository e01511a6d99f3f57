/**
 * Normals with creases. One pass over the triangles settles every vertex that is closed in by a gentle surface,
 * which is nearly all of a large mesh. Only the others are welded and have their faces sorted into fans.
 */
import { type Coordinates, weld } from '../../math/weld.js';
import { indexList } from '../number-list.js';
import { type Faces, FLAT, fanNormals } from './fans.js';
import { withGentleNormals } from './gentle-normals.js';
import { nearOrigin } from './origin.js';
import { gather } from './raw-mesh.js';
import type { Vertices } from './vertices.js';

function markGroupBorders(corners: Uint32Array, smoothing: Uint32Array, unsettled: Uint8Array): void {
  const groupOf = new Uint32Array(unsettled.length).fill(FLAT);
  for (let corner = 0; corner < corners.length; corner++) {
    const vertex = corners[corner];
    const group = smoothing[Math.floor(corner / 3)];
    if (group === FLAT || (groupOf[vertex] !== FLAT && groupOf[vertex] !== group)) unsettled[vertex] = 1;
    groupOf[vertex] = group;
  }
}

function placesOf(positions: Coordinates, openVertices: Uint32Array): Pick<Faces, 'placeOf' | 'placeCount'> {
  const placeOf = new Uint32Array(positions.length / 3);
  const distinct = indexList();
  for (let at = 0; at < openVertices.length; at++)
    if (placeOf[openVertices[at]]++ === 0) distinct.push(openVertices[at]);
  const loose = distinct.values;
  const welded = weld(gather(positions, 3, loose, Float64Array));
  for (let at = 0; at < loose.length; at++) placeOf[loose[at]] = welded.placeOf[at] + 1;
  return { placeOf, placeCount: welded.count };
}

/** A normal for each vertex. Vertices on a crease, or between faces that are wound differently, are copied. */
export function generateNormals(vertices: Vertices, smoothing?: Uint32Array): Float32Array {
  const { positions, corners } = vertices;
  const unsettle = (flags: Uint8Array): void => smoothing && markGroupBorders(corners, smoothing, flags);
  return withGentleNormals(nearOrigin(positions).moved, corners, unsettle, (settled, openCorners) => {
    if (openCorners.length === 0) return settled.slice();
    const openVertices = gather(corners, 1, openCorners, Uint32Array);
    const fans = fanNormals({ positions, corners, smoothing, ...placesOf(positions, openVertices) }, openCorners);
    vertices.split(fans.indices, openVertices);
    const normals = new Float32Array(vertices.count * 3);
    normals.set(settled);
    for (let at = 0; at < openCorners.length; at++) {
      const vertex = openVertices[at];
      corners[openCorners[at]] = vertex;
      for (let axis = 0; axis < 3; axis++) normals[vertex * 3 + axis] = fans.values[fans.indices[at] * 3 + axis];
    }
    return normals;
  });
}
