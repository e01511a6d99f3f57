import { nextCorner, weld } from '../../math/weld.js';
import { indexList } from '../number-list.js';
import type { Solid } from './tessellate.js';

/**
 * The outlines of a solid's faces, as pairs of vertices: the sides that only one triangle of a face has. Vertices at
 * one place count as one, so the seam of a cylinder is no edge, and an edge between two faces comes once.
 */
export function faceEdgesOf({ positions, indices, faces }: Solid): Uint32Array {
  const { placeOf, count } = weld(positions);
  const edges = indexList();
  const listed = new Set<number>();
  for (const { first, last } of faces) {
    const unpaired = new Map<number, number>();
    for (let corner = first * 3; corner < (last + 1) * 3; corner++) {
      const [from, to] = [placeOf[indices[corner]], placeOf[indices[nextCorner(corner)]]];
      const side = Math.min(from, to) * count + Math.max(from, to);
      if (from !== to && !unpaired.delete(side)) unpaired.set(side, corner);
    }
    for (const [side, corner] of unpaired) {
      if (listed.has(side)) continue;
      listed.add(side);
      edges.push(indices[corner]);
      edges.push(indices[nextCorner(corner)]);
    }
  }
  return edges.values;
}
