/** Places closer than this share of a mesh's size count as one. It closes seams that an exporter's rounding opened. */
const GRID_STEPS = 1 << 21;

/** Numbers the distinct places among some vertices, from 0 in order of first use. */
export function weld(positions: Float32Array): { placeOf: Uint32Array; count: number } {
  let [low, high] = [Infinity, -Infinity];
  for (let index = 0; index < positions.length; index++) {
    const value = positions[index];
    if (value < low && value > -Infinity) low = value;
    if (value > high && value < Infinity) high = value;
  }
  const density = high > low ? GRID_STEPS / (high - low) : 0;
  const cell = (index: number): number => Math.round(positions[index] * density) | 0;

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

function mix(value: number): number {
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

/** Unit normals of triangles, three numbers each; zero for a triangle with no area. */
export function faceNormals(positions: Float32Array, corners: Uint32Array): Float32Array {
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
    normals[at] = x / size;
    normals[at + 1] = y / size;
    normals[at + 2] = z / size;
  }
  return normals;
}
