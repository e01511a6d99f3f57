/** Translates each material class into the inputs of the one shading model. */

import { type Clipping, clippingsOf } from '../frame/clip-planes.js';
import { hasAlpha } from '../image/texels.js';
import type { DataOf } from '../kernel/index.js';
import type { Color } from '../math/color.js';
import { clamp, log, sinCos } from '../math/elementary.js';
import type { Panorama } from '../scene/nodes/environment.js';
import type { BaseMaterial } from '../scene/nodes/materials/base-material.js';
import { DEFAULT_MATERIAL } from '../scene/nodes/materials/default-material.js';
import { type DrawState, drawStateOf } from '../scene/nodes/materials/draw-state.js';
import { Material } from '../scene/nodes/materials/material.js';
import type { PhongMaterial } from '../scene/nodes/materials/phong-material.js';
import type { Texture } from '../scene/nodes/materials/texture.js';
import type { FactorName, MapName, MaterialFeatures, MaterialRecord } from '../shading/material-record.js';
import type { TexelForm } from '../shading/textures/texel-forms.js';

export interface MapSpec {
  readonly texture: Texture;
  readonly channels: readonly number[];
  readonly content: TexelForm['content'];
}

export interface MaterialSpec {
  readonly unlit: boolean;
  readonly alphaMode: MaterialFeatures['alphaMode'];
  readonly doubleSided: boolean;
  readonly shadowCatcher?: MaterialFeatures['shadowCatcher'];
  readonly backSide?: boolean;
  readonly shadowSide?: BaseMaterial['shadowSide'];
  /** The material's own clip planes, and whether it is spared the scene's. */
  readonly clippings?: readonly Clipping[];
  readonly sparedByScene?: boolean;
  readonly drawState?: DrawState | undefined;
  readonly webgl?: MaterialFeatures['webgl'];
  readonly environment?: Panorama | undefined;
  readonly factors: { [Name in FactorName]?: number | readonly number[] | undefined };
  readonly maps: { [Name in MapName]?: MapSpec | undefined };
  readonly settings?: DataOf<typeof MaterialRecord>;
}

const [RED, GREEN, BLUE, ALPHA] = [[0], [1], [2], [3]];
const RGB = [0, 1, 2];

function mapOf(texture: Texture | null, channels: readonly number[], usual: MapSpec['content']): MapSpec | undefined {
  if (!texture?.image) return undefined;
  return { texture, channels, content: texture.type === 'auto' || usual === 'height' ? usual : texture.type };
}

const colorMap = (texture: Texture | null, channels = RGB): MapSpec | undefined => mapOf(texture, channels, 'color');
const dataMap = (texture: Texture | null, channels: number[]): MapSpec | undefined => mapOf(texture, channels, 'data');

function tint(color: Color, factor = 1): number[] {
  return RGB.map((channel) => color[channel] * factor);
}

function reflectanceOf(ior: number): number {
  const ratio = (ior - 1) / (ior + 1);
  return ratio * ratio;
}

/** For meshes that have no material. */
export const DEFAULT_SPEC: MaterialSpec = {
  unlit: false,
  alphaMode: 'opaque',
  doubleSided: false,
  factors: { ...DEFAULT_MATERIAL, alpha: 1, metallic: 0, emissive: [0, 0, 0] },
  maps: {},
};

export function flatColorSpec(color: Color): MaterialSpec {
  const alpha = Math.min(color[3] ?? 1, 1);
  return {
    unlit: true,
    alphaMode: alpha < 1 ? 'blend' : 'opaque',
    doubleSided: true,
    factors: { baseColor: tint(color), alpha },
    maps: {},
  };
}

type Inputs = Pick<MaterialSpec, 'factors' | 'maps' | 'settings'>;

/** glTF's way to say "all is reflected" is an index of 0, which stands for an infinite one. */
const HIGHEST_IOR = 1000;

