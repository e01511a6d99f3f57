import { declareAttributes } from '../../graph/schema.js';
import type { Node } from '../node.js';
import { Light, type LightOptions } from './light.js';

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

declareAttributes(DirectionalLight, 'DirectionalLight', {});
