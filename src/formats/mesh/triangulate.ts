import type { Budget } from '../../budget.js';
import type { Coordinates } from '../../math/weld.js';
import { cutLargePolygon } from './large-polygon.js';
import { turn } from './monotone.js';
import type { Polygons } from './raw-mesh.js';

/** Up to this many corners, earcut is quicker. */
const LARGE_POLYGON = 100;

/** How many triangles a polygon becomes, whatever its shape. */
export function triangleCount(corners: number, holes = 0): number {
  return corners + 2 * holes - 2;
}

/** Lays a polygon flat on the plane of two axes, in such a way that its outline runs counter-clockwise. */
function flatten(
  positions: Coordinates,
  ring: Uint32Array,
  first: number,
  size: number,
  outline: number,
  flat: number[],
): void {
  const origin = ring[first] * 3;
  // Newell's normal, about the first corner to keep far coordinates exact.
  let [nx, ny, nz, px, py, pz] = [0, 0, 0, 0, 0, 0];
  for (let corner = 1; corner < outline; corner++) {
    const at = ring[first + corner] * 3;
    const x = positions[at] - positions[origin];
    const y = positions[at + 1] - positions[origin + 1];
    const z = positions[at + 2] - positions[origin + 2];
    nx += py * z - pz * y;
    ny += pz * x - px * z;
    nz += px * y - py * x;
    px = x;
    py = y;
    pz = z;
  }
  const largest = Math.max(Math.abs(nx), Math.abs(ny), Math.abs(nz));
  const axis = largest === Math.abs(nz) ? 2 : Number(largest === Math.abs(ny));
  const forwards = (axis === 2 ? nz : axis === 1 ? ny : nx) > 0;
  const across = (axis + (forwards ? 1 : 2)) % 3;
  const up = 3 - axis - across;
  flat.length = size * 2;
  for (let corner = 0; corner < size; corner++) {
    const at = ring[first + corner] * 3;
    flat[corner * 2] = positions[at + across] - positions[origin + across];
    flat[corner * 2 + 1] = positions[at + up] - positions[origin + up];
  }
}

/** Whether a fan from the first corner covers the polygon with no triangle turned over. */
function fanFits(flat: readonly number[], size: number): boolean {
  for (let corner = 2; corner < size; corner++) if (turn(flat, 0, corner - 1, corner) < 0) return false;
  return true;
}

/** The corners, in threes, that cover some polygons with the same winding. Undefined if all are triangles already. */
export async function triangulate(
  positions: Coordinates,
  corners: Uint32Array,
  { sizes, holes }: Polygons,
  budget: Budget,
): Promise<Uint32Array | undefined> {
  if (corners.length === sizes.length * 3) return undefined;
  const { default: earcut } = await import('earcut');
  let total = corners.length - 2 * sizes.length;
  for (const starts of holes?.values() ?? []) total += 2 * starts.length;
  const order = new Uint32Array(total * 3);
  const flat: number[] = [];
  for (let polygon = 0, first = 0, at = 0; polygon < sizes.length; first += sizes[polygon++]) {
    const size = sizes[polygon];
    const starts = holes?.get(polygon);
    const end = at + triangleCount(size, starts?.length) * 3;
    if (size > 3) flatten(positions, corners, first, size, starts?.[0] ?? size, flat);
    if (size === 3 || (!starts && fanFits(flat, size))) {
      for (let corner = 2; corner < size; corner++) {
        order[at++] = first;
        order[at++] = first + corner - 1;
        order[at++] = first + corner;
      }
      continue;
    }
    budget.spend('concave corners', size);
    let cut: number[] = [];
    if (flat.every(Number.isFinite))
      cut = size > LARGE_POLYGON ? cutLargePolygon(flat, budget, starts) : earcut(flat, starts);
    for (let next = 0; next < cut.length && at < end; next += 3) {
      const turnedOver = Number(turn(flat, cut[next], cut[next + 1], cut[next + 2]) < 0);
      order[at++] = first + cut[next];
      order[at++] = first + cut[next + 1 + turnedOver];
      order[at++] = first + cut[next + 2 - turnedOver];
    }
    // Corners in a straight line need no triangle. Empty ones keep the count that the readers rely on.
    order.fill(first, at, end);
    at = end;
  }
  return order;
}

/** Calls `emit` with the places in a strip of each triangle's corners. Every other one is listed backwards. */
export function eachStripTriangle(start: number, end: number, emit: (a: number, b: number, c: number) => void): void {
  for (let at = start; at + 2 < end; at++) {
    const odd = (at - start) & 1;
    emit(at + odd, at + 1 - odd, at + 2);
  }
}
