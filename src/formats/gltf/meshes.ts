import { NinuaError } from '../../errors.js';
import { CORNERS } from '../../scene/geometry/geometry.js';
import type { DataArray } from '../../scene/nodes/data-array.js';
import { Material } from '../../scene/nodes/materials/material.js';
import { Mesh, type MeshOptions } from '../../scene/nodes/mesh.js';
import type { LoadContext } from '../load-context.js';
import { onceEach } from './buffers.js';
import { DRACO } from './compression.js';
import { influenceOptions, morphOptions } from './deformation.js';
import type { Json } from './json.js';
import { materialOptions } from './materials.js';
import type { ArrayReader } from './primitive-data.js';
import type { Textures } from './textures.js';
import { TOPOLOGIES, type Topology } from './topology.js';

export const VARIANTS = 'KHR_materials_variants';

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
  /** `variant` is the index of the material variant to load, if any. */
  constructor(
    private readonly json: Json,
    private readonly arrays: ArrayReader,
    private readonly textures: Textures,
    private readonly variant: number | undefined,
    private readonly context: LoadContext,
  ) {}

  private readonly materialFor = onceEach(
    (material) => new Material(this.context.staging, materialOptions(material, this.textures)),
  );

  /** One `Mesh` for each primitive. */
  readonly get = onceEach(async (mesh): Promise<Mesh[]> => {
    const made: Mesh[] = [];
    const morphWeights = mesh
      .get('weights')
      .items()
      .map((weight) => weight.number());
    for (const primitive of mesh.get('primitives').items()) {
      if (primitive.get('attributes').get('POSITION').exists)
        made.push(await this.primitive(primitive, { name: mesh.name, morphWeights }));
      else this.context.warn(`${primitive.path} has no positions, and is left out`);
    }
    return made;
  });

  private material(primitive: Json): Material {
    const mappings = primitive.extension(VARIANTS).get('mappings').items();
    const mapping = mappings.find((item) =>
      item
        .get('variants')
        .items()
        .some((index) => index.count() === this.variant),
    );
    const reference = (mapping ?? primitive).get('material');
    return this.materialFor(
      reference.exists ? reference.itemOf(this.json.get('materials')) : this.json.get('the default material'),
    );
  }

  private async primitive(primitive: Json, shared: MeshOptions): Promise<Mesh> {
    const data = await this.arrays.primitive(primitive);
    const listed = primitive.get('mode').choice(TOPOLOGIES, 4);
    // Draco gives a plain list, whatever the triangles were before.
    const topology = primitive.extension(DRACO).exists ? TOPOLOGIES[4] : listed;
    const options: MeshOptions = { ...shared, mode: topology.mode, material: this.material(primitive) };
    for (const { semantic, option, types } of ATTRIBUTES) options[option] = await data.attribute(semantic, types);
    Object.assign(options, await influenceOptions(data), await morphOptions(primitive, data));
    try {
      return new Mesh(this.context.staging, {
        ...options,
        indices: asList(topology, await data.indices(), data.vertexCount),
      });
    } catch (error) {
      throw error instanceof NinuaError && error.code === 'INVALID_MESH'
        ? primitive.error(`is invalid: ${error.message}`)
        : error;
    }
  }
}
