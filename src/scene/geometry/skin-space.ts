/**
 * Where a skin is. Its joints alone place it, whatever its mesh's transform. It is posed in the space of one of them,
 * so that its vertices stay small enough for 32-bit floats however far that is from the origin.
 */
import { column, determinant, IDENTITY, invert, type Matrix4, multiply, sameMatrix } from '../../math/matrix.js';
import { dot, length, normalize, vector3 } from '../../math/vector.js';
import { placeUnder } from '../graph/placement.js';
import type { Mesh } from '../nodes/mesh.js';
import type { Object3D } from '../nodes/object-3d.js';
import { type Geometry, invalidMesh, versionOf } from './geometry.js';

export interface Skin {
  /** What each joint does to a vertex, in the space that the skin is posed in. */
  readonly joints: readonly Matrix4[];
  /** From that space to the world. */
  readonly space: Matrix4;
  /** The mesh's own world matrix, along its first path. */
  readonly meshWorld: Matrix4;
}

/** Finds world matrices along first parents, working each node's out once. */
function worldFinder(): (node: Object3D) => Matrix4 {
  const known = new Map<Object3D, Matrix4>();
  return (node) => {
    const unplaced: Object3D[] = [];
    let above: Object3D | undefined = node;
    for (; above && !known.has(above); above = above.liveOwners()[0] as Object3D | undefined) unplaced.push(above);
    return unplaced.reduceRight(
      (parent, next) => {
        next.budget?.spend('ancestors');
        const world = placeUnder(parent, next, next);
        known.set(next, world);
        return world;
      },
      (above && known.get(above)) ?? IDENTITY,
    );
  };
}

/** The highest joint that moves some vertex, and the one with the most weight. */
function jointUse(indices: ArrayLike<number>, weights: ArrayLike<number>, count: number): [number, number] {
  const totals = new Float64Array(count);
  let highest = 0;
  for (let at = 0; at < indices.length; at++) {
    if (weights[at] === 0) continue;
    highest = Math.max(highest, indices[at]);
    totals[indices[at]] += weights[at];
  }
  return [highest, totals.reduce((best, total, joint) => (total > totals[best] ? joint : best), 0)];
}

/** A joint that squashes its vertices lends only its position, since its inverse would magnify rounding. */
function spaceAt(joint: Matrix4): Matrix4 {
  const longest = Math.max(...[0, 1, 2].map((axis) => length(column(joint, axis))));
  if (Math.abs(determinant(joint)) > 0.99 * longest * longest * longest) return joint;
  return [determinant(joint) < 0 ? -1 : 1, ...IDENTITY.slice(1, 12), ...joint.slice(12)];
}

/** Undefined for a mesh without joints or weights. */
export function skinOf(mesh: Mesh, { cache }: Geometry): Skin | undefined {
  const { joints, inverseBindMatrices, jointIndices, jointWeights } = mesh;
  if (joints.length === 0 || !jointIndices || !jointWeights) return undefined;
  const binds = inverseBindMatrices?.view();
  if (binds && binds.length < joints.length * 16)
    throw invalidMesh(
      mesh,
      `has ${joints.length} joints, but only ${Math.floor(binds.length / 16)} inverse bind matrices`,
    );
  if (jointIndices.length !== jointWeights.length)
    throw invalidMesh(mesh, 'has jointIndices and jointWeights of different lengths');
  const [highest, heaviest] = cache.remember(
    `use of ${joints.length} joints`,
    versionOf(jointIndices.contents.block, jointWeights.contents.block),
    () => {
      mesh.budget?.spend('influences', jointIndices.length);
      return jointUse(jointIndices.view(), jointWeights.view(), joints.length);
    },
  );
  if (highest >= joints.length)
    throw invalidMesh(mesh, `has the joint index ${highest}, which is out of range for its ${joints.length} joints`);

  mesh.budget?.spend('joints', joints.length);
  const worldOf = worldFinder();
  const meshWorld = worldOf(mesh);
  // The vertices of a lost joint move with the one before it, which is usually its parent.
  let matrix = meshWorld;
  const inWorld = joints.map((joint, index) => {
    const bind = binds ? Array.from(binds.subarray(index * 16, index * 16 + 16)) : IDENTITY;
    if (joint) matrix = multiply(worldOf(joint), bind);
    return matrix;
  });
  const space = spaceAt(inWorld[heaviest]);
  const toSpace = invert(space) ?? IDENTITY;
  return { joints: inWorld.map((joint) => multiply(toSpace, joint)), space, meshWorld };
}

export function sameSkin(a: Skin | undefined, b: Skin | undefined): boolean {
  if (!a || !b) return a === b;
  const [ours, theirs] = [a, b].map(({ joints, space, meshWorld }) => [space, meshWorld, ...joints]);
  return ours.length === theirs.length && ours.every((matrix, index) => sameMatrix(matrix, theirs[index]));
}

/**
 * From a geometry's vertices to the world, where its mesh appears at `world`. On any path but its first, a skin is as
 * far from there as its mesh is.
 */
export function vertexMatrix({ pose }: Geometry, world: Matrix4): Matrix4 {
  if (!pose?.skin) return world;
  const { space, meshWorld } = pose.skin;
  const back = !sameMatrix(world, meshWorld) && invert(meshWorld);
  return back ? multiply(multiply(world, back), space) : space;
}

/** Turns a skin's normals into the space of its mesh, in place. */
export function toMeshSpace({ space, meshWorld }: Skin, normals: Float32Array): void {
  const fromMesh = multiply(invert(space) ?? IDENTITY, meshWorld);
  for (let at = 0; at < normals.length; at += 3) {
    const normal = vector3((axis) => normals[at + axis]);
    normals.set(normalize(vector3((axis) => dot(column(fromMesh, axis), normal))), at);
  }
}
