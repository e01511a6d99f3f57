/** A prototype is a geometry with a material. Every object that draws that pair is an instance of it. */
import type { BufferGeometry } from 'three';
import { type DataArray, Mesh, type Node, Surface } from '../../index.js';
import type { Context } from '../context.js';
import { arrayOf, attributeOf, vertexCountOf } from '../geometry/attributes.js';
import { deformationOf } from '../geometry/deformation.js';
import { Expansion, isInstanced } from '../geometry/expansion.js';
import { indicesOf, modeOf, type Range, type Topology } from '../geometry/primitives.js';
import { type AnyMaterial, materialOf } from '../materials/materials.js';
import type { Key, NodeCache, Settings } from '../node-cache.js';
import { shadersOf } from '../shaders/shaders.js';
import { unsupported } from '../unsupported.js';
import type { RenderItem } from './render-list.js';

/** Whether an item's instances are written out as one geometry, for a shader that places them by itself. */
export function isExpanded({ object, geometry, material }: RenderItem): boolean {
  return 'isShaderMaterial' in material && isInstanced(object, geometry);
}

function blackOf(resources: NodeCache, geometry: BufferGeometry): DataArray {
  const count = vertexCountOf(geometry);
  return arrayOf(resources, geometry, 'black', count, () => new Float32Array(count * 3));
}

function settingsOf(
  item: RenderItem,
  range: Range,
  use: string,
  key: Key,
  prototypes: NodeCache,
  context: Context,
): Settings<Mesh> {
  const { object, geometry, topology, side, shaded } = item;
  const material: AnyMaterial = item.material;
  const { resources } = context;
  const { attributes, morphAttributes } = geometry;
  const skinned = 'isSkinnedMesh' in object;
  const expansion = isExpanded(item) ? new Expansion(resources, object, geometry) : undefined;
  if (expansion && (skinned || morphAttributes.position))
    unsupported('a skin or morph targets on instances with a ShaderMaterial');
  if (!expansion && 'isInstancedBufferGeometry' in geometry)
    unsupported('InstancedBufferGeometry without a ShaderMaterial');
  if (!attributes.position) unsupported('a geometry that has no positions');
  if (shaded && 'isSprite' in object) unsupported('a sprite with a shader');

  const array = (name: string, size: number, wanted: unknown = true): DataArray | null => {
    if (!wanted || !attributes[name]) return null;
    return expansion?.attribute(name, attributes[name], size) ?? attributeOf(resources, geometry, name, size);
  };
  const smooth = shaded || topology !== 'triangles' || !material.flatShading;
  const expanded = expansion?.indices(topology, range);
  const { indices, ...surface } = expanded
    ? { indices: expanded, start: 0, length: expanded.length }
    : indicesOf(resources, geometry, topology, range);
  // WebGL reads a missing attribute as 0, and three.js gives another default only to a ShaderMaterial.
  const isBlack = material.vertexColors && !('isShaderMaterial' in material);
  const tangents = array('tangent', 4, smooth);
  return {
    mode: modeOf(topology),
    positions: array('position', 3),
    normals: array('normal', 3, smooth),
    tangents,
    uvs: array('uv', 2),
    uvs1: array('uv1', 2),
    colors:
      array(
        'color',
        attributes.color?.itemSize === 4 ? 4 : 3,
        material.vertexColors || 'isShaderMaterial' in material,
      ) ?? (isBlack ? blackOf(resources, geometry) : null),
    indices,
    ...deformationOf(resources, geometry, skinned),
    surface: prototypes.following<Surface>(
      geometry,
      `surface ${key}`,
      (parent) => new Surface(parent),
      () => surface,
    ),
    material: materialOf(
      material,
      { side, inTurn: item.inTurn, receiveShadow: object.receiveShadow, tangents: tangents !== null, shaded },
      context,
    ),
    shaders: shadersOf(item, expansion, `${geometry.id} ${use}`, context),
  };
}

const TOPOLOGIES: readonly Topology[] = ['triangles', 'lines', 'points', 'strip', 'loop', 'wireframe'];
/** The ways to use one material: by topology, side and four flags. */
const VARIANTS = TOPOLOGIES.length * 3 * 16;
const newMesh = (parent: Node): Mesh => new Mesh(parent);

/** `part` tells apart the ranges of one geometry. */
export function prototypeOf(
  item: RenderItem,
  range: Range,
  part: number,
  prototypes: NodeCache,
  context: Context,
): Mesh {
  const { object, geometry, material, group, topology, shaded, tinted } = item;
  // A callback may give each object other uniforms.
  const own =
    shaded &&
    (isExpanded(item) || Object.hasOwn(object, 'onBeforeRender') || Object.hasOwn(material, 'onBeforeRender'));
  const flags = [item.inTurn, object.receiveShadow, tinted, 'isSkinnedMesh' in object];
  const variant = flags.reduce((sum, flag) => 2 * sum + (flag ? 1 : 0), TOPOLOGIES.indexOf(topology) * 3 + item.side);
  const use = (material as unknown as { id: number }).id * VARIANTS + variant;
  const key = own || group || part ? `${use} ${item.key} ${part} ${own && object.id}` : use;
  // A shader's variables follow the camera, the lights and the program's uniforms, and are worked out for every frame.
  const revision = shaded ? undefined : [context.revisions.of(geometry, material), range.start, range.count];
  return prototypes.following(
    geometry,
    key,
    newMesh,
    () => settingsOf(item, range, `${variant} ${own && object.id}`, key, prototypes, context),
    revision,
  );
}
