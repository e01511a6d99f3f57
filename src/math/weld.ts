/** Places closer than this share of a mesh's size count as one. It closes seams that an exporter's rounding opened. */
const GRID_STEPS = 1 << 21;

export type Coordinates = Float32Array | Float64Array;

/** The size along each axis of the box around some vertices, leaving out numbers that are not finite. */
export function extentsOf(positions: Coordinates): number[] {
  return [0, 1, 2].map((axis) => {
    let [low, high] = [Infinity, -Infinity];
    for (let index = axis; index < positions.length; index += 3) {
      const value = positions[index];
      if (value < low && value > -Infinity) low = value;
      if (value > high && value < Infinity) high = value;
    }
    return Math.max(0, high - low);
  });
}

/** Cells to a unit of length, and the share of a cell by which they are moved along each axis. */
export interface Grid {
  readonly density: number;
  readonly shift: number;
}

/** Numbers the distinct places among some vertices, from 0 in order of first use. A place is a cell of `grid`. */
export function weld(positions: Coordinates, grid?: Grid): { placeOf: Uint32Array; count: number } {
  const density = grid?.density ?? GRID_STEPS / (Math.max(...extentsOf(positions)) || Infinity);
  const offset = grid?.shift ?? 0.5;
  const cell = (index: number): number => Math.floor(positions[index] * density + offset) | 0;

  const placeOf = new Uint32Array(positions.length / 3);
  const shift = Math.clz32(placeOf.length + (placeOf.length >>> 1) + 1);
  // Open addressing; each entry is a vertex number plus one.
  const table = new Uint32Array((-1 >>> shift) + 1);
  let count = 0;
  for (let vertex = 0; vertex < placeOf.length; vertex++) {
    const x = cell(vertex * 3);
    const y = cell(vertex * 3 + 1);
    const z = cell(vertex * 3 + 2);
    let slot = Math.imul(mix(mix(x) + y) + z, 0x9e3779b1) >>> shift;
    for (; table[slot] !== 0; slot = (slot + 1) & (table.length - 1)) {
      const other = (table[slot] - 1) * 3;
      if (cell(other) === x && cell(other + 1) === y && cell(other + 2) === z) break;
    }
    if (table[slot] === 0) {
      table[slot] = vertex + 1;
      placeOf[vertex] = count++;
    } else {
      placeOf[vertex] = placeOf[table[slot] - 1];
    }
  }
  return { placeOf, count };
}

/** One round of a hash. */
export function mix(value: number): number {
  const product = Math.imul(value, 0x85ebca6b);
  return product ^ (product >>> 15);
}

/** Sorts items by a small key in linear time. The items with key `k` are `items[starts[k]]` up to `items[starts[k + 1]]`. */
export function groupBy(keys: Uint32Array, keyCount: number): { starts: Uint32Array; items: Uint32Array } {
  const starts = new Uint32Array(keyCount + 2);
  for (let item = 0; item < keys.length; item++) starts[keys[item] + 2]++;
  for (let key = 2; key < starts.length; key++) starts[key] += starts[key - 1];
  const items = new Uint32Array(keys.length);
  for (let item = 0; item < keys.length; item++) items[starts[keys[item] + 1]++] = item;
  return { starts, items };
}

/** The next corner of the same triangle. */
export function nextCorner(corner: number): number {
  return corner % 3 === 2 ? corner - 2 : corner + 1;
}

/** Unit normals of triangles, three numbers each; zero for a triangle with no area. `areas` gets twice each one's. */
export function faceNormals(positions: Coordinates, corners: Uint32Array, areas?: Float32Array): Float32Array {
  const normals = new Float32Array(corners.length);
  for (let at = 0; at < corners.length; at += 3) {
    const a = corners[at] * 3;
    const b = corners[at + 1] * 3;
    const c = corners[at + 2] * 3;
    const ux = positions[b] - positions[a];
    const uy = positions[b + 1] - positions[a + 1];
    const uz = positions[b + 2] - positions[a + 2];
    const vx = positions[c] - positions[a];
    const vy = positions[c + 1] - positions[a + 1];
    const vz = positions[c + 2] - positions[a + 2];
    const x = uy * vz - uz * vy;
    const y = uz * vx - ux * vz;
    const z = ux * vy - uy * vx;
    const size = Math.sqrt(x * x + y * y + z * z);
    if (!(size > 0 && size < Infinity)) continue;
    if (areas) areas[at / 3] = size;
    normals[at] = x / size;
    normals[at + 1] = y / size;
    normals[at + 2] = z / size;
  }
  return normals;
}
