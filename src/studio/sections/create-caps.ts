import { checkOptions, positive } from '../../checks.js';
import { nodeOf } from '../../scene/graph/attributes.js';
import type { Group } from '../../scene/nodes/group.js';
import { Scene } from '../../scene/nodes/scene.js';

export interface CapOptions {
  /** For the drawing style: hatches the caps with lines this many metres apart. */
  hatch?: number;
}

/**
 * Adds a group of meshes that close the scene's solids where its clip planes now cut them, each in its solid's colour.
 * After a plane or a solid has moved, destroy the group and make another.
 *
 * @example
 * scene.clipPlanes = [[0, 0, -1, 0]];
 * const caps = await createCaps(scene);
 */
export async function createCaps(scene: Scene, options: CapOptions = {}): Promise<Group> {
  const { hatch } = checkOptions(options, { hatch: positive });
  const { buildCaps } = await import('./caps.js');
  return buildCaps(nodeOf('a Scene', Scene)(scene, 'scene'), hatch);
}
