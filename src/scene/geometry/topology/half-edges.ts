/** Finds which triangles meet at each edge. A half-edge goes by the number of the corner that it starts at. */
import { groupBy, nextCorner, weld } from '../../../math/weld.js';
import type { Geometry } from '../geometry.js';

export interface HalfEdges {
  /** The vertex at each corner of the triangles that are drawn. */
  readonly corners: Uint32Array;
  /** The same number for corners in the same place. */
  readonly places: Uint32Array;
  /** One half-edge of each edge. A triangle with two corners in one place has none. */
  readonly firsts: Uint32Array;
  /** The next half-edge of the same edge, or -1. */
  readonly nexts: Int32Array;
}

function cornersInRanges({ indices, ranges }: Geometry): Uint32Array {
  const corners = new Uint32Array(ranges.reduce((sum, range) => sum + range.length, 0));
  const view = indices?.view(Uint32Array);
  let at = 0;
  for (const { start, length } of ranges) {
    for (let corner = start; corner < start + length; corner++) corners[at++] = view ? view[corner] : corner;
  }
  return corners;
}

export function halfEdgesOf(geometry: Geometry): HalfEdges {
  const corners = cornersInRanges(geometry);
  const total = corners.length;
  geometry.budget?.spend('edges', total + geometry.vertexCount);
  const { placeOf, count } = weld(geometry.positions.view(Float32Array));
  const [places, lower] = [new Uint32Array(total), new Uint32Array(total)];
  for (let corner = 0; corner < total; corner += 3) {
    const a = placeOf[corners[corner]];
    const b = placeOf[corners[corner + 1]];
    const c = placeOf[corners[corner + 2]];
    const isCollapsed = a === b || b === c || c === a;
    places[corner] = a;
    places[corner + 1] = b;
    places[corner + 2] = c;
    lower[corner] = isCollapsed ? count : Math.min(a, b);
    lower[corner + 1] = isCollapsed ? count : Math.min(b, c);
    lower[corner + 2] = isCollapsed ? count : Math.min(c, a);
  }

  // Half-edges are grouped by their lower place. Within a group, `latest` has the last one to each higher place.
  const { starts, items } = groupBy(lower, count + 1);
  const [firsts, nexts, latest] = [
    new Uint32Array(total),
    new Int32Array(total).fill(-1),
    new Int32Array(count).fill(-1),
  ];
  let edges = 0;
  for (let item = 0; item < starts[count]; item++) {
    const corner = items[item];
    const higher = Math.max(places[corner], places[nextCorner(corner)]);
    const before = latest[higher];
    if (before >= 0 && lower[before] === lower[corner]) nexts[before] = corner;
    else firsts[edges++] = corner;
    latest[higher] = corner;
  }
  return { corners, places, firsts: firsts.subarray(0, edges), nexts };
}
