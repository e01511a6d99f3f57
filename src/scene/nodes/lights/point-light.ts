import { nonNegative, positiveOrInfinite } from '../../../checks.js';
import { setting } from '../../graph/attributes.js';
import { declareAttributes } from '../../graph/schema.js';
import type { Node } from '../node.js';
import { Light, type LightOptions } from './light.js';

export interface PointLightOptions extends LightOptions {
  range?: number;
  decay?: number;
}

/** Shines in all directions, weakening with the square of the distance. */
export class PointLight extends Light {
  /** The distance by which it has faded to nothing. */
  declare range: number;
  /** The power of the distance that it weakens by. In nature it is 2. */
  declare decay: number;

  constructor(parent: Node, options?: PointLightOptions) {
    super(parent, options);
  }
}

declareAttributes(PointLight, 'PointLight', {
  range: setting(Infinity, positiveOrInfinite),
  decay: setting(2, nonNegative),
});
