/** The attributes that scenes and materials share for cutting surfaces. */
import { flag } from '../checks.js';
import { checkPlanes } from '../frame/clip-planes.js';
import { type Attribute, setting } from './graph/attributes.js';

export function clippingAttributes(): Record<string, Attribute> {
  return {
    clipPlanes: setting([], checkPlanes),
    clipIntersection: setting(false, flag),
    clipShadows: setting(true, flag),
  };
}
