/** Measures the shells of a model's meshes, and finds their gaps. One mesh may close another, as a solid's colours do. */
import type { Budget } from '../../budget.js';
import { determinant, type Matrix4, multiply } from '../../math/matrix.js';
import { add, cross, length, subtract, type Vector3 } from '../../math/vector.js';
import { extentsOf, weld } from '../../math/weld.js';
import { FlattenedScene } from '../../prepare/flattened-scene.js';
import type { Geometry } from '../../scene/geometry/geometry.js';
import { posedGeometryOf } from '../../scene/geometry/posed-geometry.js';
import { vertexMatrix } from '../../scene/geometry/skin-space.js';
import { type Shells, shellsOf } from '../../scene/geometry/topology/shells.js';
import { placeUnder } from '../../scene/graph/placement.js';
import type { Mesh } from '../../scene/nodes/mesh.js';
import type { Object3D } from '../../scene/nodes/object-3d.js';

/** A gap that is narrower than this share of all rims' extent is a crack between faces, as at a T-junction. */
const CRACK = 1e-5;

export interface Shell {
  area: number;
  /** Negative if it is wound inside out, as a cavity is. */
  volume: number;
  /** The area of the holes that it borders. */
  gap: number;
  /** The least x, y and z, and then the greatest. */
  readonly box: number[];
}

/** One appearance of a triangle mesh. */
export interface Part {
  readonly mesh: Mesh;
  readonly geometry: Geometry;
  readonly matrix: Matrix4;
  readonly topology: Shells;
  readonly shells: Shell[];
}

export function placedVertices({ geometry, matrix: m }: Pick<Part, 'geometry' | 'matrix'>): Float64Array {
  const from = geometry.positions.view(Float32Array);
  const to = new Float64Array(from.length);
  for (let at = 0; at < from.length; at += 3)
    for (let axis = 0; axis < 3; axis++)
      to[at + axis] = m[axis] * from[at] + m[4 + axis] * from[at + 1] + m[8 + axis] * from[at + 2] + m[12 + axis];
  return to;
}

/** Volumes are sums of tetrahedra from `origin`, by the divergence theorem. */
function measure({ topology, shells, matrix }: Part, points: Float64Array, origin: ArrayLike<number>): void {
  const { corners, shellOf } = topology;
  const sixth = Math.sign(determinant(matrix)) / 6;
  for (let face = 0; face < shellOf.length; face++) {
    const a = corners[face * 3] * 3;
    const b = corners[face * 3 + 1] * 3;
    const c = corners[face * 3 + 2] * 3;
    const shell = shells[shellOf[face]];
    let square = 0;
    let volume = 0;
    for (let axis = 0, u = 1, v = 2; axis < 3; u = v, v = axis++) {
      const normal =
        (points[b + u] - points[a + u]) * (points[c + v] - points[a + v]) -
        (points[b + v] - points[a + v]) * (points[c + u] - points[a + u]);
      square += normal * normal;
      volume += normal * (points[a + axis] - origin[axis]);
    }
    if (!(square > 0 && square < Infinity)) continue;
    shell.area += Math.sqrt(square) / 2;
    shell.volume += volume * sixth;
    for (let axis = 0; axis < 3; axis++) {
      shell.box[axis] = Math.min(shell.box[axis], points[a + axis], points[b + axis], points[c + axis]);
      shell.box[axis + 3] = Math.max(shell.box[axis + 3], points[a + axis], points[b + axis], points[c + axis]);
    }
  }
}

/** `ends` has the two points of each rim edge, and `owners` its shell. Edges that meet another cancel; the rest bound holes. */
function findGaps(ends: Float64Array, owners: Shell[]): void {
  const { placeOf, count } = weld(ends);
  const unmatched = new Map<number, number>();
  for (let edge = 0; edge < owners.length; edge++) {
    const [a, b] = [placeOf[edge * 2], placeOf[edge * 2 + 1]];
    const key = Math.min(a, b) * count + Math.max(a, b);
    if (!unmatched.delete(key)) unmatched.set(key, edge);
  }
  // Union-find, with path halving.
  const parents = Uint32Array.from({ length: count }, (_, place) => place);
  const rootOf = (start: number): number => {
    let place = start;
    for (; parents[place] !== place; place = parents[place]) parents[place] = parents[parents[place]];
    return place;
  };
  for (const edge of unmatched.values()) parents[rootOf(placeOf[edge * 2])] = rootOf(placeOf[edge * 2 + 1]);

  const holes = new Map<number, { origin: Vector3; area: Vector3; perimeter: number; shells: Set<Shell> }>();
  for (const edge of unmatched.values()) {
    const [a, b] = [edge * 6, edge * 6 + 3].map((at): Vector3 => [ends[at], ends[at + 1], ends[at + 2]]);
    const root = rootOf(placeOf[edge * 2]);
    const hole = holes.get(root) ?? { origin: a, area: [0, 0, 0], perimeter: 0, shells: new Set() };
    hole.area = add(hole.area, cross(subtract(a, hole.origin), subtract(b, hole.origin)));
    hole.perimeter += length(subtract(a, b));
    hole.shells.add(owners[edge]);
    holes.set(root, hole);
  }
  const crack = CRACK * Math.max(...extentsOf(ends));
  for (const { area, perimeter, shells } of holes.values())
    if (length(area) > crack * perimeter) for (const shell of shells) shell.gap += length(area) / 2;
}

