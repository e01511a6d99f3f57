import { count } from '../../checks.js';
import { setting } from '../graph/attributes.js';
import { declareAttributes } from '../graph/schema.js';
import { Identified, type IdentifiedOptions } from './identified.js';
import type { Node } from './node.js';

export interface SurfaceOptions extends IdentifiedOptions {
  start?: number;
  length?: number;
}

/**
 * A range of a mesh's indices, or of its vertices if it has no indices.
 *
 * @example
 * mesh.surface = new Surface(mesh, { start: 6, length: 12 }); // draws four triangles, from the third on
 */
export class Surface extends Identified {
  declare start: number;
  /** Infinity, the default, reaches to the end. */
  declare length: number;

  constructor(parent: Node, options?: SurfaceOptions) {
    super(parent, options);
  }
}

declareAttributes(Surface, 'Surface', {
  start: setting(0, count),
  length: setting(Infinity, (value, name) => (value === Infinity ? value : count(value, name))),
});
