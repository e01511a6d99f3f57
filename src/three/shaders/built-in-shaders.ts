/**
 * Some of three.js's materials have no counterpart in ninua. Their GLSL is taken from the three.js that is installed,
 * and runs as any custom shader does. This file gives it the defines and uniforms that `WebGLRenderer` would.
 */
import * as THREE from 'three';
import type { Context } from '../context.js';
import { imageLightOf, lookupMatrix } from '../materials/environments.js';
import { isFloat } from '../materials/images.js';
import type { AnyMaterial } from '../materials/materials.js';
import { uvMatrixOf } from '../materials/textures.js';
import { unsupported } from '../unsupported.js';
import type { Defines } from './source.js';

/** By the flag that marks a class, most special first: its shader, and which settings call for that. */
const SHADERS: [flag: string, shader: string, needed: true | string[]][] = [
  ['isMeshStandardMaterial', 'physical', []],
  ['isMeshBasicMaterial', 'basic', ['envMap', 'lightMap', 'aoMap']],
  ['isMeshLambertMaterial', 'lambert', ['envMap']],
  ['isMeshPhongMaterial', 'phong', ['envMap', 'aoMap']],
  ['isMeshToonMaterial', 'toon', true],
  ['isMeshMatcapMaterial', 'matcap', true],
  ['isMeshNormalMaterial', 'normal', true],
  ['isMeshDepthMaterial', 'depth', true],
  ['isShadowMaterial', 'shadow', true],
  ['isLineDashedMaterial', 'dashed', true],
  ['isLineBasicMaterial', 'basic', []],
  ['isPointsMaterial', 'points', true],
  ['isSpriteMaterial', 'sprite', []],
];
/** These follow the lights or the picture's size, so `toScene` gives the nearest of ninua's materials in their place. */
const NOT_PORTABLE = ['lambert', 'phong', 'toon', 'shadow', 'points'];
const MAPS = [
  'map',
  'alphaMap',
  'aoMap',
  'lightMap',
  'bumpMap',
  'normalMap',
  'displacementMap',
  'emissiveMap',
  'specularMap',
] as const;
const COMBINATIONS = {
  [THREE.MultiplyOperation]: 'MULTIPLY',
  [THREE.MixOperation]: 'MIX',
  [THREE.AddOperation]: 'ADD',
};
const REFRACTING: number[] = [THREE.CubeRefractionMapping, THREE.EquirectangularRefractionMapping];
/** ninua's level of detail for a roughness of 1. */
const ROUGHEST_LEVEL = 8;

/** The name of a material's shader in `ShaderLib`, or undefined if ninua's own kernels shade it. */
export function builtInShaderName(material: THREE.Material, portable: boolean): string | undefined {
  const [, name, needed] = SHADERS.find(([flag]) => flag in material) ?? unsupported(material.type);
  if (portable && NOT_PORTABLE.includes(name)) return undefined;
  // Only shaders read floats, as of a panorama on a dome.
  const { map } = material as AnyMaterial;
  if (!portable && 'isMeshBasicMaterial' in material && map && isFloat(map)) return name;
  return needed === true || needed.some((setting) => Reflect.get(material, setting)) ? name : undefined;
}

export interface Program {
  readonly vertex: string;
  readonly fragment: string;
  readonly defines: Defines;
  readonly uniforms: Record<string, unknown>;
  readonly lit: boolean;
}

function addEnvironment({ defines, uniforms }: Program, material: AnyMaterial, { scene }: Context): void {
  const light = imageLightOf(material, scene);
  const texture = light?.texture ?? material.envMap;
  if (!texture?.version) return;
  Object.assign(defines, {
    USE_ENVMAP: '',
    [light ? 'ENVMAP_TYPE_PMREM' : 'ENVMAP_TYPE_CUBE']: '',
    ENVMAP_MAX_LOD: `${ROUGHEST_LEVEL}.0`,
    [REFRACTING.includes(texture.mapping) ? 'ENVMAP_MODE_REFRACTION' : 'ENVMAP_MODE_REFLECTION']: '',
    [`ENVMAP_BLENDING_${COMBINATIONS[material.combine ?? THREE.MultiplyOperation]}`]: '',
  });
  const envMapRotation = lookupMatrix(texture, light?.rotation ?? (material.envMapRotation as THREE.Euler));
  Object.assign(uniforms, { envMap: texture, envMapRotation, flipEnvMap: 1, envMapIntensity: light?.intensity ?? 1 });
}

export function builtInProgram(
  name: string,
  material: AnyMaterial,
  geometry: THREE.BufferGeometry,
  side: THREE.Side,
  context: Context,
): Program {
  const { vertexShader, fragmentShader, uniforms: declared } = THREE.ShaderLib[name];
  const { attributes } = geometry;
  const { pixelRatio, height } = context.output;
  const {
    size = 1,
    scale = 1,
    dashSize = 0,
    gapSize = 0,
    sizeAttenuation,
    matcap,
    gradientMap,
    depthPacking,
  } = material as unknown as Record<string, number>;
  const facing = side === THREE.BackSide ? -1 : 1;
  const flags = {
    FLAT_SHADED: !material.wireframe && (material.flatShading || (!attributes.normal && !material.normalMap)),
    USE_NORMALMAP_TANGENTSPACE: material.normalMap && material.normalMapType === THREE.TangentSpaceNormalMap,
    USE_NORMALMAP_OBJECTSPACE: material.normalMap && material.normalMapType === THREE.ObjectSpaceNormalMap,
    USE_TANGENT: material.normalMap && attributes.tangent && !material.flatShading,
    USE_POINTS_UV: name === 'points' && attributes.uv && (material.map || material.alphaMap),
    USE_SIZEATTENUATION: sizeAttenuation,
    USE_MATCAP: matcap,
    USE_GRADIENTMAP: gradientMap,
  };
  const program: Program = {
    vertex: vertexShader,
    fragment: fragmentShader,
    lit: 'directionalLights' in declared,
    defines: {
      ...Object.fromEntries(Object.entries(flags).map(([flag, set]) => [flag, set ? '' : false])),
      DEPTH_PACKING: depthPacking,
    },
    uniforms: {
      // Most uniforms have the name of their setting.
      ...Object.fromEntries(Object.keys(declared).map((uniform) => [uniform, Reflect.get(material, uniform)])),
      envMapRotation: undefined,
      diffuse: material.color,
      emissive: material.emissive?.clone().multiplyScalar(material.emissiveIntensity ?? 1),
      shininess: Math.max(material.shininess ?? 0, 1e-4),
      bumpScale: facing * (material.bumpScale ?? 1),
      normalScale: material.normalScale?.clone().multiplyScalar(facing),
      size: size * pixelRatio,
      scale: name === 'points' ? height / 2 : scale,
      totalSize: dashSize + gapSize,
      uvTransform: material.map && uvMatrixOf(material.map),
    },
  };
  for (const map of MAPS) {
    const texture = material[map];
    if (!texture) continue;
    program.defines[`USE_${map.toUpperCase()}`] = '';
    program.defines[`${map.toUpperCase()}_UV`] = `uv${texture.channel || ''}`;
    program.uniforms[`${map}Transform`] = uvMatrixOf(texture);
  }
  addEnvironment(program, material, context);
  return program;
}
