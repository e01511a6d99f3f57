/** Runs a vertex shader on the vertices that a thread has listed, four at a time. */

import { MAX_LINE_WIDTH } from '../../frame/picture-options.js';
import { floatsOf } from '../../glsl/lowering/cells.js';
import type { Outcome } from '../../glsl/lowering/lowering.js';
import { usedBuiltIn } from '../../glsl/program.js';
import type { Shader } from '../../glsl/shader.js';
import { F32x4, forRange, four, I32, I32x4, LANES, transpose, Vec3, Vec4 } from '../../kernel/index.js';
import { InstanceRecord, SubmeshRecord } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import type { Stage } from '../stage.js';
import { type FrameView, frameOf, ShadedVertex, ShaderRecord, shaderScratch, type VertexView } from './records.js';
import {
  type BoundProgram,
  eyeOf,
  type InstanceView,
  type LaneGroup,
  shaderKernel,
  sharedMatrix,
  worldColumns,
} from './shader-kernel.js';
import { attribute } from './vertex-attributes.js';

/** A few times the rounding error of a float. */
const ROUNDING = 2 ** -21;

/** Undoes the projection. A weight that only rounding keeps from being 1 is made 1, so depths lose nothing. */
function positionOf(clip: Vec4, frame: FrameView): Vec4 {
  // What lies right on the near or far plane is drawn, as a sky box is meant to be.
  const z = clip.z
    .abs()
    .eq(clip.w)
    .select(clip.z.mul(1 - 4 * ROUNDING), clip.z);
  const inverse = sharedMatrix(frame.inverseProjection, 4);
  const view = inverse.apply(new Vec4(clip.x, clip.y, z, clip.w));
  const doubt = inverse.columns[3].w
    .mul(clip.w)
    .abs()
    .mul(2 * ROUNDING)
    .min(0.5);
  const world = sharedMatrix(frame.fromView, 3).apply(view.xyz);
  return new Vec4(world.x, world.y, world.z, view.w.sub(1).abs().le(doubt).select(F32x4.of(1), view.w));
}

function worldNormal(normal: Vec3, instances: readonly InstanceView[], frame: FrameView): Vec3 {
  const [x, y, z] = worldColumns(instances, eyeOf(frame));
  const turned = y.cross(z).mul(normal.x).add(z.cross(x).mul(normal.y)).add(x.cross(y).mul(normal.z));
  return turned.negateIf(x.cross(y).dot(z).lt(0)).normalize();
}

/** Without `inFull`, it gives only what binning needs. */
export function vertexKernel(bound: BoundProgram, inFull: boolean): Slot {
  const shader = bound.program.vertex as Shader;
  const store = (stage: Stage, index: I32, outcome: Outcome, instances: InstanceView[], frame: FrameView): void => {
    const first = shaderScratch(stage).shadedVertices.at(index);
    const put = (field: VertexView['position'], parts: readonly F32x4[]): void => {
      const rows = transpose(four((part) => parts[part] ?? F32x4.of(0)));
      for (const lane of LANES) field.place.plus(lane * ShadedVertex.size).store(rows[lane]);
    };
    const builtIn = (name: string): F32x4[] | undefined => {
      const variable = usedBuiltIn(shader, name);
      return variable && outcome.output(variable).map(floatsOf);
    };
    const [x, y, z, w] = builtIn('gl_Position') as F32x4[];
    put(first.position, positionOf(new Vec4(x, y, z, w), frame).parts);
    const size = builtIn('gl_PointSize')?.[0].clamp(1, MAX_LINE_WIDTH) ?? stage.pass.pointSize.splat();
    const normal = inFull && builtIn('materialNormal');
    put(first.normal, [...(normal ? worldNormal(Vec3.from(normal), instances, frame) : new Vec3(0)).parts, size]);
    if (!inFull) return;
    put(first.clip, [x, y, z, w]);
    for (const varying of bound.program.varyings) {
      const parts = outcome.output(varying.output).map(floatsOf);
      for (let at = 0; at < parts.length; at += 4)
        put(first.varyings.at(varying.first + at / 4), parts.slice(at, at + 4));
    }
  };
  return shaderKernel(bound, {
    shader,
    variant: inFull && bound.program.varyings.map(({ output }) => output.name),
    quads: false,
    groups: 1,
    recordOf: (_, address) => ShaderRecord.at(address),
    body(stage, _, shaders, run) {
      const list = shaderScratch(stage);
      const count = list.vertexCount.get();
      for (const numbers of [list.instances, list.vertices])
        numbers.at(count).place.store(numbers.at(count.sub(1)).splat());
      forRange(0, count, 4, (index) => {
        const inLane = (numbers: typeof list.vertices, lane: number): I32 =>
          numbers
            .at(index)
            .place.plus(lane * 4)
            .load(I32);
        const instances = LANES.map((lane) =>
          InstanceRecord.at(stage.pass.instances.get(), inLane(list.instances, lane)),
        );
        const vertices = instances.map((instance, lane) => ({
          submesh: SubmeshRecord.at(stage.pass.submeshes.get(), instance.submesh.get()),
          instance,
          number: inLane(list.vertices, lane),
        }));
        const inputOf: LaneGroup['inputOf'] = (variable) =>
          variable.name === 'gl_VertexID'
            ? [list.vertices.at(index).place.load(I32x4)]
            : attribute(variable, bound, shaders, vertices);
        store(stage, index, run([{ instances, inputOf }])[0], instances, frameOf(shaders));
      });
    },
  });
}
