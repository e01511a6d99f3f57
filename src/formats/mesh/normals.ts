/**
 * Normals with creases. One pass over the triangles settles every vertex that is closed in by a gentle surface,
 * which is nearly all of a large mesh. Only the others are welded and have their faces sorted into fans.
 */
import { sinCos } from '../../math/elementary.js';
import { type Coordinates, weld } from '../../math/weld.js';
import { indexList } from '../number-list.js';
import { CREASE_ANGLE, cornerWeight, FLAT, fanNormals } from './fans.js';
import { gather, MISSING } from './raw-mesh.js';
import { sequence, type Vertices } from './vertices.js';

/** For each vertex: the weighted sum of its faces' normals, a check of its edges, the plain sum, and the count. */
const TALLY = 8;
const EDGES = 3;
const PLAIN = 4;
const COUNT = 7;

function tallyFaces(positions: Coordinates, corners: Uint32Array): Float32Array {
  const sums = new Float32Array((positions.length / 3) * TALLY);
  const bits = new Int32Array(sums.buffer);
  const add = (vertex: number, neighbours: number, weight: number, x: number, y: number, z: number): void => {
    const at = vertex * TALLY;
    sums[at] += x * weight;
    sums[at + 1] += y * weight;
    sums[at + 2] += z * weight;
    // In a closed fan each neighbour comes up twice, which leaves zero.
    bits[at + EDGES] ^= neighbours;
    sums[at + PLAIN] += x;
    sums[at + PLAIN + 1] += y;
    sums[at + PLAIN + 2] += z;
    bits[at + COUNT]++;
  };
  for (let first = 0; first < corners.length; first += 3) {
    const a = corners[first] | 0;
    const b = corners[first + 1] | 0;
    const c = corners[first + 2] | 0;
    const ux = positions[b * 3] - positions[a * 3];
    const uy = positions[b * 3 + 1] - positions[a * 3 + 1];
    const uz = positions[b * 3 + 2] - positions[a * 3 + 2];
    const vx = positions[c * 3] - positions[a * 3];
    const vy = positions[c * 3 + 1] - positions[a * 3 + 1];
    const vz = positions[c * 3 + 2] - positions[a * 3 + 2];
    const x = uy * vz - uz * vy;
    const y = uz * vx - ux * vz;
    const z = ux * vy - uy * vx;
    const area = Math.sqrt(x * x + y * y + z * z);
    if (!(area > 0 && area < Infinity)) continue;
    const dot = ux * vx + uy * vy + uz * vz;
    const unit = 1 / area;
    add(a, b ^ c, cornerWeight(area, dot), x * unit, y * unit, z * unit);
    add(b, a ^ c, cornerWeight(area, ux * ux + uy * uy + uz * uz - dot), x * unit, y * unit, z * unit);
    add(c, a ^ b, cornerWeight(area, vx * vx + vy * vy + vz * vz - dot), x * unit, y * unit, z * unit);
  }
  return sums;
}

/** Writes the normals that are settled over the start of `sums`, and marks the other vertices in `unsettled`. */
function settle(sums: Float32Array, unsettled: Uint8Array): void {
  const bits = new Int32Array(sums.buffer);
  // Two unit normals a crease apart make the length of the sum fall short of the count by at least this.
  const shortfall = 2 * (1 - sinCos(CREASE_ANGLE / 2)[1]);
  for (let vertex = 0, at = 0; vertex < unsettled.length; vertex++, at += TALLY) {
    const x = sums[at];
    const y = sums[at + 1];
    const z = sums[at + 2];
    const px = sums[at + PLAIN];
    const py = sums[at + PLAIN + 1];
    const pz = sums[at + PLAIN + 2];
    const least = bits[at + COUNT] - shortfall;
    const unit = 1 / Math.sqrt(x * x + y * y + z * z);
    const isSmooth =
      bits[at + EDGES] === 0 && px * px + py * py + pz * pz > least * least && unit > 0 && unit < Infinity;
    if (!isSmooth) unsettled[vertex] = 1;
    sums[vertex * 3] = isSmooth ? x * unit : 0;
    sums[vertex * 3 + 1] = isSmooth ? y * unit : 1;
    sums[vertex * 3 + 2] = isSmooth ? z * unit : 0;
  }
}

function markGroupBorders(corners: Uint32Array, smoothing: Uint32Array, unsettled: Uint8Array): void {
  const groupOf = new Uint32Array(unsettled.length).fill(FLAT);
  for (let corner = 0; corner < corners.length; corner++) {
    const vertex = corners[corner];
    const group = smoothing[Math.floor(corner / 3)];
    if (group === FLAT || (groupOf[vertex] !== FLAT && groupOf[vertex] !== group)) unsettled[vertex] = 1;
    groupOf[vertex] = group;
  }
}

/** A number for each vertex that is the same for those unsettled ones that coincide. */
function placesOf(positions: Coordinates, unsettled: Uint8Array): Uint32Array {
  const places = sequence(unsettled.length);
  const loose = places.filter((vertex) => unsettled[vertex] === 1);
  const { placeOf, count } = weld(gather(positions, 3, loose, Float64Array));
  const leaders = new Uint32Array(count);
  for (let at = 0; at < loose.length; at++) leaders[placeOf[at]] = loose[at];
  for (let at = 0; at < loose.length; at++) places[loose[at]] = leaders[placeOf[at]];
  return places;
}

/** A normal for each vertex. Vertices on a crease, or between faces that are wound differently, are copied. */
export function generateNormals(vertices: Vertices, smoothing?: Uint32Array): Float32Array {
  const { positions, corners, count } = vertices;
  const sums = tallyFaces(positions, corners);
  const unsettled = new Uint8Array(count);
  settle(sums, unsettled);
  if (smoothing) markGroupBorders(corners, smoothing, unsettled);
  if (!unsettled.includes(1)) return sums.subarray(0, count * 3);

  const open = indexList();
  for (let corner = 0; corner < corners.length; corner++) if (unsettled[corners[corner]] === 1) open.push(corner);
  const openCorners = open.values;
  const fans = fanNormals({ positions, corners, smoothing, placeOf: placesOf(positions, unsettled) }, openCorners);
  const openVertices = gather(corners, 1, openCorners, Uint32Array);
  const fanOf = vertices.split(fans.indices, openVertices);
  for (let at = 0; at < openCorners.length; at++) corners[openCorners[at]] = openVertices[at];

  const normals = new Float32Array(fanOf.length * 3);
  normals.set(sums.subarray(0, count * 3));
  for (let vertex = 0; vertex < fanOf.length; vertex++) {
    if (fanOf[vertex] === MISSING) continue;
    for (let axis = 0; axis < 3; axis++) normals[vertex * 3 + axis] = fans.values[fanOf[vertex] * 3 + axis];
  }
  return normals;
}
