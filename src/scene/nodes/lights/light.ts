import { flag, fraction, nonNegative } from '../../../checks.js';
import type { Color, ColorInput } from '../../../math/color.js';
import { colorSetting, setting } from '../../graph/attributes.js';
import { declareAttributes } from '../../graph/schema.js';
import { Object3D, type Object3DOptions } from '../object-3d.js';

export interface LightOptions extends Object3DOptions {
  color?: ColorInput;
  intensity?: number;
  castShadow?: boolean;
  shadowIntensity?: number;
}

/** A light, in glTF's units. It adds to the environment's light, and shines along its own -Z. */
export abstract class Light extends Object3D {
  /** Lux for a directional light, candela for the others. A white matte surface under π lux is as bright as white. */
  declare intensity: number;
  /** Whether meshes block it. */
  declare castShadow: boolean;
  /** How dark its shadows are. Only `render`'s option `webgl` reads it. */
  declare shadowIntensity: number;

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
});
