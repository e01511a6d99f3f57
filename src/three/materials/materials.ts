/** Translates the three.js materials that ninua's own kernels can shade. The others go through shaders/. */
import * as THREE from 'three';
import { type BaseMaterial, type Color, Material, PhongMaterial, type Texture } from '../../index.js';
import type { Context } from '../context.js';
import type { Settings } from '../node-cache.js';
import { about, unsupported } from '../unsupported.js';
import { checkMaterial, drawStateOf } from './draw-state.js';
import { environmentOf, imageLightOf, lookupMatrix } from './environments.js';
import { textureOf } from './textures.js';

/** Any of three.js's materials, with the settings of all. Each has only some. */
export type AnyMaterial = THREE.Material &
  Partial<
    Omit<THREE.MeshPhysicalMaterial, keyof THREE.Material> &
      Pick<THREE.MeshPhongMaterial, 'specular' | 'specularMap' | 'shininess' | 'combine' | 'refractionRatio'>
  >;

/** How a mesh uses a material. */
export interface MaterialUse {
  /** The one being drawn, since a transparent material's back is drawn before its front. */
  readonly side: THREE.Side;
  /** Whether it must wait for its turn even if it is plain and opaque. */
  readonly inTurn: boolean;
  readonly receiveShadow: boolean;
  /** Whether the geometry has tangents of its own. */
  readonly tangents: boolean;
  /** Whether a shader gives the colour. */
  readonly shaded: boolean;
}

type MapOf = (texture: THREE.Texture | null | undefined) => Texture | null;

const fraction = (value = 0): number => Math.min(Math.max(value, 0), 1);
const BLACK = new THREE.Color(0);

export function colorOf({ r, g, b }: THREE.Color = BLACK, intensity = 1): Color {
  // Frozen, so that a bright colour is not refused as bytes.
  return Object.freeze([Math.max(r * intensity, 0), Math.max(g * intensity, 0), Math.max(b * intensity, 0)] as const);
}

function isLit(material: THREE.Material): boolean {
  return 'emissive' in material;
}

/** ninua takes green to run against v, as glTF does, where it works tangents out. three.js takes it to run with v. */
function normalMapping(material: AnyMaterial, { tangents }: MaterialUse, map: MapOf): Settings<BaseMaterial> {
  const { normalMap, normalScale, clearcoatNormalMap, clearcoatNormalScale } = material;
  if (normalMap && material.normalMapType === THREE.ObjectSpaceNormalMap) unsupported('an object-space normal map');
  const [texture, scale] = normalMap ? [normalMap, normalScale] : [clearcoatNormalMap, clearcoatNormalScale];
  let [x, y] = texture && scale ? [scale.x, scale.y] : [1, 1];
  if (texture && !tangents) [x, y] = [x * Math.sign(texture.repeat.x), -y * Math.sign(texture.repeat.y)];
  return { normalMap: map(normalMap), normalScale: x, normalScaleY: x === 0 ? 1 : y / x };
}

function lighting(material: AnyMaterial, use: MaterialUse, context: Context, map: MapOf): Settings<BaseMaterial> {
  const { resources, scene, portable } = context;
  const light = portable ? undefined : imageLightOf(material, scene);
  const bumps = material.normalMap ? null : map(material.bumpMap);
  return {
    ...normalMapping(material, use, map),
    emissiveMap: map(material.emissiveMap),
    [portable ? 'bumpMap' : 'screenBumpMap']: bumps,
    bumpScale: material.bumpScale ?? 1,
    receiveShadow: use.receiveShadow,
    lightMap: map(material.lightMap),
    lightMapIntensity: Math.max(material.lightMapIntensity ?? 1, 0),
    environment: environmentOf(resources, light?.texture),
    environmentIntensity: Math.max(light?.intensity ?? 0, 0),
    environmentMatrix: light ? lookupMatrix(light.texture, light.rotation).elements : null,
  };
}

/** Older releases keep both ends in one array, and newer ones warn when it is read. */
function filmThicknessOf(material: THREE.MeshPhysicalMaterial): number[] {
  const ends = ['Minimum', 'Maximum'].map((end) => Reflect.get(material, `iridescenceThickness${end}`));
  return ends[0] === undefined ? [...Reflect.get(material, 'iridescenceThicknessRange')] : ends;
}

