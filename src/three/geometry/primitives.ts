/** Turns what WebGL would draw (strips, loops, wireframes and ranges) into lists of triangles, lines or points. */
import type { BufferGeometry } from 'three';
import type { DataArray, PrimitiveMode } from '../../index.js';
import type { NodeCache } from '../node-cache.js';
import { arrayOf, versionOf, vertexCountOf } from './attributes.js';

export type Topology = PrimitiveMode | 'strip' | 'loop' | 'wireframe';

/** In indices, or in vertices if there are none. */
export interface Range {
  readonly start: number;
  readonly count: number;
}

export const CORNERS: Readonly<Record<PrimitiveMode, number>> = { triangles: 3, lines: 2, points: 1 };

export function modeOf(topology: Topology): PrimitiveMode {
  return topology === 'triangles' || topology === 'points' ? topology : 'lines';
}

/** The part of `group` that is within the geometry and its draw range. */
export function drawnRange(geometry: BufferGeometry, group: Range | null): Range {
  const { drawRange, index } = geometry;
  const start = Math.floor(Math.max(0, drawRange.start, group?.start ?? 0));
  const groupEnd = group ? group.start + group.count : Infinity;
  const end = Math.min(drawRange.start + drawRange.count, groupEnd, index?.count ?? vertexCountOf(geometry));
  return { start, count: Math.max(0, Math.floor(end - start)) };
}

export function primitiveCount(topology: Topology, { count }: Range): number {
  if (topology === 'strip') return Math.max(0, count - 1);
  if (topology === 'loop') return count < 2 ? 0 : count;
  return topology === 'wireframe' ? count - (count % 3) : Math.floor(count / CORNERS[topology]);
}

/** The vertex of each corner of a range's primitives. */
export function cornersOf({ index }: BufferGeometry, topology: Topology, range: Range): Uint32Array {
  const corners = new Uint32Array(primitiveCount(topology, range) * CORNERS[modeOf(topology)]);
  for (let corner = 0; corner < corners.length; corner++) {
    let place = corner;
    if (topology === 'strip' || topology === 'loop') place = ((corner + 1) >> 1) % range.count;
    else if (topology === 'wireframe') place = Math.floor(corner / 6) * 3 + ((((corner % 6) + 1) >> 1) % 3);
    corners[corner] = index ? index.getX(range.start + place) : range.start + place;
  }
  return corners;
}

/** The indices to draw a range with, and where in them it lies. Ranges share the geometry's own where they can. */
export function indicesOf(
  resources: NodeCache,
  geometry: BufferGeometry,
  topology: Topology,
  range: Range,
): { indices: DataArray | null; start: number; length: number } {
  const { index } = geometry;
  const corners = CORNERS[modeOf(topology)];
  const length = primitiveCount(topology, range) * corners;
  const total = index?.count ?? vertexCountOf(geometry);
  if (topology === modeOf(topology) && range.start % corners === 0 && total % corners === 0) {
    const read = (): Uint32Array => cornersOf(geometry, 'points', { start: 0, count: total });
    return {
      indices: index && arrayOf(resources, geometry, 'index', versionOf(index), read),
      start: range.start,
      length,
    };
  }
  const key = `${topology} from ${range.start}`;
  const read = (): Uint32Array => cornersOf(geometry, topology, range);
  return { indices: arrayOf(resources, geometry, key, [versionOf(index), range.count], read), start: 0, length };
}
