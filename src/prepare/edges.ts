/** Finds the edges that the wireframe, edges and hidden-line styles draw: all of a mesh's, or its creases and boundaries. */
import { sinCos } from '../math/elementary.js';
import { faceNormals, groupBy, nextCorner, weld } from '../math/weld.js';
import { Block } from '../runtime/block.js';
import { type Geometry, versionOf } from '../scene/geometry/geometry.js';

/** Faces that meet at more than this many degrees have a crease between them. */
const CREASE_ANGLE = 30;
/** Where their normals say that they are one curved surface, it takes this many. */
const ROUNDED_CREASE_ANGLE = 75;
/** Two normals less than about five degrees apart are the same. */
const SAME_NORMAL = 0.996;

function cornersInRanges({ indices, ranges }: Geometry): Uint32Array {
  const corners = new Uint32Array(ranges.reduce((sum, range) => sum + range.length, 0));
  const view = indices?.view(Uint32Array);
  let at = 0;
  for (const { start, length } of ranges) {
    for (let corner = start; corner < start + length; corner++) corners[at++] = view ? view[corner] : corner;
  }
  return corners;
}

function dotAt(vectors: Float32Array | Float64Array, a: number, b: number): number {
  return vectors[a] * vectors[b] + vectors[a + 1] * vectors[b + 1] + vectors[a + 2] * vectors[b + 2];
}

function findEdges(geometry: Geometry, creasesOnly: boolean): Uint32Array {
  const [positions, shading] = [geometry.positions.view(Float32Array), geometry.normals?.view(Float32Array)];
  const corners = cornersInRanges(geometry);
  geometry.budget?.spend('edges', corners.length + geometry.vertexCount);
  const { placeOf, count } = weld(positions);
  const normals = faceNormals(positions, corners);
  const [[, flatCosine], [, roundedCosine]] = [sinCos(CREASE_ANGLE), sinCos(ROUNDED_CREASE_ANGLE)];
  const startOf = (corner: number): number => placeOf[corners[corner]];
  const endOf = (corner: number): number => startOf(nextCorner(corner));
  const faceDot = (a: number, b: number): number => dotAt(normals, a - (a % 3), b - (b % 3));
  const shadedAlike = (a: number, b: number): boolean =>
    shading !== undefined && dotAt(shading, corners[a] * 3, corners[b] * 3) > SAME_NORMAL;
  const { starts, items } = groupBy(
    corners.map((_, corner) => Math.min(startOf(corner), endOf(corner))),
    count,
  );

  const lines = new Uint32Array(corners.length * 2);
  let length = 0;
  // Half-edges are grouped by the lower of their two welded vertices. Within a group, these hold for each higher vertex
  // the first half-edge that reaches it, plus one, and what kind of edge that has turned out to be.
  const firstSeen = new Uint32Array(count);
  const state = new Uint8Array(count);
  const [BOUNDARY, SMOOTH, CREASE] = [0, 1, 2];
  for (let place = 0; place < count; place++) {
    for (let item = starts[place]; item < starts[place + 1]; item++) {
      const corner = items[item];
      const other = Math.max(startOf(corner), endOf(corner));
      const collapsed =
        other === place ||
        startOf(nextCorner(nextCorner(corner))) === place ||
        startOf(nextCorner(nextCorner(corner))) === other;
      if (collapsed) continue;
      if (firstSeen[other] === 0) {
        firstSeen[other] = corner + 1;
        state[other] = BOUNDARY;
      } else if (state[other] !== CREASE) {
        const first = firstSeen[other] - 1;
        // Neighbours that are wound alike run along their edge in opposite directions.
        const cosine = faceDot(first, corner) * (startOf(first) === startOf(corner) ? -1 : 1);
        const sliver = faceDot(first, first) === 0 || faceDot(corner, corner) === 0;
        const rounded = shadedAlike(first, nextCorner(corner)) && shadedAlike(nextCorner(first), corner);
        state[other] = sliver || cosine >= (rounded ? roundedCosine : flatCosine) - 1e-4 ? SMOOTH : CREASE;
      }
    }
    for (let item = starts[place]; item < starts[place + 1]; item++) {
      const corner = items[item];
      const other = Math.max(startOf(corner), endOf(corner));
      if (firstSeen[other] !== corner + 1) continue;
      firstSeen[other] = 0;
      if (creasesOnly && state[other] === SMOOTH) continue;
      lines[length++] = corners[corner];
      lines[length++] = corners[nextCorner(corner)];
    }
  }
  return lines.subarray(0, length);
}

/** Line indices for each edge of a triangle mesh, once: all of them, or only its own, or else creases and boundaries. */
export function edgesOf(geometry: Geometry, creasesOnly: boolean): Block {
  if (creasesOnly && geometry.edges) return geometry.edges;
  const ranges = geometry.ranges.map(({ start, length }) => `${start}+${length}`);
  return geometry.cache.get(
    creasesOnly ? 'creases' : 'edges',
    `${versionOf(geometry.positions, geometry.indices, geometry.normals)} ${ranges}`,
    () => Block.from(findEdges(geometry, creasesOnly)),
  );
}
