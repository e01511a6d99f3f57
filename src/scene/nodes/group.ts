import { declareAttributes } from '../graph/schema.js';
import type { Node } from './node.js';
import { Object3D, type Object3DOptions } from './object-3d.js';

/** Holds other nodes and moves them together. */
export class Group extends Object3D {
  constructor(parent: Node, options?: Object3DOptions) {
    super(parent, options);
  }
}

declareAttributes(Group, 'Group', {});