/** The optional layers that a material uses. Each gives nothing if it would have no effect. */
const LAYERS: ((material: Material) => Inputs | false)[] = [
  (material) =>
    !!material.glossinessMap?.image && {
      factors: { glossiness: 1 - material.roughness },
      maps: { glossiness: colorMap(material.glossinessMap, ALPHA), roughness: undefined },
    },
  (material) =>
    material.clearcoat > 0 && {
      factors: { clearcoat: material.clearcoat, clearcoatRoughness: material.clearcoatRoughness },
      maps: {
        clearcoat: dataMap(material.clearcoatMap, RED),
        clearcoatRoughness: dataMap(material.clearcoatRoughnessMap, GREEN),
        clearcoatNormal: dataMap(material.clearcoatNormalMap, RGB),
      },
      settings: { clearcoatNormalScale: material.clearcoatNormalScale },
    },
  (material) =>
    tint(material.sheenColor).some(Boolean) && {
      factors: { sheen: tint(material.sheenColor), sheenRoughness: material.sheenRoughness },
      maps: { sheen: colorMap(material.sheenColorMap), sheenRoughness: colorMap(material.sheenRoughnessMap, ALPHA) },
    },
  (material) =>
    material.transmission > 0 && {
      factors: { transmission: material.transmission },
      maps: { transmission: dataMap(material.transmissionMap, RED) },
      settings: { ior: material.ior || HIGHEST_IOR },
    },
  (material) =>
    material.diffuseTransmission > 0 && {
      factors: {
        diffuseTransmission: material.diffuseTransmission,
        diffuseTransmissionColor: tint(material.diffuseTransmissionColor),
      },
      maps: {
        diffuseTransmission: dataMap(material.diffuseTransmissionMap, ALPHA),
        diffuseTransmissionColor: colorMap(material.diffuseTransmissionColorMap),
      },
    },
  ({ transmission, diffuseTransmission, thickness, thicknessMap, dispersion, attenuationColor, attenuationDistance }) =>
    (transmission + diffuseTransmission) * thickness > 0 && {
      factors: { thickness, dispersion: dispersion || undefined },
      maps: { thickness: dataMap(thicknessMap, GREEN) },
      settings: {
        absorption: tint(attenuationColor).map((left) =>
          Math.max(log(clamp(left, 1e-30, 1)) / (Math.LN2 * attenuationDistance), -1e30),
        ),
      },
    },
  ({
    iridescence,
    iridescenceMap,
    iridescenceIor,
    iridescenceThickness: [thinnestFilm, thickestFilm],
    iridescenceThicknessMap,
  }) =>
    iridescence > 0 && {
      factors: { iridescence },
      maps: { iridescence: dataMap(iridescenceMap, RED), filmThickness: dataMap(iridescenceThicknessMap, GREEN) },
      settings: { filmIor: iridescenceIor, thinnestFilm, thickestFilm },
    },
  ({ anisotropy, anisotropyMap, anisotropyRotation }) =>
    anisotropy > 0 && {
      factors: { anisotropy },
      maps: {
        anisotropy: dataMap(anisotropyMap, BLUE),
        anisotropyDirection: dataMap(anisotropyMap, [...RED, ...GREEN]),
      },
      settings: { anisotropyRotation: sinCos(anisotropyRotation).reverse() },
    },
];

function physicalInputs(material: Material): Inputs {
  const all = [baseInputs(material), ...LAYERS.map((layer) => layer(material)).filter((inputs) => !!inputs)];
  const merged = <Key extends keyof Inputs>(key: Key): Inputs[Key] =>
    Object.assign({}, ...all.map((inputs) => inputs[key]));
  return { factors: merged('factors'), maps: merged('maps'), settings: merged('settings') };
}

