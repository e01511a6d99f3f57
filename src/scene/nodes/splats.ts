import { oneOf } from '../../checks.js';
import type { Matrix4 } from '../../math/matrix.js';
import type { Extent } from '../geometry/extent.js';
import { type SplatData, splatDataOf } from '../geometry/splat-data.js';
import { splatExtent } from '../geometry/splat-extent.js';
import { sharedSetting } from '../graph/attributes.js';
import { declareAttributes } from '../graph/schema.js';
import type { DataArray } from './data-array.js';
import { arraySlot, unitColors, type VertexData } from './mesh.js';
import type { Node } from './node.js';
import { Object3D, type Object3DOptions } from './object-3d.js';

export interface SplatsOptions extends Object3DOptions {
  positions?: VertexData;
  scales?: VertexData;
  rotations?: VertexData;
  colors?: VertexData;
  harmonics?: VertexData;
  colorSpace?: Splats['colorSpace'];
}

/**
 * Gaussian splats: soft, coloured ellipsoids, as a phone scan has them. They are neither lit nor tone mapped.
 * Instances share all of the data. The bounds go by where the opacity is, and leave out faint and far strays.
 *
 * @example
 * const dot = new Splats(scene, { positions: [0, 0, 0], scales: [1, 1, 1], rotations: [0, 0, 0, 1], colors: [1, 0, 0, 1] });
 * dot.copyInstance(scene).position = [5, 0, 0];
 */
export class Splats extends Object3D {
  /** The space that the colours were trained in, and so are blended in. */
  declare colorSpace: 'srgb' | 'linear';

  constructor(parent: Node, options?: SplatsOptions) {
    super(parent, options);
  }

  /** @internal */
  protected override configure(options: object): void {
    this.budget?.spend('meshes');
    super.configure(options);
    splatDataOf(this);
  }

  /** How many splats there are. */
  get count(): number {
    return Math.floor((this.positions?.length ?? 0) / 3);
  }

  /** @internal */
  override get isSplats(): boolean {
    return true;
  }

  /** @internal Its checked arrays, unless it has no splats. A method, so that only pages with splats hold its code. */
  data(): SplatData | undefined {
    return splatDataOf(this);
  }

  /** @internal */
  override ownExtent(rows: Matrix4, world: Matrix4): Extent | undefined {
    const data = splatDataOf(this);
    return data && splatExtent(data, rows, world, this.budget);
  }
}

export interface Splats {
  /** Three numbers to a splat: its centre. Without them, nothing is drawn. */
  get positions(): DataArray | null;
  set positions(value: VertexData);
  /** Three to a splat: the standard deviations along its own axes. */
  get scales(): DataArray | null;
  set scales(value: VertexData);
  /** Four to a splat: a quaternion `[x, y, z, w]` of any length. */
  get rotations(): DataArray | null;
  set rotations(value: VertexData);
  /** Four to a splat: red, green and blue in `colorSpace`, and the opacity. Byte and 16-bit arrays are scaled to 0..1. */
  get colors(): DataArray | null;
  set colors(value: VertexData);
  /** Spherical harmonics that add to the colour: 3, 8 or 15 RGB triples to a splat, for degrees 1 to 3. */
  get harmonics(): DataArray | null;
  set harmonics(value: VertexData);
}

declareAttributes(Splats, 'Splats', {
  colorSpace: sharedSetting('srgb', oneOf('srgb', 'linear')),
  positions: arraySlot('float32'),
  scales: arraySlot('float32'),
  rotations: arraySlot('float32'),
  colors: arraySlot('float32', unitColors),
  harmonics: arraySlot('float32'),
});
