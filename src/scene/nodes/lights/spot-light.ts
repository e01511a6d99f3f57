import { between, nonNegative, positiveOrInfinite } from '../../../checks.js';
import { setting } from '../../graph/attributes.js';
import { declareAttributes } from '../../graph/schema.js';
import type { Node } from '../node.js';
import { Light } from './light.js';
import type { PointLightOptions } from './point-light.js';

export interface SpotLightOptions extends PointLightOptions {
  innerAngle?: number;
  outerAngle?: number;
}

/** A point light that shines into a cone. */
export class SpotLight extends Light {
  /** The distance by which it has faded to nothing. */
  declare range: number;
  /** The power of the distance that it weakens by. In nature it is 2. */
  declare decay: number;
  /** Degrees from the axis at which it starts to fade. */
  declare innerAngle: number;
  /** Degrees from the axis at which it is dark. */
  declare outerAngle: number;

  constructor(parent: Node, options?: SpotLightOptions) {
    super(parent, options);
  }
}

declareAttributes(SpotLight, 'SpotLight', {
  range: setting(Infinity, positiveOrInfinite),
  decay: setting(2, nonNegative),
  innerAngle: setting(0, between(0, 90)),
  outerAngle: setting(45, between(0, 90)),
});
