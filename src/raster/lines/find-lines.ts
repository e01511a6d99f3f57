/** Finds the lines of one mesh in one view: its edges, its silhouettes, and where clip planes cut it. */
import type { Clipping, Plane } from '../../frame/clip-planes.js';
import type { ClipRegion } from '../../frame/clip-region.js';
import { cutFacesOf } from '../../frame/cut-faces.js';
import { nextCorner } from '../../math/weld.js';
import type { Edges } from '../../prepare/edges.js';
import { distanceTo, mixPoints, type ScreenSpace } from './screen-space.js';

/** Takes a line's two points. They are overwritten afterwards. */
export type LineSink = (ends: Float64Array) => void;

/** A face within this many radians of the line of sight is edge on, so that rounding does not decide its side. */
const EDGE_ON = 5e-4;

const [cut, clipped] = [new Float64Array(8), new Float64Array(8)];

/** Liang-Barsky. */
function clipLine(points: Float64Array, a: number, b: number, region: ClipRegion, sink: LineSink): void {
  for (const piece of region) {
    let start = 0;
    let end = 1;
    for (const plane of piece) {
      const fromA = distanceTo(plane, points, a);
      const fromB = distanceTo(plane, points, b);
      if (fromA >= 0 && fromB >= 0) continue;
      if (fromA >= 0) end = Math.min(end, fromA / (fromA - fromB));
      else start = fromB >= 0 ? Math.max(start, fromA / (fromA - fromB)) : 1;
    }
    if (!(start < end)) continue;
    mixPoints(points, a, b, start, clipped, 0);
    mixPoints(points, a, b, end, clipped, 4);
    sink(clipped);
  }
}

/** For each triangle 1 or -1, by the side that the camera sees, or 0 if it sees neither. */
function facingsOf(space: ScreenSpace, points: Float64Array, corners: Uint32Array): Int8Array {
  const facings = new Int8Array(corners.length / 3);
  for (let face = 0; face < facings.length; face++) {
    const a = corners[face * 3] * 4;
    const b = corners[face * 3 + 1] * 4;
    const c = corners[face * 3 + 2] * 4;
    const ux = points[b] - points[a];
    const uy = points[b + 1] - points[a + 1];
    const uz = points[b + 2] - points[a + 2];
    const vx = points[c] - points[a];
    const vy = points[c + 1] - points[a + 1];
    const vz = points[c + 2] - points[a + 2];
    const area = ux * vy - uy * vx;
    const aside = Math.abs(uy * vz - uz * vy) + Math.abs(uz * vx - ux * vz);
    if (Math.abs(area) * space.depthOfPixel(points[a + 2]) > EDGE_ON * aside)
      facings[face] = area * points[a + 3] * points[b + 3] * points[c + 3] > 0 ? 1 : -1;
  }
  return facings;
}

function findCuts(points: Float64Array, corners: Uint32Array, plane: Plane, region: ClipRegion, sink: LineSink): void {
  for (let first = 0; first < corners.length; first += 3) {
    let found = 0;
    for (let corner = first; corner < first + 3; corner++) {
      const a = corners[corner] * 4;
      const b = corners[nextCorner(corner)] * 4;
      const fromA = distanceTo(plane, points, a);
      const fromB = distanceTo(plane, points, b);
      if (fromA > 0 !== fromB > 0) mixPoints(points, a, b, fromA / (fromA - fromB), cut, 4 * found++);
    }
    if (found === 2) clipLine(cut, 0, 4, region, sink);
  }
}

/** `frustum` has the planes that all lines are clipped to. */
export function findLines(
  space: ScreenSpace,
  points: Float64Array,
  { lines, corners, smooth }: Edges,
  clippings: readonly Clipping[],
  frustum: readonly Plane[],
  sink: LineSink,
): void {
  const regionOf = (list: readonly Clipping[]): ClipRegion => space.region(list).map((piece) => [...piece, ...frustum]);
  const region = regionOf(clippings);
  for (let at = 0; at < lines.length; at += 2) clipLine(points, lines[at] * 4, lines[at + 1] * 4, region, sink);

  const facings = facingsOf(space, points, corners);
  for (let at = 0; at < smooth.length; at += 3) {
    const other = smooth[at + 2];
    if (facings[smooth[at + 1]] !== (other & 1 ? -facings[other >>> 1] : facings[other >>> 1]))
      clipLine(points, corners[smooth[at]] * 4, corners[nextCorner(smooth[at])] * 4, region, sink);
  }

  for (const [index, clipping] of clippings.entries()) {
    for (const { plane, sides } of cutFacesOf(clipping)) {
      const face = regionOf(clippings.with(index, { ...clipping, clipPlanes: sides, clipIntersection: false }));
      findCuts(points, corners, space.plane(plane), face, sink);
    }
  }
}
