import { between, flag, nonNegative, positiveOrInfinite } from '../checks.js';
import { type Color, type ColorInput, linearColor } from '../math/color.js';
import { setting } from './attributes.js';
import type { Node } from './node.js';
import { Object3D, type Object3DOptions } from './object-3d.js';
import { declareAttributes } from './schema.js';

export interface LightOptions extends Object3DOptions {
  color?: ColorInput;
  intensity?: number;
  castShadow?: boolean;
}

export interface PointLightOptions extends LightOptions {
  range?: number;
}

export interface SpotLightOptions extends PointLightOptions {
  innerAngle?: number;
  outerAngle?: number;
}

/** A punctual light, in glTF's units. It adds to the environment's light, and shines along its own -Z. */
export abstract class Light extends Object3D {
  /** Lux for a directional light, candela for the others. A white matte surface under π lux is as bright as white. */
  declare intensity: number;
  /** Whether meshes block it. */
  declare castShadow: boolean;

  /** @internal */
  override get frontAlongZ(): number {
    return -1;
  }
}

export interface Light {
  get color(): Color;
  set color(value: ColorInput);
}

/**
 * Parallel rays, like the sun's.
 *
 * @example
 * new DirectionalLight(scene, { intensity: 3, position: [1, 2, 1], castShadow: true }).lookAt([0, 0, 0]);
 */
export class DirectionalLight extends Light {
  constructor(parent: Node, options?: LightOptions) {
    super(parent, options);
  }
}

/** Shines in all directions, weakening with the square of the distance. */
export class PointLight extends Light {
  /** The distance by which it has faded to nothing. */
  declare range: number;

  constructor(parent: Node, options?: PointLightOptions) {
    super(parent, options);
  }
}

/** A point light that shines into a cone. */
export class SpotLight extends Light {
  /** The distance by which it has faded to nothing. */
  declare range: number;
  /** Degrees from the axis at which it starts to fade. */
  declare innerAngle: number;
  /** Degrees from the axis at which it is dark. */
  declare outerAngle: number;

  constructor(parent: Node, options?: SpotLightOptions) {
    super(parent, options);
  }
}

const range = setting(Infinity, positiveOrInfinite);

declareAttributes(Light, 'Light', {
  color: setting([1, 1, 1], linearColor),
  intensity: setting(1, nonNegative),
  castShadow: setting(false, flag),
});
declareAttributes(DirectionalLight, 'DirectionalLight', {});
declareAttributes(PointLight, 'PointLight', { range });
declareAttributes(SpotLight, 'SpotLight', {
  range,
  innerAngle: setting(0, between(0, 90)),
  outerAngle: setting(45, between(0, 90)),
});
