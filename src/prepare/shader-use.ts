/** A snapshot of a `Shaders` node's source and variables, taken before anything is compiled. */

import type { Creases } from '../scene/geometry/creased-geometry.js';
import type { Geometry } from '../scene/geometry/geometry.js';
import { DataArray, type DataType } from '../scene/nodes/data-array.js';
import { Environment } from '../scene/nodes/environment.js';
import type { Identifier } from '../scene/nodes/identified.js';
import { ShadersMulti } from '../scene/nodes/lists/shaders-multi.js';
import { Texture } from '../scene/nodes/materials/texture.js';
import type { Mesh, PrimitiveMode } from '../scene/nodes/mesh.js';
import type { Shaders, ShaderVariable } from '../scene/nodes/shaders.js';
import { prefilteredPanorama } from '../shading/lights/prefilter.js';
import type { Sampling } from '../shading/textures/sampler.js';
import { wholeTexture } from './material-variant.js';
import { Sources } from './sources.js';

export type ShaderValue =
  | { readonly kind: 'numbers'; readonly numbers: readonly number[] }
  | { readonly kind: 'Texture'; readonly texture: { readonly texels: number; readonly sampling: Sampling } | undefined }
  /** The words of a `CubeRecord`. */
  | { readonly kind: 'Environment'; readonly cells: readonly number[] }
  | {
      readonly kind: 'DataArray';
      readonly address: number;
      readonly length: number;
      readonly components: number | null;
      readonly type: DataType;
    };

/** One `Shaders` on primitives of one kind. */
export interface ShaderUse {
  /** Equal for uses that can share a material variant. */
  readonly key: string;
  readonly label: string;
  readonly vertex: string | null;
  readonly fragment: string | null;
  readonly values: ReadonlyMap<string, ShaderValue>;
  readonly mode: PrimitiveMode;
  readonly vertexCount: number;
}

type Snapshot = Omit<ShaderUse, 'mode' | 'vertexCount'>;

let lastKey = 0;

function valueNow(variable: ShaderVariable, sources: Sources): ShaderValue {
  if (variable instanceof Texture) return { kind: 'Texture', texture: wholeTexture(variable, sources) };
  if (variable instanceof Environment) {
    const { block, width, height } = variable.contents;
    const prefiltered = sources.useDerived(prefilteredPanorama(variable.contents, sources.threads, true), block);
    return { kind: 'Environment', cells: [sources.use(block), width, height, prefiltered] };
  }
  if (!(variable instanceof DataArray)) {
    return { kind: 'numbers', numbers: typeof variable === 'object' ? (variable as number[]) : [Number(variable)] };
  }
  const { length, components, type, contents } = variable;
  return { kind: 'DataArray', address: sources.use(contents.block), length, components, type };
}

/** Vertices that were split for crease normals need their attributes too. `place` tells a mesh's shaders apart. */
function withCopies(
  use: ShaderUse,
  { variables }: Shaders,
  place: string,
  creases: Creases,
  sources: Sources,
): ShaderUse {
  let { key } = use;
  const values = new Map(use.values);
  for (const [name, value] of use.values) {
    if (value.kind !== 'DataArray') continue;
    const block = creases.withCopies(`shaders ${place} ${name}`, (variables[name] as DataArray).contents.block);
    values.set(name, { ...value, address: sources.use(block) });
    key += ` ${block.version}`;
  }
  return { ...use, key, values };
}

/** Reads each `Shaders` once in an update of the tables. */
export class ShaderUses {
  private readonly known = new Map<Shaders, { snapshot: Snapshot; sources: Sources }>();

  private snapshotOf(shaders: Shaders, meshSources: Sources): Snapshot {
    let known = this.known.get(shaders);
    if (!known) {
      const { label, vertex, fragment, variables } = shaders;
      const sources = new Sources(meshSources.threads);
      const values = new Map(Object.entries(variables).map(([name, value]) => [name, valueNow(value, sources)]));
      known = { snapshot: { key: String(++lastKey), label, vertex, fragment, values }, sources };
      this.known.set(shaders, known);
    }
    meshSources.include(known.sources);
    return known.snapshot;
  }

  /** Gives the shaders for the surface with an identifier, if it has any. */
  picker({ shaders }: Mesh, geometry: Geometry, sources: Sources): (identifier: Identifier) => ShaderUse | undefined {
    const { mode, vertexCount } = geometry.creased?.original ?? geometry;
    const items = shaders instanceof ShadersMulti ? shaders.items.toReversed() : undefined;
    const byIdentifier = items && new Map(items.map((item) => [item.identifier, item]));
    return (identifier) => {
      const picked = byIdentifier ? byIdentifier.get(identifier) : (shaders as Shaders | null);
      if (!picked || (picked.vertex ?? picked.fragment) === null) return undefined;
      const snapshot = this.snapshotOf(picked, sources);
      const perVertex = [...snapshot.values.values()].some(({ kind }) => kind === 'DataArray');
      const use = { ...snapshot, key: [snapshot.key, mode, perVertex && vertexCount].join(), mode, vertexCount };
      const creases = perVertex && geometry.creased?.creases;
      return creases ? withCopies(use, picked, items ? JSON.stringify(identifier) : '', creases, sources) : use;
    };
  }
}

/** The lines and faces that a style draws on a mesh move with it, and keep their own colour. */
export function vertexOnly(use: ShaderUse | undefined, mode: ShaderUse['mode']): ShaderUse | undefined {
  return use && use.vertex !== null ? { ...use, key: `${use.key} ${mode}`, mode, fragment: null } : undefined;
}
