import { declareAttributes } from '../graph/schema.js';
import { Material } from './materials/material.js';
import { Mesh, type MeshOptions } from './mesh.js';
import type { Node } from './node.js';

const SQUARE: MeshOptions = {
  positions: [-0.5, 0.5, 0, 0.5, 0.5, 0, 0.5, -0.5, 0, -0.5, -0.5, 0],
  uvs: [0, 0, 1, 0, 1, 1, 0, 1],
  indices: [0, 3, 2, 0, 2, 1],
};

/**
 * A square of one metre that faces whichever camera draws it. At first it is unlit and blended, and casts no shadow.
 *
 * @example
 * const pin = new Sprite(scene, { position: [0, 2, 0], scale: 0.3 });
 * pin.material.baseColorMap = await loadTexture(pin.material, 'pin.png');
 */
export class Sprite extends Mesh {
  constructor(parent: Node, options?: MeshOptions) {
    super(parent, options);
  }

  /** @internal */
  protected override configure(options: MeshOptions): void {
    super.configure({ ...SQUARE, billboard: true, castShadow: false, ...options });
    this.material ??= new Material(this, { unlit: true, alphaMode: 'blend', doubleSided: true });
  }
}

declareAttributes(Sprite, 'Sprite', {});
