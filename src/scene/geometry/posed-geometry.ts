/** A mesh's vertices in its current pose. Each mesh has its own, while instances go on sharing the arrays at rest. */
import { array } from '../../kernel/index.js';
import { IDENTITY, invert, type Matrix4, multiply, sameMatrix } from '../../math/matrix.js';
import { Block } from '../../runtime/block.js';
import { Cache, type Releasable } from '../../runtime/cache.js';
import { heapView } from '../../runtime/heap.js';
import { kernelAt } from '../../runtime/kernel-table.js';
import { placeUnder } from '../graph/placement.js';
import type { DataArray } from '../nodes/data-array.js';
import type { Mesh } from '../nodes/mesh.js';
import type { Object3D } from '../nodes/object-3d.js';
import { deformKernel, JointRecord, PoseRecord, type StreamKind, TargetRecord } from './deform-kernel.js';
import { type Geometry, geometryOf, invalidMesh, versionOf } from './geometry.js';

/** Finds world matrices along first parents, working each node's out once. */
function worldFinder(): (node: Object3D) => Matrix4 {
  const known = new Map<Object3D, Matrix4>();
  return (node) => {
    const unplaced: Object3D[] = [];
    let above: Object3D | undefined = node;
    for (; above && !known.has(above); above = above.liveOwners()[0] as Object3D | undefined) unplaced.push(above);
    return unplaced.reduceRight(
      (parent, next) => {
        const world = placeUnder(parent, next);
        known.set(next, world);
        return world;
      },
      (above && known.get(above)) ?? IDENTITY,
    );
  };
}

/** What each joint does to a vertex, in the mesh's own space, so that its world matrix cancels out as glTF asks. */
function jointMatrices(mesh: Mesh): Matrix4[] {
  const { joints, inverseBindMatrices, jointIndices, jointWeights } = mesh;
  if (joints.length === 0 || !jointIndices || !jointWeights) return [];
  if (inverseBindMatrices && inverseBindMatrices.length < joints.length * 16) {
    throw invalidMesh(
      mesh,
      `has ${joints.length} joints, but only ${Math.floor(inverseBindMatrices.length / 16)} inverse bind matrices`,
    );
  }
  const worldOf = worldFinder();
  const toMesh = invert(worldOf(mesh)) ?? IDENTITY;
  const binds = inverseBindMatrices?.view();
  // The vertices of a lost joint move with the one before it, which is usually its parent.
  let matrix = IDENTITY;
  return joints.map((joint, index) => {
    const bind = binds ? Array.from(binds.subarray(index * 16, index * 16 + 16)) : IDENTITY;
    if (joint) matrix = multiply(multiply(toMesh, worldOf(joint)), bind);
    return matrix;
  });
}

function countPerVertex(mesh: Mesh, name: string, array: DataArray | null, unit: number): number {
  const count = (array?.length ?? 0) / unit;
  if (!Number.isInteger(count))
    throw invalidMesh(mesh, `has ${array?.length} values in ${name}, which is not a multiple of ${unit}`);
  return count;
}

function checkInfluences(mesh: Mesh, rest: Geometry, jointCount: number): void {
  const [indices, weights] = [mesh.jointIndices, mesh.jointWeights] as DataArray[];
  if (indices.length !== weights.length)
    throw invalidMesh(mesh, 'has jointIndices and jointWeights of different lengths');
  const largest = rest.cache.remember(
    'largest joint',
    versionOf(indices.contents.block, weights.contents.block),
    () => {
      const [joints, shares] = [indices.view(), weights.view()];
      let most = 0;
      for (let at = 0; at < joints.length; at++) if (shares[at] !== 0) most = Math.max(most, joints[at]);
      return most;
    },
  );
  if (largest >= jointCount)
    throw invalidMesh(mesh, `has the joint index ${largest}, which is out of range for its ${jointCount} joints`);
}

/** Holds what the kernel reads of one pose, so that it can deform further arrays later. */
export class Pose implements Releasable {
  readonly geometry: Geometry;
  /** The `PoseRecord`, then the blocks that it points into. */
  readonly inputs: Block[];
  private readonly record: Block;
  private readonly owned: Releasable[] = [];
  /** For results that are better updated than made afresh. It passes from each pose of a mesh to the next. */
  lasting = new Cache();

