import { declareAttributes } from '../../graph/schema.js';
import type { Node } from '../node.js';
import { Light, type LightOptions } from './light.js';

/**
 * The same light from every side, in lux. It lights only the matte part of a surface, and casts no shadow.
 *
 * @example
 * new AmbientLight(scene, { intensity: 0.5 });
 */
export class AmbientLight extends Light {
  constructor(parent: Node, options?: LightOptions) {
    super(parent, options);
  }
}

declareAttributes(AmbientLight, 'AmbientLight', {});
