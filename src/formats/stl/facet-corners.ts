import type { Coordinates } from '../../math/weld.js';
import { indexList, type NumberList } from '../number-list.js';

const MOST_PROBES = 64;

const key = new Float64Array(1);
const keyBits = new Int32Array(key.buffer);

/** Equal places give equal sums, and the odd factors keep the points of a regular grid apart. */
function hashOf(x: number, y: number, z: number): number {
  key[0] = x * 0.7548776662466927 + y * 0.5698402909980532 + z * 0.4301597090019468;
  // The bits of NaN differ between processors.
  return Number.isNaN(key[0]) ? 0 : Math.imul(keyBits[0] ^ keyBits[1], 0x9e3779b1);
}

/** STL repeats a vertex in every triangle that uses it. This finds them again as they are read. */
export class FacetCorners {
  private readonly corners: NumberList<Uint32Array>;
  private positions: Coordinates;
  private count = 0;
  /** Open addressing; each entry is a vertex number plus one. */
  private table = new Int32Array(0);
  private shift = 0;

  constructor(
    expectedTriangles: number,
    private readonly type: new (length: number) => Coordinates,
  ) {
    this.corners = indexList(expectedTriangles * 3);
    this.positions = new type(0);
    // A closed surface has half as many vertices as triangles.
    this.makeRoom(Math.ceil(expectedTriangles * 0.55) + 8);
  }

  add(x: number, y: number, z: number): void {
    const { table, positions } = this;
    let slot = hashOf(x, y, z) >>> this.shift;
    let entry = table[slot];
    for (let probes = 1; entry !== 0; probes++) {
      if (positions[entry * 3 - 3] === x && positions[entry * 3 - 2] === y && positions[entry * 3 - 1] === z) break;
      slot = (slot + 1) & (table.length - 1);
      // NaN equals nothing and hashes alike. A vertex that is stored twice does no harm, but an endless search would.
      entry = probes < MOST_PROBES ? table[slot] : 0;
    }
    if (entry === 0) {
      entry = ++this.count;
      table[slot] = entry;
      positions[entry * 3 - 3] = x;
      positions[entry * 3 - 2] = y;
      positions[entry * 3 - 1] = z;
      if (entry * 3 === positions.length) this.makeRoom(entry * 2);
    }
    this.corners.push(entry - 1);
  }

  get mesh(): { positions: Coordinates; corners: Uint32Array } {
    return { positions: this.positions.subarray(0, this.count * 3), corners: this.corners.values };
  }

  private makeRoom(vertices: number): void {
    const positions = new this.type(vertices * 3);
    positions.set(this.positions);
    this.positions = positions;
    this.shift = Math.clz32(vertices * 1.5);
    const table = new Int32Array((-1 >>> this.shift) + 1);
    for (let at = 0; at < this.count * 3; at += 3) {
      let slot = hashOf(positions[at], positions[at + 1], positions[at + 2]) >>> this.shift;
      for (let probes = 1; table[slot] !== 0 && probes < MOST_PROBES; probes++) slot = (slot + 1) & (table.length - 1);
      table[slot] = at / 3 + 1;
    }
    this.table = table;
  }
}
