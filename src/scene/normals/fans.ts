/** Sorts the faces around a place into fans that meet smoothly, and gives each fan a normal. */
import { sinCos } from '../../math/elementary.js';
import { groupBy, nextCorner, weld } from '../../math/weld.js';

/** The smoothing group of faces that are smooth with no other. */
export const FLAT = 0;
/** The smoothing group of faces that the crease angle decides on. Those of any other group are always smooth. */
export const BY_ANGLE = 0xffffffff;
/** Enough for a sheet that is stored once for each side, and keeps an edge with thousands of faces linear. */
const MOST_COMPARED = 4;
/** Whatever the angle or the group, a face and its own back are not one surface. */
const LEAST_COSINE = -0.99;

/**
 * Area keeps a large flat face flat beside a small fillet, and angle undoes the way a quad was cut in two.
 * This stand-in for the angle needs no arc tangent, and still adds up exactly over a right angle.
 */
function cornerWeight(area: number, edgeDot: number): number {
  return area * (1 - edgeDot / (Math.abs(edgeDot) + area));
}

interface Faces {
  readonly positions: Float32Array;
  readonly corners: Uint32Array;
  readonly smoothing: Uint32Array | undefined;
  /** Faces that meet at more degrees than this keep their edge. */
  readonly angle: number;
}

/** Unit normals, and the number of the one that each chosen corner has. */
export interface Fans {
  readonly values: Float32Array;
  readonly indices: Uint32Array;
}

interface Places {
  /** For the vertices whose corners are chosen, a number from 1 that is equal where they coincide; else 0. */
  readonly placeOf: Uint32Array;
  readonly placeCount: number;
}

/** Works on one place at a time. Its corners are the "members", numbered from 0. */
class FanFinder {
  normalCount = 0;
  private readonly smoothCosine: number;
  /** For each member: its face's unit normal, and its weight. */
  private readonly faces: Float64Array;
  private readonly groups: Uint32Array;
  /** A union-find forest. Each entry is twice the parent, plus one if the two are wound differently. */
  private readonly links: Uint32Array;
  /** For each place, then each other vertex: the last edge seen that leads there, plus one. Member `m` has edges `2m` and `2m + 1`. */
  private readonly lastEdgeTo: Uint32Array;
  private readonly earlierEdge: Uint32Array;
  private readonly ends: Uint32Array;
  private readonly sums: Float64Array;
  /** For each link to a root: the number of its normal, plus one. */
  private readonly numbers: Uint32Array;

  constructor(
    private readonly mesh: Faces & Places,
    mostMembers: number,
    private readonly normals: Float32Array,
  ) {
    this.smoothCosine = Math.max(sinCos(mesh.angle)[1], LEAST_COSINE);
    this.faces = new Float64Array(mostMembers * 4);
    this.groups = new Uint32Array(mostMembers);
    this.links = new Uint32Array(mostMembers);
    this.lastEdgeTo = new Uint32Array(mesh.placeCount + 1 + mesh.placeOf.length);
    this.earlierEdge = new Uint32Array(mostMembers * 2);
    this.ends = new Uint32Array(mostMembers * 2);
    this.sums = new Float64Array(mostMembers * 3);
    this.numbers = new Uint32Array(mostMembers * 2);
  }

  add(member: number, corner: number): void {
    const { positions, corners, smoothing, placeOf, placeCount } = this.mesh;
    const a = corners[corner];
    const b = corners[nextCorner(corner)];
    const c = corners[nextCorner(nextCorner(corner))];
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
    const hasArea = area > 0 && area < Infinity;
    const { faces } = this;
    faces[member * 4] = hasArea ? x / area : 0;
    faces[member * 4 + 1] = hasArea ? y / area : 0;
    faces[member * 4 + 2] = hasArea ? z / area : 0;
    faces[member * 4 + 3] = hasArea ? cornerWeight(area, ux * vx + uy * vy + uz * vz) : 0;
    this.groups[member] = smoothing ? smoothing[Math.floor(corner / 3)] : BY_ANGLE;
    this.links[member] = member * 2;
    this.numbers[member * 2] = this.numbers[member * 2 + 1] = 0;
    this.sums[member * 3] = this.sums[member * 3 + 1] = this.sums[member * 3 + 2] = 0;
    this.ends[member * 2] = placeOf[b] || placeCount + 1 + b;
    this.ends[member * 2 + 1] = placeOf[c] || placeCount + 1 + c;
    if (!hasArea || this.groups[member] === FLAT) return;
    this.joinAlong(member * 2);
    this.joinAlong(member * 2 + 1);
  }

