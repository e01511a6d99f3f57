import { fraction, nonNegative, oneOf } from '../../../checks.js';
import { brightColor, type Color, type ColorInput } from '../../../math/color.js';
import { colorSetting, setting } from '../../graph/attributes.js';
import { declareAttributes, declareMistakes } from '../../graph/schema.js';
import type { Node } from '../node.js';
import { BaseMaterial, type MaterialOptionsOf } from './base-material.js';
import { refractiveIndex } from './material.js';
import { type Texture, textureSlot } from './texture.js';

type PhongSettings = MaterialOptionsOf<PhongMaterial, Exclude<keyof PhongMaterial, keyof BaseMaterial>>;

export type PhongPreset =
  'gold' | 'silver' | 'copper' | 'bronze' | 'chrome' | 'jade' | 'ruby' | 'pearl' | 'obsidian' | 'plastic' | 'rubber';
/** Other options override the preset's. */
export type PhongMaterialOptions = PhongSettings & { preset?: PhongPreset };

const metal = (specularColor: Color, shininess: number): PhongSettings => ({
  specularColor,
  shininess,
  reflectiveLevel: 1,
});

const PRESETS: Record<PhongPreset, PhongSettings> = {
  gold: metal([1, 0.77, 0.34], 400),
  silver: metal([0.97, 0.96, 0.92], 600),
  copper: metal([0.95, 0.64, 0.54], 250),
  bronze: metal([0.7, 0.45, 0.2], 90),
  chrome: metal([0.55, 0.56, 0.55], 100_000),
  jade: { diffuseColor: [0.07, 0.36, 0.17], shininess: 500, refraction: 1.66 },
  ruby: { diffuseColor: [0.45, 0.005, 0.03], shininess: 20_000, refraction: 1.77 },
  pearl: { diffuseColor: [0.85, 0.8, 0.75], specularColor: [0.9, 0.82, 0.8], shininess: 200, reflectiveLevel: 0.35 },
  obsidian: { diffuseColor: [0.008, 0.007, 0.01], shininess: 20_000 },
  plastic: { diffuseColor: [0.8, 0.8, 0.8], shininess: 150 },
  rubber: { diffuseColor: [0.025, 0.025, 0.025], shininess: 4 },
};

/**
 * The classic material of OBJ and COLLADA files. It is translated to the physical one, and lit the same way.
 * Each map multiplies its setting.
 *
 * @example
 * ring.material = new PhongMaterial(ring, { preset: 'gold', shininess: 2000 });
 */
export class PhongMaterial extends BaseMaterial {
  /** Opacity. */
  declare alpha: number;
  /** The Blinn-Phong exponent: higher is smoother. Roughness is the fourth root of `2 / (shininess + 2)`. */
  declare shininess: number;
  /** From a plain surface at 0 to a metal that mirrors in `specularColor` at 1. */
  declare reflectiveLevel: number;
  /** The index of refraction. A higher one reflects more. */
  declare refraction: number;
  declare ambientMap: Texture | null;
  declare diffuseMap: Texture | null;
  declare specularMap: Texture | null;
  /** In green. */
  declare shininessMap: Texture | null;
  /** In green. */
  declare reflectiveMap: Texture | null;

  constructor(parent: Node, options?: PhongMaterialOptions) {
    super(parent, options);
  }

  /** @internal */
  protected override configure({ preset, ...settings }: PhongMaterialOptions): void {
    if (preset !== undefined)
      super.configure(PRESETS[oneOf(...(Object.keys(PRESETS) as PhongPreset[]))(preset, 'preset')]);
    super.configure(settings, ['preset']);
  }
}

export interface PhongMaterial {
  /** Tints the light that arrives from the environment. */
  get ambientColor(): Color;
  set ambientColor(value: ColorInput);
  get diffuseColor(): Color;
  set diffuseColor(value: ColorInput);
  get emissiveColor(): Color;
  set emissiveColor(value: ColorInput);
  /** The strength and tint of reflections. At 0.5 they are as strong as `refraction` makes them in nature. */
  get specularColor(): Color;
  set specularColor(value: ColorInput);
}

declareAttributes(PhongMaterial, 'PhongMaterial', {
  alpha: setting(1, fraction),
  ambientColor: colorSetting([1, 1, 1]),
  diffuseColor: colorSetting([1, 1, 1]),
  emissiveColor: setting([0, 0, 0], brightColor),
  specularColor: colorSetting([0.5, 0.5, 0.5]),
  shininess: setting(30, nonNegative),
  reflectiveLevel: setting(0, fraction),
  refraction: setting(1.5, refractiveIndex),
  ambientMap: textureSlot(),
  diffuseMap: textureSlot(),
  specularMap: textureSlot(),
  shininessMap: textureSlot(),
  reflectiveMap: textureSlot(),
});
declareMistakes(PhongMaterial, {
  color: 'diffuseColor',

  map: 'diffuseMap',
  opacity: 'alpha',
});
