import type { Coordinates } from '../../math/weld.js';
import { gather } from '../mesh/raw-mesh.js';

/** NaN equals nothing and hashes alike. A vertex that is stored twice does no harm, but an endless search would. */
const MOST_PROBES = 64;

/** STL repeats a vertex in every triangle that uses it. Unlike `weld`, this joins only those that are exactly equal. */
export function shareVertices(repeated: Coordinates): { positions: Coordinates; corners: Uint32Array } {
  const corners = new Uint32Array(repeated.length / 3);
  const firstUses = new Uint32Array(corners.length);
  const shift = Math.clz32(corners.length | 1);
  // Open addressing; each entry is a vertex number plus one.
  const table = new Int32Array((-1 >>> shift) + 1);
  const key = new Float64Array(1);
  const keyBits = new Int32Array(key.buffer);
  let count = 0;
  for (let corner = 0; corner < corners.length; corner++) {
    const x = repeated[corner * 3];
    const y = repeated[corner * 3 + 1];
    const z = repeated[corner * 3 + 2];
    // The odd factors keep the points of a regular grid apart. Zero of either sign and NaN all hash as zero.
    key[0] = x * 0.7548776662466927 + y * 0.5698402909980532 + z * 0.4301597090019468 || 0;
    let slot = Math.imul(keyBits[0] ^ keyBits[1], 0x9e3779b1) >>> shift;
    let entry = table[slot];
    for (let probes = 1; entry !== 0; probes++) {
      const at = firstUses[entry - 1] * 3;
      if (repeated[at] === x && repeated[at + 1] === y && repeated[at + 2] === z) break;
      slot = (slot + 1) & (table.length - 1);
      entry = probes < MOST_PROBES ? table[slot] : 0;
    }
    if (entry === 0) {
      firstUses[count] = corner;
      entry = table[slot] = ++count;
    }
    corners[corner] = entry - 1;
  }
  return { positions: gather(repeated, 3, firstUses.subarray(0, count), Float64Array), corners };
}