/** The triangle meshes at and below `root`, without helpers. `fromWorld` leads to the space that they are measured in. */
export function partsOf(root: Object3D, fromWorld: Matrix4): Part[] {
  const flattened = new FlattenedScene(root);
  const [parts, ends, owners]: [Part[], number[], Shell[]] = [[], [], []];
  const ancestors: { end: number; world: Matrix4 }[] = [];
  let origin: Float64Array | undefined;
  for (const [entry, node] of flattened.nodes.entries()) {
    while (entry > 0 && ancestors[ancestors.length - 1].end <= entry) ancestors.pop();
    const world = entry > 0 ? placeUnder(ancestors[ancestors.length - 1].world, node, root) : root.worldMatrix();
    ancestors.push({ end: flattened.ends[entry], world });
    const mesh = flattened.meshAt(entry);
    const geometry = mesh?.inPasses ? posedGeometryOf(mesh) : undefined;
    if (!mesh || geometry?.mode !== 'triangles' || geometry.ranges.length === 0) continue;

    const topology = shellsOf(geometry.pose?.rest ?? geometry);
    const { corners, rim, count } = topology;
    geometry.budget?.spend('corners of solids', corners.length + geometry.vertexCount);
    geometry.budget?.spend('shells and rims', count + rim.length / 3);
    const box = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
    const shells = Array.from({ length: count }, () => ({ area: 0, volume: 0, gap: 0, box: [...box] }));
    const part = { mesh, geometry, matrix: multiply(fromWorld, vertexMatrix(geometry, world)), topology, shells };
    const points = placedVertices(part);
    origin ??= points.slice(corners[0] * 3, corners[0] * 3 + 3).map((value) => (Number.isFinite(value) ? value : 0));
    measure(part, points, origin);
    const order = determinant(part.matrix) < 0 ? [1, 0] : [0, 1];
    for (let at = 0; at < rim.length; at += 3) {
      for (const end of order) for (let axis = 0; axis < 3; axis++) ends.push(points[rim[at + end] * 3 + axis]);
      owners.push(shells[rim[at + 2]]);
    }
    parts.push(part);
  }
  findGaps(Float64Array.from(ends), owners);
  return parts;
}

/** A shell that is wound against the outermost one around it is a cavity. One that stands alone is solid either way. */
export function volumeOf(parts: readonly Part[], budget: Budget | undefined): number {
  const [whole, pieces]: Shell[][] = [[], []];
  for (const { shells, topology } of parts) {
    const rimmed = new Set(topology.rim.filter((_, at) => at % 3 === 2));
    for (const [index, shell] of shells.entries()) (rimmed.has(index) ? pieces : whole).push(shell);
  }
  // Pieces have a volume only together.
  if (pieces.length > 0) {
    const box = pieces[0].box.map((first, at) =>
      pieces.reduce((far, { box }) => (at < 3 ? Math.min : Math.max)(far, box[at]), first),
    );
    whole.push({ ...pieces[0], box, volume: pieces.reduce((sum, { volume }) => sum + volume, 0) });
  }
  whole.sort((a, b) => Math.abs(b.volume) - Math.abs(a.volume));
  const isMixed = whole.some(({ volume }) => volume * whole[0].volume < 0);
  return whole.reduce((sum, shell) => {
    const surrounds = ({ box }: Shell): boolean =>
      box.every((side, at) => (at < 3 ? side <= shell.box[at] : side >= shell.box[at]));
    const outer = isMixed ? whole.findIndex(surrounds) : 0;
    budget?.spend('searched elements', outer);
    return sum + shell.volume * Math.sign(whole[outer].volume);
  }, 0);
}
