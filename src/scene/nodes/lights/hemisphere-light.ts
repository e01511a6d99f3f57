import type { Color, ColorInput } from '../../../math/color.js';
import { colorSetting } from '../../graph/attributes.js';
import { declareAttributes } from '../../graph/schema.js';
import type { Node } from '../node.js';
import { AmbientLight } from './ambient-light.js';
import type { LightOptions } from './light.js';

export interface HemisphereLightOptions extends LightOptions {
  groundColor?: ColorInput;
}

/**
 * An ambient light in two halves: `color` from the sky, which is along its own +Y, and `groundColor` from below.
 *
 * @example
 * new HemisphereLight(scene, { color: 'skyblue', groundColor: 'saddlebrown', intensity: 2 });
 */
export class HemisphereLight extends AmbientLight {
  constructor(parent: Node, options?: HemisphereLightOptions) {
    super(parent, options);
  }
}

export interface HemisphereLight {
  get groundColor(): Color;
  set groundColor(value: ColorInput);
}

declareAttributes(HemisphereLight, 'HemisphereLight', { groundColor: colorSetting([0, 0, 0]) });