function physicalLayers(material: THREE.MeshPhysicalMaterial, map: MapOf): Settings<Material> {
  for (const name of ['diffuseRoughness', 'retroreflectivity']) if (Reflect.get(material, name) > 0) unsupported(name);
  return {
    ior: Math.max(material.ior, 1),
    specular: fraction(material.specularIntensity),
    specularMap: map(material.specularIntensityMap),
    specularColor: colorOf(material.specularColor),
    specularColorMap: map(material.specularColorMap),
    clearcoat: fraction(material.clearcoat),
    clearcoatMap: map(material.clearcoatMap),
    clearcoatRoughness: fraction(material.clearcoatRoughness),
    clearcoatRoughnessMap: map(material.clearcoatRoughnessMap),
    clearcoatNormalMap: map(material.clearcoatNormalMap),
    clearcoatNormalScale: material.clearcoatNormalScale.x,
    sheenColor: colorOf(material.sheenColor, material.sheen),
    sheenColorMap: map(material.sheenColorMap),
    sheenRoughness: fraction(material.sheenRoughness),
    sheenRoughnessMap: map(material.sheenRoughnessMap),
    transmission: fraction(material.transmission),
    transmissionMap: map(material.transmissionMap),
    thickness: Math.max(material.thickness, 0),
    thicknessMap: map(material.thicknessMap),
    attenuationColor: colorOf(material.attenuationColor),
    attenuationDistance: material.attenuationDistance || Infinity,
    dispersion: Math.max(material.dispersion, 0),
    iridescence: fraction(material.iridescence),
    iridescenceMap: map(material.iridescenceMap),
    iridescenceIor: Math.max(material.iridescenceIOR, 1),
    iridescenceThickness: filmThicknessOf(material),
    iridescenceThicknessMap: map(material.iridescenceThicknessMap),
    anisotropy: fraction(material.anisotropy),
    anisotropyMap: map(material.anisotropyMap),
    anisotropyRotation: THREE.MathUtils.radToDeg(material.anisotropyRotation),
  };
}

function phong(material: AnyMaterial, map: MapOf): Settings<PhongMaterial> {
  return {
    diffuseColor: colorOf(material.color),
    alpha: fraction(material.opacity),
    diffuseMap: map(material.map),
    emissiveColor: colorOf(material.emissive, material.emissiveIntensity),
    specularColor: colorOf(material.specular),
    specularMap: map(material.specularMap),
    shininess: Math.max(material.shininess ?? 0, 1e-4),
  };
}

/** A material without roughness is Lambert's: the physical one with its reflection turned off. */
function physical(material: AnyMaterial, map: MapOf): Settings<Material> {
  const surface = {
    baseColor: Object.freeze([...colorOf(material.color ?? new THREE.Color()), fraction(material.opacity)]),
    baseColorMap: map(material.map),
  };
  if (!isLit(material))
    return { ...surface, unlit: true, shadowCatcher: 'isShadowMaterial' in material ? 'mask' : null };
  return {
    ...surface,
    emissive: colorOf(material.emissive, material.emissiveIntensity),
    occlusionMap: map(material.aoMap),
    occlusionStrength: fraction(material.aoMapIntensity),
    metallic: fraction(material.metalness),
    metallicRoughnessMap: map(material.metalnessMap),
    roughness: fraction(material.roughness ?? 1),
    roughnessMap: map(material.roughnessMap),
    specular: Number('isMeshStandardMaterial' in material),
    ...('isMeshPhysicalMaterial' in material && physicalLayers(material as THREE.MeshPhysicalMaterial, map)),
  };
}

function settingsOf(material: AnyMaterial, use: MaterialUse, context: Context): Settings<Material | PhongMaterial> {
  checkMaterial(material);
  const { resources, output, portable } = context;
  const state = drawStateOf(material, use, context);
  // Ray queries and the path tracer run no shaders, and see this much.
  if (use.shaded && !portable) return { ...state, unlit: true, alphaMode: 'opaque' };
  const map: MapOf = (texture) => textureOf(resources, texture);
  return {
    ...state,
    ...('isMeshPhongMaterial' in material ? phong(material, map) : physical(material, map)),
    ...(isLit(material) && lighting(material, use, context, map)),
    alphaMap: textureOf(resources, material.alphaMap, 'alpha map'),
    toneMapped: material.toneMapped || output.captured,
    fog: material.fog ?? false,
  };
}

export function materialOf(material: THREE.Material, use: MaterialUse, context: Context): Material | PhongMaterial {
  const type = 'isMeshPhongMaterial' in material ? PhongMaterial : Material;
  try {
    return context.resources.following<Material | PhongMaterial>(
      material,
      Object.values(use).join(),
      (parent) => new type(parent, { name: material.name }),
      () => settingsOf(material, use, context),
    );
  } catch (error) {
    throw about(material, error);
  }
}
