/** Links a vertex and a fragment shader: matches their varyings, and lays out their uniforms. */
import type { ResourceScope } from '../runtime/block.js';
import { HeldCache } from '../runtime/held-cache.js';
import { INSTANCE_UNIFORMS } from './semantics/built-in-variables.js';
import type { Variable } from './semantics/tree.js';
import { scalarsOf, type Type } from './semantics/types.js';
import { checkShader, type Shader } from './shader.js';
import { checkLimitAt, fail, type Position, type StageName, unsupported } from './syntax/tokens.js';

/** The most vectors of four numbers that pass from a vertex to its fragments. */
export const MAX_VARYINGS = 64;
const KEPT_SHADERS = 128;

export interface Varying {
  readonly output: Variable;
  readonly input: Variable;
  /** The first of its vectors. */
  readonly first: number;
  readonly interpolation: Variable['interpolation'];
}

export interface Program {
  readonly vertex: Shader | undefined;
  readonly fragment: Shader | undefined;
  /** By name, with the first of their cells, and the vertex shader's first. Those that differ between instances are left out. */
  readonly uniforms: ReadonlyMap<string, { readonly type: Type; readonly first: number }>;
  readonly uniformCells: number;
  readonly varyings: readonly Varying[];
  /** The output that holds the fragment's colour. */
  readonly color: Variable | undefined;
}

export function isInstanceUniform({ name, type }: Variable): boolean {
  return INSTANCE_UNIFORMS.some((builtIn) => builtIn.name === name && builtIn.type === type);
}

/** The built-in variable with this name, if the shader uses it. */
export function usedBuiltIn(shader: Shader | undefined, name: string): Variable | undefined {
  return shader && [...shader.inputs, ...shader.outputs].find((variable) => !variable.at && variable.name === name);
}

function placeOf({ effects, root }: Shader, variable: Variable): Position {
  return variable.at ?? (effects.used.get(variable) ?? root).at;
}

/** Each stage declares its own structs, so types are compared by what they hold. */
function checkAgreement(at: Position, { name, type }: Variable, other: Type): void {
  if (type === other || (type.name === other.name && scalarsOf(type).join() === scalarsOf(other).join())) return;
  fail(at, `"${name}" is ${type.name} here, but ${other.name} in the vertex shader`);
}

function linkVaryings(vertex: Shader | undefined, fragment: Shader): Varying[] {
  let vectors = 0;
  return fragment.inputs.flatMap((input) => {
    if (!input.at) return [];
    const output = vertex?.outputs.find(({ name, at }) => at && name === input.name);
    if (!output) {
      const advice = vertex ? 'the vertex shader does not declare it' : 'there is no vertex shader';
      fail(input.at, `the varying "${input.name}" is read, but ${advice}`);
    }
    checkAgreement(input.at, input, output.type);
    const first = vectors;
    vectors += Math.ceil(input.type.size / 4);
    if (vectors > MAX_VARYINGS) fail(input.at, `the varyings take more than ${MAX_VARYINGS} vectors`, 'LIMIT_EXCEEDED');
    const allFloats = scalarsOf(input.type).every((scalar) => scalar === 'float');
    return [
      { output, input, first, interpolation: allFloats ? (input.interpolation ?? output.interpolation) : 'flat' },
    ];
  });
}

function colorOf(fragment: Shader): Variable | undefined {
  const [color, second] = fragment.outputs.filter((output) => fragment.effects.written.has(output));
  if (second) unsupported(placeOf(fragment, second), 'more than one output colour');
  return color;
}

const checked = new HeldCache<Shader>(KEPT_SHADERS);

export function linkProgram(texts: Record<StageName, string | null>, scope: ResourceScope): Program {
  const [vertex, fragment] = (['vertex', 'fragment'] as const).map((stage) => {
    const text = texts[stage];
    return text === null ? undefined : checked.hold(stage + text, scope, () => checkShader({ stage, text }));
  });
  if (vertex && !usedBuiltIn(vertex, 'gl_Position')) fail(vertex.root.at, 'gl_Position is never set');

  const uniforms = new Map<string, { type: Type; first: number }>();
  let uniformCells = 0;
  for (const shader of [vertex, fragment].filter((stage) => stage !== undefined)) {
    for (const uniform of shader.uniforms.filter((variable) => !isInstanceUniform(variable))) {
      const [at, earlier] = [placeOf(shader, uniform), uniforms.get(uniform.name)];
      if (earlier) checkAgreement(at, uniform, earlier.type);
      else {
        uniforms.set(uniform.name, { type: uniform.type, first: uniformCells });
        uniformCells += uniform.type.size;
        checkLimitAt(at, 'shaderValues', uniformCells, 'the count of numbers in uniforms');
      }
    }
  }
  return {
    vertex,
    fragment,
    uniforms,
    uniformCells,
    varyings: fragment ? linkVaryings(vertex, fragment) : [],
    color: fragment && colorOf(fragment),
  };
}
