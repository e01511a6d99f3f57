import {
  between,
  type Check,
  finite,
  fraction,
  nonNegative,
  numbers,
  oneOf,
  orNull,
  positiveOrInfinite,
  reject,
} from '../../../checks.js';
import { brightColor, type Color, type ColorInput } from '../../../math/color.js';
import { colorSetting, setting } from '../../graph/attributes.js';
import { declareAttributes, declareMistakes } from '../../graph/schema.js';
import type { Node } from '../node.js';
import { BaseMaterial, type MaterialOptionsOf } from './base-material.js';
import { type Texture, textureSlot } from './texture.js';

export type MaterialOptions = MaterialOptionsOf<Material, Exclude<keyof Material, keyof BaseMaterial>>;

/**
 * glTF's physically based material. Each map multiplies the setting of the same name, and uses glTF's channels.
 *
 * @example
 * mesh.material = new Material(mesh, { baseColor: '#b87333', metallic: 1, roughness: 0.3 });
 */
export class Material extends BaseMaterial {
  declare baseColorMap: Texture | null;
  declare metallic: number;
  declare roughness: number;
  /** Roughness in green and metalness in blue. */
  declare metallicRoughnessMap: Texture | null;
  /** A grey map of its own, in place of the blue of `metallicRoughnessMap`. */
  declare metallicMap: Texture | null;
  /** A grey map of its own, in place of the green of `metallicRoughnessMap`. */
  declare roughnessMap: Texture | null;
  /** How much of the environment's light arrives, in red. */
  declare occlusionMap: Texture | null;
  declare occlusionStrength: number;
  declare emissiveStrength: number;
  /** The index of refraction, which also sets how much a non-metal reflects. 0 reflects all, as in glTF. */
  declare ior: number;
  /** The strength of a non-metal's reflection. Its map's is in alpha. */
  declare specular: number;
  declare specularMap: Texture | null;
  declare specularColorMap: Texture | null;
  /** For specular-glossiness assets, in place of a roughness map: its alpha multiplies one less `roughness`. */
  declare glossinessMap: Texture | null;
  /** A layer of varnish. Its map's amount is in red, and its roughness map's in green. */
  declare clearcoat: number;
  declare clearcoatMap: Texture | null;
  declare clearcoatRoughness: number;
  declare clearcoatRoughnessMap: Texture | null;
  declare clearcoatNormalMap: Texture | null;
  declare clearcoatNormalScale: number;
  declare sheenColorMap: Texture | null;
  /** Its map's is in alpha. */
  declare sheenRoughness: number;
  declare sheenRoughnessMap: Texture | null;
  /** The share of the base that lets light through, as glass does. Its map's is in red. */
  declare transmission: number;
  declare transmissionMap: Texture | null;
  /** The share of the diffuse light that is scattered through to the other side, as by a leaf. Its map's is in alpha. */
  declare diffuseTransmission: number;
  declare diffuseTransmissionMap: Texture | null;
  declare diffuseTransmissionColorMap: Texture | null;
  /** In the mesh's own units; its map's is in green. Above 0, the mesh bounds a volume that bends and absorbs light. */
  declare thickness: number;
  declare thicknessMap: Texture | null;
  /** In world units: how far white light goes in the volume before it is `attenuationColor`. */
  declare attenuationDistance: number;
  /** How far the volume splits colours: 20 over the Abbe number. */
  declare dispersion: number;
  /** A thin film, as on a soap bubble. Its map's amount is in red. */
  declare iridescence: number;
  declare iridescenceMap: Texture | null;
  declare iridescenceIor: number;
  /** In nanometres, for green of 0 and of 1 in its map. Without a map, the second is used. */
  declare iridescenceThickness: readonly [thinnest: number, thickest: number];
  declare iridescenceThicknessMap: Texture | null;
  /** Stretches reflections along the tangent, as brushing does. Its map has a direction in red and green, and a strength in blue. */
  declare anisotropy: number;
  declare anisotropyMap: Texture | null;
  /** Degrees from the tangent towards the bitangent. */
  declare anisotropyRotation: number;
  /**
   * Makes the surface clear but for the shadows of lights, which it shows in its base colour. With `'light'` a shadow is
   * as dark as the share of all light that it takes away; with `'mask'` each is full, as on three.js's `ShadowMaterial`.
   */
  declare shadowCatcher: 'light' | 'mask' | null;

