/** Wraps a compiled vertex or fragment shader as a kernel, and gives it its uniforms, samplers and working memory. */

import { forGroups, inGroup } from '../../glsl/lowering/bundles.js';
import { type Cell, Prologue } from '../../glsl/lowering/cells.js';
import { type Outcome, runShader } from '../../glsl/lowering/lowering.js';
import { CubeRecord } from '../../glsl/lowering/samplers.js';
import { type Store, tableStore, WorkMemory } from '../../glsl/lowering/stores.js';
import { ONE, ZERO } from '../../glsl/operations/floats.js';
import { inverse, transposed } from '../../glsl/operations/matrices.js';
import { isInstanceUniform, type Program } from '../../glsl/program.js';
import type { Variable } from '../../glsl/semantics/tree.js';
import { scalarsOf } from '../../glsl/semantics/types.js';
import type { Shader } from '../../glsl/shader.js';
import { F64, four, type I32, Matrix, transpose, Vec3, type ViewOf } from '../../kernel/index.js';
import { limits } from '../../limits.js';
import { axesOf, translationFrom } from '../../prepare/instance-matrix.js';
import type { InstanceRecord } from '../../prepare/records.js';
import type { ResourceScope } from '../../runtime/block.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { heldStageKernel, type Stage } from '../stage.js';
import type { Bindings } from './bindings.js';
import { type FrameView, frameOf, type ShaderView, shaderScratch } from './records.js';

/** A program with what its kernels are specialised on. */
export interface BoundProgram extends Pick<Bindings, 'samplings' | 'cubes' | 'attributes'> {
  readonly program: Program;
  readonly scope: ResourceScope;
}

export type InstanceView = ViewOf<typeof InstanceRecord>;

/** Four vertices or fragments: the instance of each, and the values of their inputs. */
export interface LaneGroup {
  readonly instances: readonly InstanceView[];
  inputOf(variable: Variable): readonly Cell[];
}

/** Runs the shader for all the groups at once, and gives the outcome for each. */
export type Run = (groups: readonly LaneGroup[]) => Outcome[];

/** The first `count` columns of a matrix that all lanes share. */
export function sharedMatrix(columns: FrameView['toView'], count: number) {
  return new Matrix(Array.from({ length: count }, (_, index) => columns.at(index).vec4()));
}

/** The four columns of each lane's world matrix, with `origin` taken off its translation. */
export function worldColumns(instances: readonly InstanceView[], origin: readonly F64[]): Vec3[] {
  const packed = instances.map((instance) => [...axesOf(instance), translationFrom(instance, origin)]);
  return [0, 1, 2, 3].map((column) => Vec3.from(transpose(four((lane) => packed[lane][column]))));
}

export function eyeOf(frame: FrameView): F64[] {
  return [0, 1, 2].map((axis) => frame.eye.at(axis).get());
}

function instanceUniform(name: string, instances: readonly InstanceView[], frame: FrameView): Cell[] {
  const affine = (columns: readonly Vec3[]): Cell[] =>
    columns.flatMap(({ parts }, index) => [...parts, index === 3 ? ONE : ZERO]);
  if (name === 'modelMatrix') return affine(worldColumns(instances, [0, 0, 0].map(F64.of)));
  const toView = sharedMatrix(frame.toView, 3);
  const columns = worldColumns(instances, eyeOf(frame)).map((column) => toView.apply(column).xyz);
  if (name === 'modelViewMatrix') return affine(columns);
  return transposed(inverse(columns.slice(0, 3).flatMap(({ parts }) => parts)), 3);
}

function uniformStore({ name, type }: Variable, program: Program, shaders: ShaderView, prologue: Prologue): Store {
  const first = program.uniforms.get(name)?.first ?? 0;
  const scalars = type.holdsSampler ? scalarsOf(type) : undefined;
  return tableStore(shaders.cells.at(first).place, (offset) => {
    const cell = first + offset;
    return scalars && !scalars[offset] ? cell : prologue.load(`uniform ${cell}`, shaders.cells.at(cell).place);
  });
}

export interface ShaderKernel {
  readonly shader: Shader;
  readonly variant: unknown;
  /** Whether the lanes are a quad of pixels. */
  readonly quads: boolean;
  /** How many groups `run` is given. */
  readonly groups: number;
  /** Finds the record from the kernel's own value. */
  recordOf(stage: Stage, value: I32): ShaderView;
  body(stage: Stage, value: I32, shaders: ShaderView, run: Run): void;
}

export function shaderKernel(
  { program, samplings, cubes, attributes, scope }: BoundProgram,
  kernel: ShaderKernel,
): Slot {
  const { shader, quads } = kernel;
  const variant = [
    shader.number,
    samplings,
    cubes,
    attributes,
    kernel.variant,
    limits.shaderSteps,
    limits.shaderValues,
  ];
  return heldStageKernel(scope, `${shader.source.stage}Shader`, variant, (stage, value) => {
    const shaders = kernel.recordOf(stage, value);
    const frame = frameOf(shaders);
    const memory = new WorkMemory(shaderScratch(stage).work.place, kernel.groups, shader.root.at);
    const textureOf = (sampler: Cell) => {
      const sampling = samplings[sampler as number];
      return sampling && { ...sampling, texels: shaders.cells.at(sampler as number).get() };
    };
    const cubeOf = (sampler: Cell) =>
      (sampler as number) in cubes ? CubeRecord.view(shaders.cells.at(cubes[sampler as number]).place) : undefined;
    const alarm = { raised: frame.alarm, report: shaders.report };
    Prologue.around(
      (bytes) => memory.table(bytes),
      (prologue) =>
        kernel.body(stage, value, shaders, (groups) => {
          const bind = (variable: Variable): Store | readonly Cell[] => {
            if (variable.storage === 'input') return forGroups(groups.length, (at) => groups[at].inputOf(variable));
            if (isInstanceUniform(variable))
              return forGroups(groups.length, (at) => instanceUniform(variable.name, groups[at].instances, frame));
            return uniformStore(variable, program, shaders, prologue);
          };
          const outcome = runShader(shader, { prologue, memory, alarm, samplers: { textureOf, cubeOf, quads }, bind });
          return groups.map((_, at) => ({
            discarded: inGroup(outcome.discarded, at),
            output: (variable) => outcome.output(variable).map((cell) => inGroup(cell, at)),
          }));
        }),
    );
  });
}
