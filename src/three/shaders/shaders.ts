/** The `Shaders` that draw a geometry with a `ShaderMaterial`, or with a built-in material that needs its GLSL. */
import * as THREE from 'three';
import { type DataArray, Shaders } from '../../index.js';
import type { Context } from '../context.js';
import { attributeOf, vertexCountOf } from '../geometry/attributes.js';
import type { Expansion } from '../geometry/expansion.js';
import type { AnyMaterial } from '../materials/materials.js';
import { textureOf, uvMatrixOf } from '../materials/textures.js';
import type { RenderItem } from '../mirror/render-list.js';
import type { Settings } from '../node-cache.js';
import { unsupported } from '../unsupported.js';
import { builtInProgram, builtInShaderName, type Program } from './built-in-shaders.js';
import { fogUniforms, lightUniforms, NO_LIGHTS } from './frame-uniforms.js';
import { type Defines, type Recipe, sourceOf, toneMappingName } from './source.js';
import { declarationsOf, variablesOf } from './variables.js';

/** A mesh's own arrays give these, so that they follow its skin and morph targets. */
const MESH_ATTRIBUTES = ['position', 'normal', 'tangent', 'uv', 'uv1', 'color'];

const DISPLACEMENT = `uniform sampler2D heights; uniform mat3 transform; uniform vec2 range; uniform bool secondUv;
  void main() {
    float height = texture2D(heights, (transform * vec3(secondUv ? uv1 : uv, 1)).xy).r * range.x + range.y;
    materialNormal = flatShaded ? vec3(0) : normal;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position + normalize(along) * height, 1);
  }`;

export function isShaded(material: THREE.Material, { portable }: Context): boolean {
  if ('isNodeMaterial' in material) unsupported('a node material');
  return 'isShaderMaterial' in material || builtInShaderName(material, portable) !== undefined;
}

function customProgram(material: THREE.ShaderMaterial, { portable }: Context): Program {
  if (material.uniformsGroups.length > 0) unsupported('uniformsGroups');
  if (portable && material.lights) unsupported('a ShaderMaterial with lights, in toScene,');
  const uniforms = Object.fromEntries(
    Object.entries(material.uniforms).map(([name, uniform]) => [name, uniform?.value]),
  );
  const { map } = material as { map?: unknown };
  return {
    vertex: material.vertexShader,
    fragment: material.fragmentShader,
    defines: { USE_MAP: map ? '' : false },
    uniforms,
    lit: material.lights,
  };
}

/** The defines that any material gets from its settings. */
function commonDefines(
  { object, geometry, material, side, tinted }: RenderItem,
  expanded: boolean,
  { scene, output }: Context,
): Defines {
  const { attributes } = geometry;
  const fog = (material as AnyMaterial).fog && scene.fog;
  const flags = {
    USE_FOG: fog,
    FOG_EXP2: fog && 'density' in fog,
    USE_COLOR: material.vertexColors,
    USE_COLOR_ALPHA: material.vertexColors && attributes.color?.itemSize === 4,
    USE_INSTANCING: expanded && 'isInstancedMesh' in object,
    USE_INSTANCING_COLOR: tinted,
    USE_ALPHATEST: material.alphaTest > 0,
    USE_SHADOWMAP: output.shadows,
    SHADOWMAP_TYPE_PCF: output.shadows,
    HAS_NORMAL: attributes.normal,
    DOUBLE_SIDED: side === THREE.DoubleSide,
    FLIP_SIDED: side === THREE.BackSide,
    PREMULTIPLIED_ALPHA: material.premultipliedAlpha,
    OPAQUE: !material.transparent && material.blending === THREE.NormalBlending && !material.alphaToCoverage,
  };
  // The value makes each of them true to `sourceOf`, as well as defined.
  return Object.fromEntries(Object.entries(flags).map(([name, set]) => [name, set ? 1 : false]));
}

