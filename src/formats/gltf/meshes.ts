import { NinuaError } from '../../errors.js';
import { CORNERS } from '../../scene/geometry/geometry.js';
import type { DataArray } from '../../scene/nodes/data-array.js';
import { Material } from '../../scene/nodes/materials/material.js';
import { Mesh, type MeshOptions } from '../../scene/nodes/mesh.js';
import type { Splats } from '../../scene/nodes/splats.js';
import type { LoadContext } from '../load-context.js';
import { onceEach } from './buffers.js';
import { DRACO } from './compression.js';
import { influenceOptions, morphOptions, type UvSemantics } from './deformation.js';
import type { Json } from './json.js';
import { materialOptions } from './materials.js';
import type { Made } from './pointers.js';
import type { ArrayReader } from './primitive-data.js';
import type { TextureLibrary, UvSets } from './textures.js';
import { TOPOLOGIES, type Topology } from './topology.js';

export const VARIANTS = 'KHR_materials_variants';
export const SPLATTING = 'KHR_gaussian_splatting';

const ATTRIBUTES = [
  { semantic: 'POSITION', option: 'positions', types: ['VEC3'] },
  { semantic: 'NORMAL', option: 'normals', types: ['VEC3'] },
  { semantic: 'TANGENT', option: 'tangents', types: ['VEC4'] },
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
    private readonly textures: TextureLibrary,
    private readonly made: Made,
    private readonly variant: number | undefined,
    private readonly context: LoadContext,
  ) {}

  private readonly materialFor = onceEach((source) => {
    const uvSets: UvSets = [];
    const material = new Material(this.context.staging, materialOptions(source, this.textures.using(uvSets)));
    const [uvs, uvs1] = [0, 1].map((place) => `TEXCOORD_${uvSets[place] ?? place}`);
    return { material: this.made.add(source.path, material), semantics: { uvs, uvs1 } };
  });

  /** One `Mesh` or `Splats` for each primitive. */
  readonly get = onceEach(async (mesh): Promise<(Mesh | Splats)[]> => {
    const made: (Mesh | Splats)[] = [];
    const morphWeights = mesh
      .get('weights')
      .items()
      .map((weight) => weight.number());
    for (const primitive of mesh.get('primitives').items()) {
      if (primitive.get('attributes').get('POSITION').exists)
        made.push(
          (await this.splats(primitive, mesh.name)) ??
            (await this.primitive(primitive, { name: mesh.name, morphWeights })),
        );
      else this.context.warn(`${primitive.path} has no positions, and is left out`);
    }
    return made;
  });

  private async splats(primitive: Json, name: string): Promise<Splats | undefined> {
    if (!primitive.extension(SPLATTING).exists) return undefined;
    const splats = await (await import('./splats.js')).readSplats(primitive, SPLATTING, this.arrays, this.context);
    return splats && Object.assign(splats, { name });
  }

  private material(primitive: Json): { material: Material; semantics: UvSemantics } {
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
    const { material, semantics } = this.material(primitive);
    const options: MeshOptions = { ...shared, mode: topology.mode, material };
    for (const { semantic, option, types } of ATTRIBUTES) options[option] = await data.attribute(semantic, types);
    for (const option of ['uvs', 'uvs1'] as const) options[option] = await data.attribute(semantics[option], ['VEC2']);
    Object.assign(options, await influenceOptions(data), await morphOptions(primitive, data, semantics));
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
