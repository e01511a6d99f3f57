import { numbers, orNull, reject, text } from '../../checks.js';
import { nodeOf, type StoredAttribute, sharedSetting } from '../graph/attributes.js';
import { declareAttributes } from '../graph/schema.js';
import { DataArray, isNumberList } from './data-array.js';
import { Environment } from './environment.js';
import { Identified, type IdentifiedOptions } from './identified.js';
import { Texture } from './materials/texture.js';
import { Node } from './node.js';

/** A number or flag, the numbers of a vector, matrix or array, a texture, an environment for a cube sampler, or data for each vertex. */
export type ShaderVariable = number | boolean | ArrayLike<number> | Texture | Environment | DataArray;
export type ShaderVariables = Record<string, ShaderVariable>;

export interface ShadersOptions extends IdentifiedOptions {
  vertex?: string | null;
  fragment?: string | null;
  variables?: ShaderVariables;
}

/**
 * A vertex and a fragment shader in GLSL ES 1.00 or 3.00, with the built-in names of three.js's `ShaderMaterial`.
 * They are compiled by the first frame that draws them.
 *
 * @example
 * mesh.shaders = new Shaders(mesh, {
 *   fragment: 'uniform float fade; void main() { gl_FragColor = materialColor * fade; }',
 *   variables: { fade: 1 },
 * });
 * mesh.shaders.variables.fade = 0.5;
 */
export class Shaders extends Identified {
  /** Without one, vertices stay where the mesh has them. */
  declare vertex: string | null;
  /** Without one, the mesh's material gives the colour. */
  declare fragment: string | null;
  /** Live: assigning or deleting one property changes the shaders. Nodes in it are owned. */
  declare variables: ShaderVariables;

  constructor(parent: Node, options?: ShadersOptions) {
    super(parent, options);
  }
}

type Stored = ReadonlyMap<string, ShaderVariable>;

const variableNode = nodeOf<Texture | Environment | DataArray>(
  'a number, a flag, numbers, a Texture, an Environment or a DataArray',
  Texture,
  Environment,
  DataArray,
);

function checkVariable(value: unknown, name: string): ShaderVariable {
  if (typeof value === 'boolean' || Number.isFinite(value)) return value as number | boolean;
  if (!isNumberList(value)) return variableNode(value, name);
  const flat = Array.from(value).flatMap((item: unknown) => (isNumberList(item) ? Array.from(item) : item));
  return Object.freeze(numbers<number[]>(flat.length)(flat, name));
}

/** An object whose properties are those of the shaders' variables at the moment of each access. */
function liveVariables(node: Node): ShaderVariables {
  const current = (): Stored => {
    node.assertAlive();
    return node.deep.get(variables);
  };
  return new Proxy<ShaderVariables>(Object.fromEntries(current()), {
    get: (_, name: string) => current().get(name),
    has: (_, name: string) => current().has(name),
    ownKeys: () => [...current().keys()],
    getOwnPropertyDescriptor: (_, name: string) =>
      current().has(name)
        ? { value: current().get(name), enumerable: true, configurable: true, writable: true }
        : undefined,
    set(_, name: string, value) {
      node.setDeep(variables, new Map(current()).set(name, checkVariable(value, `variables.${name}`)));
      return true;
    },
    deleteProperty(_, name: string) {
      node.setDeep(variables, new Map([...current()].filter(([key]) => key !== name)));
      return true;
    },
  });
}

const variables: StoredAttribute<Stored> = {
  column: 'deep',
  initial: new Map(),
  accept(value, name) {
    if (typeof value !== 'object' || !value) reject(name, 'an object', value);
    return new Map(Object.entries(value).map(([key, item]) => [key, checkVariable(item, `${name}.${key}`)]));
  },
  present: (_, node) => liveVariables(node),
  owned: (stored) => [...stored.values()].filter((value) => value instanceof Node),
  without: (stored, node) => new Map([...stored].filter(([, value]) => value !== node)),
  copy: (stored, copyOf) =>
    new Map([...stored].map(([name, value]) => [name, value instanceof Node ? (copyOf(value) as Texture) : value])),
};

declareAttributes(Shaders, 'Shaders', {
  vertex: sharedSetting(null, orNull(text)),
  fragment: sharedSetting(null, orNull(text)),
  variables,
});