  /** Call once all members are added, and before `normalOf`. */
  finish(members: number): void {
    const { faces, sums } = this;
    for (let member = 0; member < members; member++) {
      const link = this.root(member);
      const weight = link & 1 ? -faces[member * 4 + 3] : faces[member * 4 + 3];
      for (let axis = 0; axis < 3; axis++) sums[(link >> 1) * 3 + axis] += faces[member * 4 + axis] * weight;
      this.lastEdgeTo[this.ends[member * 2]] = this.lastEdgeTo[this.ends[member * 2 + 1]] = 0;
    }
  }

  /** The number of a member's normal, which is on the front of its face. */
  normalOf(member: number): number {
    const { normals, numbers, sums } = this;
    const link = this.root(member);
    if (numbers[link] === 0) {
      const at = (link >> 1) * 3;
      const size = Math.sqrt(sums[at] * sums[at] + sums[at + 1] * sums[at + 1] + sums[at + 2] * sums[at + 2]);
      for (let axis = 0; axis < 3; axis++) {
        const part = size > 0 ? sums[at + axis] / size : this.faces[(link >> 1) * 4 + axis];
        normals[this.normalCount * 3 + axis] = link & 1 ? -part : part;
      }
      numbers[link] = ++this.normalCount;
    }
    return numbers[link] - 1;
  }

  private joinAlong(edge: number): void {
    const { faces, groups, earlierEdge, lastEdgeTo } = this;
    const member = edge >> 1;
    earlierEdge[edge] = lastEdgeTo[this.ends[edge]];
    lastEdgeTo[this.ends[edge]] = edge + 1;
    let other = earlierEdge[edge] - 1;
    for (let compared = 0; other >= 0 && compared < MOST_COMPARED; compared++, other = earlierEdge[other] - 1) {
      // Neighbours that are wound alike run along their edge in opposite directions.
      const opposed = ~(edge ^ other) & 1;
      const a = member * 4;
      const b = (other >> 1) * 4;
      const cosine =
        (faces[a] * faces[b] + faces[a + 1] * faces[b + 1] + faces[a + 2] * faces[b + 2]) * (1 - 2 * opposed);
      const least = groups[member] === BY_ANGLE ? this.smoothCosine : LEAST_COSINE;
      if (groups[member] !== groups[other >> 1] || cosine < least) continue;
      const mine = this.root(member);
      const theirs = this.root(other >> 1);
      if (mine >> 1 !== theirs >> 1) this.links[mine >> 1] = theirs ^ (mine & 1) ^ opposed;
    }
  }

  /** The link from a member straight to its root. It halves the path on the way. */
  private root(member: number): number {
    const { links } = this;
    let at = member;
    let opposed = 0;
    while (links[at] >> 1 !== at) {
      links[at] = links[links[at] >> 1] ^ (links[at] & 1);
      opposed ^= links[at] & 1;
      at = links[at] >> 1;
    }
    return at * 2 + opposed;
  }
}

function placesOf({ positions, corners }: Faces, chosen: Uint32Array): Places {
  const placeOf = new Uint32Array(positions.length / 3);
  const [vertices, loose] = [new Uint32Array(chosen.length), new Float32Array(chosen.length * 3)];
  let count = 0;
  for (let at = 0; at < chosen.length; at++) {
    const vertex = corners[chosen[at]];
    if (placeOf[vertex]++ > 0) continue;
    for (let axis = 0; axis < 3; axis++) loose[count * 3 + axis] = positions[vertex * 3 + axis];
    vertices[count++] = vertex;
  }
  const welded = weld(loose.subarray(0, count * 3));
  for (let at = 0; at < count; at++) placeOf[vertices[at]] = welded.placeOf[at] + 1;
  return { placeOf, placeCount: welded.count };
}

/** Normals for some corners, which must include all those of the same vertices. */
export function fanNormals(faces: Faces, chosen: Uint32Array): Fans {
  const mesh = { ...faces, ...placesOf(faces, chosen) };
  const places = chosen.map((corner) => mesh.placeOf[mesh.corners[corner]]);
  const placeCount = mesh.placeCount + 1;
  const { starts, items } = groupBy(places, placeCount);
  let mostMembers = 0;
  for (let place = 0; place < placeCount; place++)
    mostMembers = Math.max(mostMembers, starts[place + 1] - starts[place]);
  const values = new Float32Array(chosen.length * 3);
  const finder = new FanFinder(mesh, mostMembers, values);
  const indices = new Uint32Array(chosen.length);
  for (let place = 0; place < placeCount; place++) {
    const first = starts[place];
    const members = starts[place + 1] - first;
    for (let member = 0; member < members; member++) finder.add(member, chosen[items[first + member]]);
    finder.finish(members);
    for (let member = 0; member < members; member++) indices[items[first + member]] = finder.normalOf(member);
  }
  return { values: values.subarray(0, finder.normalCount * 3), indices };
}