  constructor(parent: Node, options?: MaterialOptions) {
    super(parent, options);
  }
}

export interface Material {
  /** A fourth number is alpha. */
  get baseColor(): Color;
  set baseColor(value: ColorInput);
  get emissive(): Color;
  set emissive(value: ColorInput);
  /** Tints a non-metal's head-on reflection. */
  get specularColor(): Color;
  set specularColor(value: ColorInput);
  /** The glow of cloth at grazing angles. Black is none. */
  get sheenColor(): Color;
  set sheenColor(value: ColorInput);
  /** The colour of the light that `diffuseTransmission` lets through. */
  get diffuseTransmissionColor(): Color;
  set diffuseTransmissionColor(value: ColorInput);
  get attenuationColor(): Color;
  set attenuationColor(value: ColorInput);
}

export const refractiveIndex: Check<number> = (value, name) =>
  value === 0 || finite(value, name) >= 1 ? (value as number) : reject(name, 'at least 1, or 0', value);

declareAttributes(Material, 'Material', {
  baseColor: colorSetting([1, 1, 1]),
  baseColorMap: textureSlot(),
  metallic: setting(0, fraction),
  roughness: setting(0.5, fraction),
  metallicRoughnessMap: textureSlot(),
  metallicMap: textureSlot(),
  roughnessMap: textureSlot(),
  occlusionMap: textureSlot(),
  occlusionStrength: setting(1, fraction),
  emissive: setting([0, 0, 0], brightColor),
  emissiveStrength: setting(1, nonNegative),
  ior: setting(1.5, refractiveIndex),
  specular: setting(1, fraction),
  specularMap: textureSlot(),
  specularColor: colorSetting([1, 1, 1]),
  specularColorMap: textureSlot(),
  glossinessMap: textureSlot(),
  clearcoat: setting(0, fraction),
  clearcoatMap: textureSlot(),
  clearcoatRoughness: setting(0, fraction),
  clearcoatRoughnessMap: textureSlot(),
  clearcoatNormalMap: textureSlot(),
  clearcoatNormalScale: setting(1, finite),
  sheenColor: colorSetting([0, 0, 0]),
  sheenColorMap: textureSlot(),
  sheenRoughness: setting(0, fraction),
  sheenRoughnessMap: textureSlot(),
  transmission: setting(0, fraction),
  transmissionMap: textureSlot(),
  diffuseTransmission: setting(0, fraction),
  diffuseTransmissionMap: textureSlot(),
  diffuseTransmissionColor: colorSetting([1, 1, 1]),
  diffuseTransmissionColorMap: textureSlot(),
  thickness: setting(0, nonNegative),
  thicknessMap: textureSlot(),
  attenuationColor: colorSetting([1, 1, 1]),
  attenuationDistance: setting(Infinity, positiveOrInfinite),
  dispersion: setting(0, nonNegative),
  iridescence: setting(0, fraction),
  iridescenceMap: textureSlot(),
  iridescenceIor: setting(1.3, between(1, 100)),
  iridescenceThickness: setting([100, 400], numbers<readonly [number, number]>(2)),
  iridescenceThicknessMap: textureSlot(),
  anisotropy: setting(0, fraction),
  anisotropyMap: textureSlot(),
  anisotropyRotation: setting(0, finite),
  shadowCatcher: setting(null, orNull(oneOf('light', 'mask'))),
});
declareMistakes(Material, {
  color: 'baseColor',
  map: 'baseColorMap',
  metalness: 'metallic',
  opacity: 'a fourth number in baseColor',
  emissiveIntensity: 'emissiveStrength',
});