function baseInputs(material: Material): Inputs {
  const { baseColor, metallicRoughnessMap, specularColor, ior } = material;
  const f0Map = colorMap(material.specularColorMap);
  const specularMap = dataMap(material.specularMap, ALPHA);
  const usualF0 = ior === 1.5 && !f0Map && tint(specularColor).every((channel) => channel === 1);
  return {
    factors: {
      baseColor: tint(baseColor),
      alpha: baseColor[3] ?? 1,
      metallic: material.metallic,
      roughness: material.roughness,
      emissive: tint(material.emissive, material.emissiveStrength),
      f0: usualF0 ? undefined : tint(specularColor, reflectanceOf(ior)),
      specular: material.specular === 1 && !specularMap ? undefined : material.specular,
    },
    maps: {
      baseColor: colorMap(material.baseColorMap),
      alpha: colorMap(material.baseColorMap, ALPHA),
      metallic: dataMap(material.metallicMap, GREEN) ?? dataMap(metallicRoughnessMap, BLUE),
      roughness: dataMap(material.roughnessMap, GREEN) ?? dataMap(metallicRoughnessMap, GREEN),
      occlusion: dataMap(material.occlusionMap, RED),
      f0: f0Map,
      specular: specularMap,
    },
    settings: { occlusionStrength: material.occlusionStrength },
  };
}

function phongInputs(material: PhongMaterial): Inputs {
  const { diffuseColor, specularColor } = material;
  return {
    factors: {
      baseColor: tint(diffuseColor),
      alpha: material.alpha * (diffuseColor[3] ?? 1),
      metallic: material.reflectiveLevel,
      shininess: material.shininess,
      emissive: tint(material.emissiveColor),
      ambient: tint(material.ambientColor),
      f0: tint(specularColor, 2 * reflectanceOf(material.refraction)),
      metalColor: tint(specularColor),
    },
    maps: {
      baseColor: colorMap(material.diffuseMap),
      alpha: colorMap(material.diffuseMap, ALPHA),
      metallic: dataMap(material.reflectiveMap, GREEN),
      shininess: dataMap(material.shininessMap, GREEN),
      ambient: colorMap(material.ambientMap),
      f0: colorMap(material.specularMap),
      metalColor: colorMap(material.specularMap),
    },
  };
}

export function specOf(material: BaseMaterial): MaterialSpec {
  const { factors, maps, settings } =
    material instanceof Material ? physicalInputs(material) : phongInputs(material as PhongMaterial);
  const { alphaMap, alphaMode, alphaCutoff, unlit, doubleSided, normalScaleY } = material;
  const { toneMapped, fog, receiveShadow, environment, environmentIntensity, lightMapIntensity } = material;
  const matrix = material.environmentMatrix ?? [1, 0, 0, 0, 1, 0, 0, 0, 1];
  const shadowCatcher = material instanceof Material && material.shadowCatcher;
  const opacity = alphaMap?.image
    ? hasAlpha(alphaMap.image.contents)
      ? colorMap(alphaMap, ALPHA)
      : dataMap(alphaMap, GREEN)
    : undefined;
  const normalMap = dataMap(material.normalMap, RGB);
  const automatic = opacity || (factors.alpha as number) < 1 ? 'blend' : 'opaque';
  // The usual way to cut out leaves is to name one picture as both maps, whose alpha must count once.
  const sameImage = opacity && opacity.texture.image === maps.alpha?.texture.image;
  return {
    unlit,
    doubleSided,
    backSide: material.backSide,
    shadowSide: material.shadowSide,
    clippings: clippingsOf(material),
    sparedByScene: !material.clippedByScene,
    alphaMode: alphaMode === 'auto' ? automatic : alphaMode,
    ...(shadowCatcher && { shadowCatcher, unlit: true, alphaMode: 'blend' }),
    drawState: drawStateOf(material),
    webgl: { toneMapped, fog, receiveShadow, environment: environment !== null },
    environment: environment?.contents,
    factors: normalScaleY === 1 ? factors : { ...factors, normalScaleY },
    maps: {
      ...maps,
      light: colorMap(material.lightMap),
      screenBump: dataMap(material.screenBumpMap, RED),
      alpha: sameImage ? undefined : maps.alpha,
      opacity,
      emissive: colorMap(material.emissiveMap),
      normal: normalMap ?? mapOf(material.bumpMap, RGB, 'height'),
    },
    settings: {
      ...settings,
      alphaCutoff,
      normalScale: normalMap ? material.normalScale : material.bumpScale,
      environmentIntensity,
      environmentMatrix: [0, 3, 6].map((first) => matrix.slice(first, first + 3)),
      lightMapIntensity,
    },
  };
}
