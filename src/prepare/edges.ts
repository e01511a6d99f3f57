import { sinCos } from '../math/elementary.js';
import { faceNormals, groupBy, nextCorner, weld } from '../math/weld.js';
import { Block } from '../runtime/block.js';
import { type Geometry, versionOf } from '../scene/geometry.js';

/** Faces that meet at more than this many degrees have a crease between them. */
const CREASE_ANGLE = 30;

function drawnCorners({ indices, ranges }: Geometry): Uint32Array {
  const corners = new Uint32Array(ranges.reduce((sum, range) => sum + range.length, 0));
  const view = indices?.view(Uint32Array);
  let at = 0;
  for (const { start, length } of ranges) {
    for (let corner = start; corner < start + length; corner++) corners[at++] = view ? view[corner] : corner;
  }
  return corners;
}

/** Each corner stands for the edge from it to the next corner of its triangle. */
function findEdges(positions: Float32Array, corners: Uint32Array, creasesOnly: boolean): Uint32Array {
  const { placeOf, count } = weld(positions);
  const normals = faceNormals(positions, corners);
  const [, smoothCosine] = sinCos(CREASE_ANGLE);
  const startOf = (corner: number): number => placeOf[corners[corner]];
  const endOf = (corner: number): number => startOf(nextCorner(corner));
  const faceDot = (a: number, b: number): number => {
    const [first, second] = [a - (a % 3), b - (b % 3)];
    return (
      normals[first] * normals[second] +
      normals[first + 1] * normals[second + 1] +
      normals[first + 2] * normals[second + 2]
    );
  };
  const { starts, items } = groupBy(
    corners.map((_, corner) => Math.min(startOf(corner), endOf(corner))),
    count,
  );

  const lines = new Uint32Array(corners.length * 2);
  let length = 0;
  // For the edges from the current place to each other one: the first corner seen, plus one, and what was found since.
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
        state[other] = sliver || cosine >= smoothCosine - 1e-4 ? SMOOTH : CREASE;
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

/** Line indices for each edge of a triangle mesh, once: all of them, or only creases and boundaries. */
export function edgesOf(geometry: Geometry, creasesOnly: boolean): Block {
  const ranges = geometry.ranges.map(({ start, length }) => `${start}+${length}`);
  return geometry.cache.get(
    creasesOnly ? 'creases' : 'edges',
    `${versionOf(geometry.positions, geometry.indices)} ${ranges}`,
    () => Block.from(findEdges(geometry.positions.view(Float32Array), drawnCorners(geometry), creasesOnly)),
  );
}