  constructor(
    mesh: Mesh,
    readonly rest: Geometry,
    private readonly joints: readonly Matrix4[],
    private readonly weights: readonly number[],
  ) {
    const { vertexCount } = rest;
    const { jointIndices, jointWeights } = mesh;
    const influences = joints.length > 0 ? countPerVertex(mesh, 'jointWeights', jointWeights, vertexCount) : 0;
    if (influences > 0) checkInfluences(mesh, rest, joints.length);
    const changes = { positions: mesh.morphPositions, normals: mesh.morphNormals, tangents: mesh.morphTangents };
    const counts = new Set(
      Object.entries(changes).map(([kind, values]) =>
        countPerVertex(mesh, `the morph targets' ${kind}`, values, vertexCount * 3),
      ),
    );
    counts.delete(0);
    if (counts.size > 1) throw invalidMesh(mesh, 'has morph arrays with different numbers of targets');
    const targets = weights
      .slice(0, [...counts][0] ?? 0)
      .map((weight, index) => ({ weight, first: index * vertexCount }))
      .filter(({ weight }) => weight !== 0);

    const [jointList, targetList] = [array(JointRecord, joints.length), array(TargetRecord, targets.length)];
    this.record = this.own(Block.allocate(PoseRecord.size + jointList.size + targetList.size));
    const skin =
      influences > 0 ? [jointIndices, jointWeights].map((values) => (values as DataArray).contents.block) : [];
    this.inputs = [this.record, ...skin];
    const [memory, address] = [heapView(), this.record.address];
    const [jointsAt, targetsAt] = [address + PoseRecord.size, address + PoseRecord.size + jointList.size];
    jointList.write(
      memory,
      jointsAt,
      joints.map((matrix) => ({ columns: [0, 4, 8, 12].map((start) => matrix.slice(start, start + 4)) })),
    );
    targetList.write(memory, targetsAt, targets);
    const lists = { joints: jointsAt, lastJoint: joints.length - 1, targets: targetsAt, targetCount: targets.length };
    PoseRecord.write(memory, address, {
      ...lists,
      influences,
      jointIndices: skin[0]?.address,
      jointWeights: skin[1]?.address,
    });

    const deformed = (kind: StreamKind): Block | undefined => {
      const source = rest[kind];
      if (!source || (influences === 0 && !changes[kind])) return source;
      const target = this.own(Block.allocate(source.size));
      kernelAt(deformKernel(kind))(
        address,
        source.address,
        target.address,
        changes[kind]?.contents.block.address ?? 0,
        vertexCount,
        0,
      );
      return target;
    };
    const positions = deformed('positions') ?? rest.positions;
    this.geometry = {
      ...rest,
      positions,
      normals: deformed('normals'),
      tangents: deformed('tangents'),
      cache: this.own(new Cache()),
      pose: this,
    };
  }

  private own<T extends Releasable>(value: T): T {
    this.owned.push(value);
    return value;
  }

  matches(rest: Geometry, joints: readonly Matrix4[], weights: readonly number[]): boolean {
    return (
      rest === this.rest &&
      weights === this.weights &&
      joints.length === this.joints.length &&
      joints.every((joint, index) => sameMatrix(joint, this.joints[index]))
    );
  }

  release(): void {
    for (const value of this.owned) value.release();
    this.lasting.release();
  }
}

/** The geometry to draw or measure. It is the same object for as long as the pose and the arrays stay the same. */
export function posedGeometryOf(mesh: Mesh): Geometry | undefined {
  const rest = geometryOf(mesh);
  if (rest?.vertexCount && mesh.deforms) {
    const [joints, weights] = [jointMatrices(mesh), mesh.morphWeights];
    if (mesh.posed?.matches(rest, joints, weights)) return mesh.posed.geometry;
    const pose = new Pose(mesh, rest, joints, weights);
    if (mesh.posed) [pose.lasting, mesh.posed.lasting] = [mesh.posed.lasting, pose.lasting];
    mesh.releasePose();
    mesh.posed = pose;
    return pose.geometry;
  }
  mesh.releasePose();
  return rest;
}