function shadedSettings(
  item: RenderItem,
  expansion: Expansion | undefined,
  key: string,
  context: Context,
): Settings<Shaders> {
  const { object, geometry, material, side } = item;
  const { resources, output, portable } = context;
  const name = 'isShaderMaterial' in material ? undefined : builtInShaderName(material, portable);
  const program = name
    ? builtInProgram(name, material, geometry, side, context)
    : customProgram(material as THREE.ShaderMaterial, context);
  const lights = program.lit ? lightUniforms(context) : NO_LIGHTS;
  const raw = 'isRawShaderMaterial' in material;
  const recipe: Recipe = {
    vertex: program.vertex,
    fragment: program.fragment,
    raw,
    defines: {
      ...(!raw && { ...commonDefines(item, expansion !== undefined, context), ...program.defines }),
      ...material.defines,
    },
    counts: { ...lights.counts, UNION_CLIPPING_PLANES: 0 },
    shadows: lights.shadows,
    toneMapping: toneMappingName(material, output),
    srgb: output.srgb,
    captured: output.captured,
    expanded: expansion !== undefined,
  };
  const { vertex, fragment, declarations } = resources.versioned(material, `source ${key}`, recipe, () => {
    const [vertex, fragment] = [sourceOf(recipe, 'vertex'), sourceOf(recipe, 'fragment')];
    return { vertex, fragment, declarations: declarationsOf(vertex, fragment), destroy(): void {} };
  });

  const uniforms = {
    ...program.uniforms,
    ...lights.uniforms,
    ...((material as AnyMaterial).fog && fogUniforms(context)),
    ...(recipe.toneMapping && { toneMappingExposure: output.exposure }),
    receiveShadow: object.receiveShadow,
    ninuaExposure: output.exposure,
    ninuaViewportOrigin: [output.viewport.x, output.viewport.y, 0, 0],
    ninuaVertexCount: vertexCountOf(geometry),
  };
  const variables = variablesOf(uniforms, declarations, resources);
  const { instanceMatrix, instanceColor } = object as Partial<THREE.InstancedMesh>;
  const attributes = {
    ...geometry.attributes,
    ...(expansion && { instanceMatrix, instanceColor }),
  } as typeof geometry.attributes;
  for (const name of declarations.attributes) {
    const attribute = attributes[name];
    if (!attribute || MESH_ATTRIBUTES.includes(name)) continue;
    const { itemSize } = attribute;
    variables[name] =
      expansion?.attribute(name, attribute, itemSize) ??
      (attributeOf(resources, geometry, name, itemSize) as DataArray);
  }
  return { vertex, fragment, variables };
}

/** A flat-shaded mesh is given no normals, so the shader gets them as an attribute of its own. */
function displacementSettings({ geometry, material }: RenderItem, { resources }: Context): Settings<Shaders> {
  const { displacementMap, displacementScale, displacementBias, flatShading } = material as THREE.MeshStandardMaterial;
  const map = displacementMap as THREE.Texture;
  const along = flatShading && attributeOf(resources, geometry, 'normal', 3);
  return {
    vertex: `const bool flatShaded = ${flatShading};\n${along ? 'attribute vec3 along;' : '#define along normal'}\n${DISPLACEMENT}`,
    fragment: null,
    variables: {
      heights: textureOf(resources, map, 'shader'),
      transform: uvMatrixOf(map),
      range: [displacementScale, displacementBias],
      secondUv: map.channel === 1,
      ...(along && { along }),
    },
  };
}

/** `key` tells apart the uses of one material that need different shaders or variables. */
export function shadersOf(
  item: RenderItem,
  expansion: Expansion | undefined,
  key: string,
  context: Context,
): Shaders | null {
  const { material, shaded } = item;
  if (!shaded && !(material as AnyMaterial).displacementMap) return null;
  return context.resources.following(
    material,
    `shaders ${key}`,
    (parent) => new Shaders(parent, { name: material.name || material.type }),
    () => (shaded ? shadedSettings(item, expansion, key, context) : displacementSettings(item, context)),
  );
}
