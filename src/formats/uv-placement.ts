import { sinCos } from '../math/elementary.js';
import type { TextureOptions } from '../scene/nodes/materials/texture.js';

/** A transform of UVs whose V counts from the bottom, for the same UVs after `flipV`: scale, turn anticlockwise, move. */
export function uvPlacement(scale: ArrayLike<number>, degrees: number, offset: ArrayLike<number>): TextureOptions {
  const [sin, cos] = sinCos(degrees);
  return {
    scale: [scale[0], scale[1]],
    rotation: degrees,
    offset: [offset[0] - sin * scale[1], 1 - offset[1] - cos * scale[1]],
  };
}
