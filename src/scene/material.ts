import { type Check, finite, fraction, nonNegative, positiveOrInfinite, reject } from '../checks.js';
import type { Color, ColorInput } from '../math/color.js';
import { setting } from './attributes.js';
import { BaseMaterial, colorSetting, type MaterialOptionsOf } from './base-material.js';
import type { Node } from './node.js';
import { declareAttributes } from './schema.js';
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
}

export const refractiveIndex: Check<number> = (value, name) =>
  value === 0 || finite(value, name) >= 1 ? (value as number) : reject(name, 'at least 1, or 0', value);

void positiveOrInfinite;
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
  emissive: colorSetting([0, 0, 0]),
  emissiveStrength: setting(1, nonNegative),
  ior: setting(1.5, refractiveIndex),
  specular: setting(1, fraction),
  specularMap: textureSlot(),
  specularColor: colorSetting([1, 1, 1]),
  specularColorMap: textureSlot(),
});
