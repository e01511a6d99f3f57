/** A mesh's vertices in its current pose. Each mesh has its own, while instances go on sharing the arrays at rest. */
import { array } from '../../kernel/index.js';
import { Block } from '../../runtime/block.js';
import { Cache, type Releasable } from '../../runtime/cache.js';
import { heapView } from '../../runtime/heap.js';
import { kernelAt } from '../../runtime/kernel-table.js';
import type { DataArray } from '../nodes/data-array.js';
import type { Mesh } from '../nodes/mesh.js';
import { deformKernel, JointRecord, PoseRecord, STREAMS, type StreamKind, TargetRecord } from './deform-kernel.js';
import { type Geometry, geometryOf, invalidMesh } from './geometry.js';
import { type Skin, sameSkin, skinOf } from './skin-space.js';

function countPerVertex(mesh: Mesh, name: string, array: DataArray | null, unit: number): number {
  const count = (array?.length ?? 0) / unit;
  if (!Number.isInteger(count))
    throw invalidMesh(mesh, `has ${array?.length} values in ${name}, which is not a multiple of ${unit}`);
  return count;
}

/** Holds what the kernel reads of one pose, so that it can deform further arrays later. */
export class Pose implements Releasable {
  readonly geometry: Geometry;
  /** The `PoseRecord`, then the blocks that it points into. */
  readonly inputs: Block[];
  /** How many joints move each vertex. */
  readonly influences: number;
  private readonly record: Block;
  private readonly owned: Releasable[] = [];
  /** For results that are better updated than made afresh. It passes from each pose of a mesh to the next. */
  lasting = new Cache();

  constructor(
    mesh: Mesh,
    readonly rest: Geometry,
    readonly skin: Skin | undefined,
    private readonly weights: readonly number[],
  ) {
    const { vertexCount } = rest;
    const { jointIndices, jointWeights } = mesh;
    const joints = skin?.joints ?? [];
    const influences = joints.length > 0 ? countPerVertex(mesh, 'jointWeights', jointWeights, vertexCount) : 0;
    this.influences = influences;
    const changes = {
      positions: mesh.morphPositions,
      normals: mesh.morphNormals,
      tangents: mesh.morphTangents,
      uvs: mesh.morphUvs,
      uvs1: mesh.morphUvs1,
      colors: rest.colors ? mesh.morphColors : null,
    };
    const streams = Object.keys(changes) as (keyof typeof changes)[];
    const kindOf = (stream: keyof typeof changes): StreamKind =>
      stream === 'colors' ? (rest.colorComponents === 4 ? 'rgba' : 'rgb') : stream === 'uvs1' ? 'uvs' : stream;
    const counts = new Set(
      streams.map((stream) =>
        countPerVertex(
          mesh,
          `the morph targets' ${stream}`,
          changes[stream],
          vertexCount * STREAMS[kindOf(stream)].changes,
        ),
      ),
    );
    counts.delete(0);
    if (counts.size > 1) throw invalidMesh(mesh, 'has morph arrays with different numbers of targets');
    const targets = weights
      .slice(0, [...counts][0] ?? 0)
      .map((weight, index) => ({ weight, first: index * vertexCount }))
      .filter(({ weight }) => weight !== 0);

    mesh.budget?.spend('posed joints', joints.length + weights.length);
    mesh.budget?.spend('posed vertices', vertexCount);
    mesh.budget?.spend('influences', vertexCount * (influences + targets.length));

    const [jointList, targetList] = [array(JointRecord, joints.length), array(TargetRecord, targets.length)];
    this.record = this.own(Block.allocate(PoseRecord.size + jointList.size + targetList.size));
    const arrays =
      influences > 0 ? [jointIndices, jointWeights].map((values) => (values as DataArray).contents.block) : [];
    this.inputs = [this.record, ...arrays];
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
      jointIndices: arrays[0]?.address,
      jointWeights: arrays[1]?.address,
    });

    const deformed = streams.flatMap((stream) => {
      const [source, kind, morph] = [rest[stream], kindOf(stream), changes[stream]];
      if (!source || !(morph || (influences > 0 && STREAMS[kind].isSkinned))) return [];
      const target = this.own(Block.allocate(source.size));
      kernelAt(deformKernel(kind))(
        address,
        source.address,
        target.address,
        morph?.contents.block.address ?? 0,
        vertexCount,
        0,
      );
      return [[stream, target]];
    });
    this.geometry = { ...rest, ...Object.fromEntries(deformed), cache: this.own(new Cache()), pose: this };
  }

  private own<T extends Releasable>(value: T): T {
    this.owned.push(value);
    return value;
  }

  matches(rest: Geometry, skin: Skin | undefined, weights: readonly number[]): boolean {
    return rest === this.rest && weights === this.weights && sameSkin(skin, this.skin);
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
    const [skin, weights] = [skinOf(mesh, rest), mesh.morphWeights];
    if (mesh.posed?.matches(rest, skin, weights)) return mesh.posed.geometry;
    const pose = new Pose(mesh, rest, skin, weights);
    if (mesh.posed) [pose.lasting, mesh.posed.lasting] = [mesh.posed.lasting, pose.lasting];
    mesh.releasePose();
    mesh.posed = pose;
    return pose.geometry;
  }
  mesh.releasePose();
  return rest;
}
