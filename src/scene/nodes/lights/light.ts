import {
  between,
  type Check,
  checkOptions,
  finite,
  flag,
  fraction,
  nonNegative,
  numbers,
  orNull,
} from '../../../checks.js';
import type { Color, ColorInput } from '../../../math/color.js';
import { colorSetting, setting } from '../../graph/attributes.js';
import { declareAttributes } from '../../graph/schema.js';
import { Object3D, type Object3DOptions } from '../object-3d.js';

/** A light's shadow camera, as three.js has one. */
export interface ShadowMap {
  /** Texels along its side, up to 4,096. A shadow's edge is about three of them wide. */
  readonly size: number;
  /** What is nearer to the light than this casts no shadow. */
  readonly near: number;
  /** What is farther than this receives none. */
  readonly far: number;
  /** Texels by which a surface is lifted before it looks its shadow up. */
  readonly normalOffset: number;
  /** The left, right, bottom and top of what a directional light shadows, along its own X and Y. */
  readonly window: readonly number[];
}

const CHECKS = {
  size: between(1, 4096),
  near: finite,
  far: finite,
  normalOffset: nonNegative,
  window: numbers<number[]>(4),
};

const checkShadowMap: Check<ShadowMap> = (value, name) => {
  const given = checkOptions(value as object, CHECKS);
  for (const [part, check] of Object.entries(CHECKS)) check(given[part as keyof ShadowMap], `${name}.${part}`);
  return Object.freeze(given as ShadowMap);
};

export interface LightOptions extends Object3DOptions {
  color?: ColorInput;
  intensity?: number;
  castShadow?: boolean;
  shadowIntensity?: number;
  shadowMap?: ShadowMap | null;
}

/** A light, in glTF's units. It adds to the environment's light, and shines along its own -Z. */
export abstract class Light extends Object3D {
  /** Lux for a directional light, candela for the others. A white matte surface under π lux is as bright as white. */
  declare intensity: number;
  /** Whether meshes block it. */
  declare castShadow: boolean;
  /** How dark its shadows are. Only `render`'s option `webgl` reads it. */
  declare shadowIntensity: number;
  /** A map of your own for `render`, in place of those that it fits to the view. */
  declare shadowMap: ShadowMap | null;

  /** @internal */
  override get frontAlongZ(): number {
    return -1;
  }
}

export interface Light {
  get color(): Color;
  set color(value: ColorInput);
}

declareAttributes(Light, 'Light', {
  color: colorSetting([1, 1, 1]),
  intensity: setting(1, nonNegative),
  castShadow: setting(false, flag),
  shadowIntensity: setting(1, fraction),
  shadowMap: setting(null, orNull(checkShadowMap)),
});
