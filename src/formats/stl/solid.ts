import type { Coordinates } from '../../math/weld.js';
import type { Block } from '../../runtime/block.js';

/** Triangles as STL has them, with no indices. */
export interface Solid {
  readonly name: string;
  /** Three numbers for each corner; in a block, 32-bit floats. */
  readonly positions: Coordinates | Block;
  readonly colors?: Float32Array | undefined;
}
