/** Cuts solids by a plane, and joins the segments that this leaves into closed loops. */
import type { Plane } from '../../frame/clip-planes.js';
import { determinant } from '../../math/matrix.js';
import type { Vector2, Vector3 } from '../../math/vector.js';
import { extentsOf, nextCorner, weld } from '../../math/weld.js';
import { type Part, placedVertices } from '../measures/solids.js';

/** A shell with holes of more than this share of its area is a surface, and has no inside. */
const OPEN = 0.01;
/** What does not close within its mesh is tried with all others, on coarser and coarser grids: cells to the whole extent. */
const GRIDS = [1 << 20, 100_003, 10_007];

/** Where one triangle meets the plane. It has the solid on its left. */
export interface Segment {
  readonly from: Vector2;
  readonly to: Vector2;
  readonly part: Part;
  readonly triangle: number;
}

export type Loop = Segment[];

/** `axes` span the plane, and turn anticlockwise as seen from the side that is cut away. */
function segmentsOf(part: Part, [a, b, c, d]: Plane, axes: readonly Vector3[]): Segment[] {
  const [points, { corners }] = [placedVertices(part), part.topology];
  const distances = new Float64Array(points.length / 3);
  for (let at = 0; at < distances.length; at++)
    distances[at] = a * points[at * 3] + b * points[at * 3 + 1] + c * points[at * 3 + 2] + d;
  // Always from the same end, so that both faces of an edge get the same point.
  const crossing = (kept: number, removed: number): Vector2 => {
    const t = distances[kept] / (distances[kept] - distances[removed]);
    const along = (axis: Vector3): number =>
      axis.reduce(
        (sum, weight, at) => sum + weight * (points[kept * 3 + at] * (1 - t) + points[removed * 3 + at] * t),
        0,
      );
    return [along(axes[0]), along(axes[1])];
  };
  const isMirrored = determinant(part.matrix) < 0;
  const segments: Segment[] = [];
  for (let first = 0; first < corners.length; first += 3) {
    let enters: Vector2 | undefined;
    let leaves: Vector2 | undefined;
    for (let corner = first; corner < first + 3; corner++) {
      const start = corners[corner];
      const end = corners[nextCorner(corner)];
      if (distances[start] > 0 && distances[end] <= 0) leaves = crossing(start, end);
      if (distances[start] <= 0 && distances[end] > 0) enters = crossing(end, start);
    }
    if (!enters || !leaves || ![...enters, ...leaves].every(Number.isFinite)) continue;
    part.geometry.budget?.spend('cut triangles');
    segments.push({ from: isMirrored ? leaves : enters, to: isMirrored ? enters : leaves, part, triangle: first / 3 });
  }
  return segments;
}

/** Walks from segment to segment, adds each cycle to `loops`, and returns the segments that lead nowhere. */
function closeLoops(segments: Segment[], cells: number, loops: Loop[]): Segment[] {
  const ends = Float64Array.from(segments.flatMap(({ from, to }) => [...from, 0, ...to, 0]));
  const { placeOf, count } = weld(ends, { density: cells / (Math.max(...extentsOf(ends)) || 1), shift: 0.37 });
  const leaving = Array.from({ length: count }, (): number[] => []);
  for (let index = 0; index < segments.length; index++)
    if (placeOf[index * 2] !== placeOf[index * 2 + 1]) leaving[placeOf[index * 2]].push(index);

  const [strays, trail, stepAt]: [Segment[], number[], Int32Array] = [[], [], new Int32Array(count).fill(-1)];
  const shellOf = (index: number): number => segments[index].part.topology.shellOf[segments[index].triangle];
  const backUp = (steps: number): Segment[] =>
    trail.splice(steps).map((index) => {
      stepAt[placeOf[index * 2]] = -1;
      return segments[index];
    });
  for (let seed = 0; seed < count; seed++) {
    while (trail.length > 0 || leaving[seed].length > 0) {
      const last = trail.at(-1);
      const place = last === undefined ? seed : placeOf[last * 2 + 1];
      const ways = leaving[place];
      if (stepAt[place] >= 0) loops.push(backUp(stepAt[place]));
      else if (ways.length === 0) strays.push(...backUp(trail.length - 1));
      else {
        // Where two parts touch, keep to the same one.
        const isOther = last !== undefined && ways.length === 2 && shellOf(ways[1]) !== shellOf(last);
        stepAt[place] = trail.push((isOther ? ways.shift() : ways.pop()) as number) - 1;
      }
    }
  }
  return strays;
}

/** `strays` are the segments of open surfaces, and those that close no loop. */
export function loopsOf(
  parts: readonly Part[],
  plane: Plane,
  axes: readonly Vector3[],
): { loops: Loop[]; strays: Segment[] } {
  const [loops, open]: [Loop[], Segment[]] = [[], []];
  const isSolid = (segment: Segment): boolean => {
    const { gap, area } = segment.part.shells[segment.part.topology.shellOf[segment.triangle]];
    if (gap > OPEN * area) open.push(segment);
    return gap <= OPEN * area;
  };
  let strays = parts.flatMap((part) => closeLoops(segmentsOf(part, plane, axes).filter(isSolid), GRIDS[0], loops));
  for (const cells of GRIDS) strays = closeLoops(strays, cells, loops);
  return { loops, strays: [...strays, ...open] };
}
