import { NinuaError } from '../../errors.js';
import { DataArray } from '../../scene/data-array.js';
import { CORNERS } from '../../scene/geometry.js';
import { Material } from '../../scene/material.js';
import { Mesh, type MeshOptions } from '../../scene/mesh.js';
import type { LoadContext } from '../load-context.js';
import { checkType, readFloats, readIndices } from './accessors.js';
import { type Buffers, onceEach } from './buffers.js';
import type { Json } from './json.js';
import { materialOptions } from './materials.js';
import type { Textures } from './textures.js';
import { TOPOLOGIES, type Topology } from './topology.js';

const ATTRIBUTES = [
  { semantic: 'POSITION', option: 'positions', types: ['VEC3'] },
  { semantic: 'NORMAL', option: 'normals', types: ['VEC3'] },
  { semantic: 'TANGENT', option: 'tangents', types: ['VEC4'] },
  { semantic: 'TEXCOORD_0', option: 'uvs', types: ['VEC2'] },
  { semantic: 'TEXCOORD_1', option: 'uvs1', types: ['VEC2'] },
  { semantic: 'COLOR_0', option: 'colors', types: ['VEC3', 'VEC4'] },
] as const;

/** Strips, loops and fans become plain lists, and corners left over at the end are dropped. */
function asList(
  topology: Topology,
  indices: DataArray | undefined,
  vertexCount: number,
): DataArray | Uint32Array | undefined {
  const [count, corners] = [indices?.length ?? vertexCount, CORNERS[topology.mode]];
  const length = topology.primitives(count) * corners;
  if (!topology.vertexOf && length === count) return indices;
  const given = indices?.read();
  return new Uint32Array(length).map((_, at) => {
    const place = topology.vertexOf?.(Math.floor(at / corners), at % corners, count) ?? at;
    return given ? given[place] : place;
  });
}

/** Makes each glTF mesh once, in staging, for nodes to take instances of. */
export class Meshes {
  constructor(
    private readonly json: Json,
    private readonly buffers: Buffers,
    private readonly textures: Textures,
    private readonly context: LoadContext,
  ) {}

  private readonly floats = onceEach(async (accessor) => {
    const values = await readFloats(accessor, this.buffers, [accessor.get('type').text()]);
    return new DataArray(this.context.staging, { name: accessor.name, values });
  });

  private readonly indices = onceEach(async (accessor) => {
    return new DataArray(this.context.staging, {
      name: accessor.name,
      values: await readIndices(accessor, this.buffers),
    });
  });

  private readonly materialFor = onceEach(
    (material) => new Material(this.context.staging, materialOptions(material, this.textures)),
  );

  /** One `Mesh` for each primitive. */
  readonly get = onceEach(async (mesh): Promise<Mesh[]> => {
    const made: Mesh[] = [];
    for (const primitive of mesh.get('primitives').items()) {
      if (primitive.get('attributes').get('POSITION').exists) made.push(await this.primitive(primitive, mesh.name));
      else this.context.warn(`${primitive.path} has no positions, and is left out`);
    }
    return made;
  });

  private material(reference: Json): Material {
    return this.materialFor(
      reference.exists ? reference.itemOf(this.json.get('materials')) : this.json.get('the default material'),
    );
  }

  private async primitive(primitive: Json, name: string): Promise<Mesh> {
    const accessors = this.json.get('accessors');
    const topology = primitive.get('mode').choice(TOPOLOGIES, 4);
    const vertexCount = primitive.get('attributes').get('POSITION').itemOf(accessors).get('count').count();
    const options: MeshOptions = { name, mode: topology.mode, material: this.material(primitive.get('material')) };
    for (const { semantic, option, types } of ATTRIBUTES) {
      const reference = primitive.get('attributes').get(semantic);
      if (!reference.exists) continue;
      const accessor = reference.itemOf(accessors);
      checkType(accessor, types);
      const count = accessor.get('count').count();
      if (count !== vertexCount) throw reference.error(`has ${count} elements, but POSITION has ${vertexCount}`);
      options[option] = await this.floats(accessor);
    }
    const reference = primitive.get('indices');
    const indices = reference.exists ? await this.indices(reference.itemOf(accessors)) : undefined;
    try {
      return new Mesh(this.context.staging, { ...options, indices: asList(topology, indices, vertexCount) ?? null });
    } catch (error) {
      throw error instanceof NinuaError && error.code === 'INVALID_MESH'
        ? primitive.error(`is invalid: ${error.message}`)
        : error;
    }
  }
}
