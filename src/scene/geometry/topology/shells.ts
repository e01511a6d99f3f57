/** Splits a mesh into shells, which are its connected surfaces, and winds each one's triangles alike. */
import { nextCorner } from '../../../math/weld.js';
import { type Geometry, trianglesVersion } from '../geometry.js';
import { type HalfEdges, halfEdgesOf } from './half-edges.js';

export interface Shells {
  /** The vertex at each corner. A triangle that was wound against most of its shell is turned over. */
  readonly corners: Uint32Array;
  /** For each triangle, a number below `count`. */
  readonly shellOf: Uint32Array;
  readonly count: number;
  /** For each edge that has a face on one side only: its start, its end and its shell. */
  readonly rim: number[];
}

const [UNPAIRED, COLLAPSED] = [-1, -2];

/** Where more than two faces meet, as those of parts that touch, each is paired with one that is wound alike. */
function twinsOf({ places, firsts, nexts }: HalfEdges): Int32Array {
  const twins = new Int32Array(places.length).fill(COLLAPSED);
  const waiting: number[] = [];
  for (const first of firsts) {
    for (let corner = first; corner >= 0; corner = nexts[corner]) {
      twins[corner] = UNPAIRED;
      const last = waiting.length > 0 ? waiting[waiting.length - 1] : -1;
      if (last < 0 || (places[last] === places[corner] && nexts[corner] >= 0)) waiting.push(corner);
      else {
        twins[corner] = last;
        twins[waiting.pop() as number] = corner;
      }
    }
    while (waiting.length > 0) waiting.pop();
  }
  return twins;
}

function findShells(geometry: Geometry): Shells {
  const halfEdges = halfEdgesOf(geometry);
  const [{ corners, places }, twins] = [halfEdges, twinsOf(halfEdges)];
  const triangles = corners.length / 3;
  // A winding is 1 or -1 against the shell's first triangle, and 0 until the search reaches it.
  const [shellOf, queue, windings] = [new Uint32Array(triangles), new Uint32Array(triangles), new Int8Array(triangles)];
  const rim: number[] = [];
  let count = 0;
  for (let seed = 0; seed < triangles; seed++) {
    if (windings[seed] !== 0 || twins[seed * 3] === COLLAPSED) continue;
    let [end, votes] = [1, 0];
    [queue[0], windings[seed]] = [seed, 1];
    for (let next = 0; next < end; next++) {
      const face = queue[next];
      votes += windings[face];
      for (let corner = face * 3; corner < face * 3 + 3; corner++) {
        const neighbour = (twins[corner] / 3) | 0;
        if (twins[corner] < 0 || windings[neighbour] !== 0) continue;
        windings[neighbour] = places[twins[corner]] === places[corner] ? -windings[face] : windings[face];
        queue[end++] = neighbour;
      }
    }
    for (let next = 0; next < end; next++) {
      const face = queue[next];
      const isTurned = windings[face] === (votes < 0 ? 1 : -1);
      shellOf[face] = count;
      for (let corner = face * 3; corner < face * 3 + 3; corner++) {
        if (twins[corner] !== UNPAIRED) continue;
        const [from, to] = [corners[corner], corners[nextCorner(corner)]];
        rim.push(isTurned ? to : from, isTurned ? from : to, count);
      }
      if (isTurned) corners.subarray(face * 3, face * 3 + 3).reverse();
    }
    count++;
  }
  return { corners, shellOf, count: Math.max(count, 1), rim };
}

export function shellsOf(geometry: Geometry): Shells {
  return geometry.cache.remember('shells', trianglesVersion(geometry), () => findShells(geometry));
}
