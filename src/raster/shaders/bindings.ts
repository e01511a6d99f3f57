/** Binds the values that a scene gives to the uniforms, samplers and attributes of a linked GLSL program. */

import { NinuaError } from '../../errors.js';
import { FALSE, float, TRUE } from '../../glsl/lowering/cells.js';
import type { Program } from '../../glsl/program.js';
import { CUBE_SAMPLER, SAMPLER, type Scalar, scalarsOf, type Type } from '../../glsl/semantics/types.js';
import type { ShaderUse, ShaderValue } from '../../prepare/shader-use.js';
import type { DataType } from '../../scene/nodes/data-array.js';
import type { Sampling } from '../../shading/textures/sampler.js';

/** An attribute that a variable fills. `cell` holds the address of its array. */
export interface BoundAttribute {
  readonly name: string;
  readonly cell: number;
  readonly components: number;
  readonly type: DataType;
}

export interface Bindings {
  readonly cells: number[];
  /** What kernels are specialised on: each sampler that has a texture, by its cell, and the attributes. */
  readonly samplings: Record<number, Sampling>;
  /** For each cube sampler that has an environment, the cell where its `CubeRecord` starts. */
  readonly cubes: Record<number, number>;
  readonly attributes: BoundAttribute[];
}

function refuse(name: string, problem: string): never {
  throw new NinuaError('INVALID_ARGUMENT', `the variable "${name}" ${problem}`);
}

function expectKind<Kind extends ShaderValue['kind']>(
  value: ShaderValue,
  kind: Kind,
  name: string,
  declaration: string,
): ShaderValue & { kind: Kind } {
  if (value.kind === kind) return value as ShaderValue & { kind: Kind };
  const [wanted, given] = [kind, value.kind].map((each) =>
    each === 'numbers' ? each : `${each === 'Environment' ? 'an' : 'a'} ${each}`,
  );
  return refuse(name, `must be ${wanted} for ${declaration}, not ${given}`);
}

function cellOf(scalar: Scalar | undefined, value: number): number {
  if (scalar === 'bool') return value ? TRUE : FALSE;
  return scalar === 'float' ? float(value) : value | 0;
}

function fill({ cells }: Bindings, numbers: readonly number[], type: Type, first: number): void {
  const scalars = scalarsOf(type);
  for (const [at, number] of numbers.entries()) cells[first + at] = cellOf(scalars[at], number);
}

interface Named {
  readonly values: ShaderUse['values'];
  /** The names of all that has a part among the values: `lights` and `lights[0]` for `lights[0].color`. */
  readonly wholes: ReadonlySet<string>;
}

function named(values: ShaderUse['values']): Named {
  const wholes = new Set<string>();
  for (const name of values.keys()) for (const { index } of name.matchAll(/[.[]/g)) wholes.add(name.slice(0, index));
  return { values, wholes };
}

/** A uniform takes the variable with its name. A part of it takes one named as in GLSL, such as `lights[0].color`. */
function bindUniform(bindings: Bindings, given: Named, name: string, type: Type, first: number): void {
  const value = given.values.get(name);
  const declaration = `a uniform ${type.name}`;
  if (value && type === SAMPLER) {
    const { texture } = expectKind(value, 'Texture', name, declaration);
    if (texture) [bindings.cells[first], bindings.samplings[first]] = [texture.texels, texture.sampling];
  } else if (value && type === CUBE_SAMPLER) {
    bindings.cubes[first] = bindings.cells.length;
    bindings.cells.push(...expectKind(value, 'Environment', name, declaration).cells);
  } else if (value) {
    if (type.holdsSampler) refuse(name, `cannot fill ${declaration}; name each of its parts instead`);
    const { numbers } = expectKind(value, 'numbers', name, declaration);
    const step = type.kind === 'array' ? type.size / type.length : type.size;
    const fits =
      numbers.length % step === 0 && numbers.length <= type.size && (numbers.length > 0 || type.kind === 'array');
    if (!fits) refuse(name, `has ${numbers.length} numbers, but ${declaration} takes ${type.size}`);
    fill(bindings, numbers, type, first);
  }
  if (!given.wholes.has(name)) return;
  for (const member of type.members ?? []) {
    bindUniform(bindings, given, `${name}.${member.name}`, member.type, first + member.start);
  }
  const item = type.kind === 'array' && type.element;
  for (let index = 0; item && index < type.length; index++) {
    bindUniform(bindings, given, `${name}[${index}]`, item, first + index * item.size);
  }
}

function bindAttribute(
  bindings: Bindings,
  { vertexCount }: ShaderUse,
  name: string,
  type: Type,
  value: ShaderValue,
): void {
  const array = expectKind(value, 'DataArray', name, `an attribute ${type.name}`);
  const given = array.components ?? array.length / vertexCount;
  const components = type.kind !== 'matrix' && [1, 2, 3, 4].includes(given) ? given : type.size;
  if (array.length !== components * vertexCount) {
    refuse(name, `has ${array.length} values, but the mesh's ${vertexCount} vertices need ${components * vertexCount}`);
  }
  bindings.attributes.push({ name, cell: bindings.cells.push(array.address) - 1, components, type: array.type });
}

/** What no variable fills is zero, as in WebGL. `camera` has the values of the built-in uniforms. */
export function bind(program: Program, use: ShaderUse, camera: ReadonlyMap<string, readonly number[]>): Bindings {
  const bindings: Bindings = {
    cells: new Array(program.uniformCells).fill(0),
    samplings: {},
    cubes: {},
    attributes: [],
  };
  const given = named(use.values);
  for (const [name, { type, first }] of program.uniforms) {
    const numbers = use.values.has(name) ? undefined : camera.get(name);
    if (numbers?.length === type.size) fill(bindings, numbers, type, first);
    else bindUniform(bindings, given, name, type, first);
  }
  for (const { name, type, at } of program.vertex?.inputs ?? []) {
    const value = use.values.get(name);
    // A uniform of the fragment shader may share its name with a built-in attribute.
    if (value && (at || value.kind === 'DataArray')) bindAttribute(bindings, use, name, type, value);
  }
  return bindings;
}
