/**
 * Triangle set-up for vertex-shaded triangles: the ordinary set-up, then the vertex shader is run again on their
 * corners, and positions, normals and tangents are replaced.
 */

import {
  F32x4,
  forRange,
  I32,
  lastLaneFrom,
  type Mask,
  packedApply,
  packedCross,
  packedDot,
  packedNormalize,
  type ViewOf,
  variable,
} from '../../kernel/index.js';
import { axesOf, cofactorsOf } from '../../prepare/instance-matrix.js';
import { gradientOf, type Varyings } from '../../prepare/primitive-values.js';
import { InstanceRecord, SubmeshRecord } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { vertexAt } from '../../scene/geometry/vertex-extent.js';
import type { PrimitiveMode } from '../../scene/nodes/mesh.js';
import { BinnedTriangle, Queue, type QueueView, Tag, TriangleSetUp } from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import { barycentricPlanes, cornersOf, setUpKernel, store, tileClipColumns } from '../tile/triangle-set-up.js';
import { frameOf, ShadedVertex, shaderScratch, shadersOf, toCamera, type VertexView } from './records.js';
import { listVertex } from './vertex-shaded-binner.js';

export type SetUpView = ViewOf<typeof TriangleSetUp>;
type GradientView = SetUpView['uvs'];

const CORNER_NUMBERS = [0, 1, 2];

/** The shaded corners of one of the current queue's triangles. */
export function verticesOf(stage: Stage, setUp: SetUpView): VertexView[] {
  const number = setUp.place.address.sub(stage.scratch.setUps.place.address).divUnsigned(TriangleSetUp.size);
  const first = shaderScratch(stage).corners.at(number.mul(3)).place;
  return CORNER_NUMBERS.map((corner) => ShadedVertex.at(first.plus(corner * 4).load(I32)));
}

/** A queue's set-ups lie side by side, up to the highest that one of its fragments names. */
function countSetUps({ scratch }: Stage, queue: QueueView): I32 {
  const highest = variable(0);
  forRange(0, queue.count.get(), 1, (index) => {
    highest.update((old) => old.max(scratch.setUpOf.at(index).get().sub(scratch.setUps.place.address)));
  });
  return highest.get().divUnsigned(TriangleSetUp.size).add(1);
}

function rowsOf(gradient: GradientView): F32x4[] {
  return CORNER_NUMBERS.map((row) => gradient.at(row).get());
}

function changeCorners(gradient: GradientView, change: (value: F32x4, corner: number) => F32x4): void {
  const [first, ...edges] = rowsOf(gradient);
  store(gradient, gradientOf([first, ...edges.map((edge) => edge.add(first))].map(change)));
}

/** Two edges and a normal, at a size that keeps products of them in range. */
function basisOf([, edge1, edge2]: readonly F32x4[]): F32x4[] {
  const size = packedDot(edge1, edge1).max(packedDot(edge2, edge2)).sqrt();
  const [u, v] = [edge1.div(size), edge2.div(size)];
  const across = packedCross(u, v);
  return [u, v, across.div(packedDot(across, across).sqrt().sqrt())];
}

const isDirection = (vector: F32x4): Mask => packedDot(vector, vector).gt(0.5);

/** Takes the parts of `vector` along `from`, and puts them together along `to`. */
function carried(vector: F32x4, from: readonly F32x4[], to: readonly F32x4[]): F32x4 {
  return packedNormalize(to.map((axis, index) => axis.mul(packedDot(vector, from[index]))).reduce((a, b) => a.add(b)));
}

/** Normals and tangents turn as the triangle did, unless the shader gave normals of its own. */
function turnFrame(stage: Stage, setUp: SetUpView, before: F32x4[], mode: PrimitiveMode, tangent: boolean): void {
  const triangle = BinnedTriangle.at(setUp.triangle.get());
  const axes = axesOf(InstanceRecord.at(stage.pass.instances.get(), triangle.instance.get()));
  const back = triangle.tag.splat().and(Tag.back).ne(0);
  const mirrored = packedDot(cofactorsOf(axes)[0], axes[0]).lt(0);
  const [old, fresh] = [basisOf(before), basisOf(rowsOf(setUp.position))];
  const face = packedNormalize(fresh[2]).negateIf(back.xor(mirrored));
  const given = verticesOf(stage, setUp).map(({ normal }) => normal.get().negateIf(back));
  changeCorners(setUp.normal, (normal, corner) => {
    const turned = mode === 'triangles' ? carried(normal, old, cofactorsOf(fresh)) : normal;
    return isDirection(given[corner]).select(given[corner], isDirection(turned).select(turned, face));
  });
  if (mode !== 'triangles') return;
  setUp.faceNormal.set(face);
  if (tangent) changeCorners(setUp.tangent, (value) => lastLaneFrom(value, carried(value, cofactorsOf(old), fresh)));
}

export function vertexShadedSetUpKernel(wanted: Varyings, mode: PrimitiveMode): Slot {
  const varyings = { ...wanted, position: true };
  return stageKernel('setUpVertexShaded', [varyings, mode], (stage, address) => {
    const { pass, scratch } = stage;
    const [queue, list] = [Queue.at(address), shaderScratch(stage)];
    const shaders = shadersOf(stage, queue.program.get());
    stage.call(setUpKernel(varyings), address);
    const count = countSetUps(stage, queue);

    list.vertexCount.set(0);
    forRange(0, count, 1, (number) => {
      const triangle = BinnedTriangle.at(scratch.setUps.at(number).triangle.get());
      const instance = triangle.instance.get();
      const submesh = SubmeshRecord.at(
        pass.submeshes.get(),
        InstanceRecord.at(pass.instances.get(), instance).submesh.get(),
      );
      cornersOf(submesh, triangle.primitive.get()).forEach((corner, index) => {
        listVertex(list, number.mul(3).add(index), instance, vertexAt(submesh.indices.get(), corner));
      });
    });
    stage.call(shaders.shadeVertices.get(), shaders.place.address);

    const clip = tileClipColumns(stage);
    const { parts } = toCamera(stage, frameOf(shaders));
    const offset = parts.reduce((lanes, part, axis) => lanes.withLane(axis, part.lane(0)), F32x4.of(0));
    forRange(0, count, 1, (number) => {
      const setUp = scratch.setUps.at(number);
      const corners = verticesOf(stage, setUp).map(({ position }) =>
        position.get().add(offset.mul(position.at(3).splat())),
      );
      const projected = gradientOf(corners).map((value) =>
        packedApply(clip.slice(0, 3), value).add(clip[3].mul(value.broadcast(3))),
      );
      const planes = barycentricPlanes(projected, I32.of(Number(mode === 'lines')));
      store(
        setUp.planes,
        rowsOf(setUp.planes).map((old, row) => lastLaneFrom(old, planes[row])),
      );
      const before = rowsOf(setUp.position);
      const after = gradientOf(corners.map((corner) => corner.div(corner.broadcast(3))));
      store(
        setUp.position,
        after.map((row, index) => lastLaneFrom(before[index], row)),
      );
      if (varyings.normal) turnFrame(stage, setUp, before, mode, varyings.tangent);
    });
  });
}
