/** Carries a frame's depths over to the next, as a GPU's depth buffer does when it is not cleared. */
import type { DepthBuffer } from '../../frame/webgl-options.js';
import { forRange, I32x4, type Pointer } from '../../kernel/index.js';
import { Block, type ResourceScope } from '../../runtime/block.js';
import type { Slot } from '../../runtime/kernel-table.js';
import type { Pass } from '../pass.js';
import { TILE_CELLS, TILE_SHIFT } from '../records.js';
import { stageKernel } from '../stage.js';
import { depthAt, tileLayout } from '../viewport.js';
import { webGlRecord } from './records.js';

const TILE_BYTES = TILE_CELLS * 16;

function copyKernel(direction: 'load' | 'store'): Slot {
  return stageKernel('copyDepths', direction, (stage) => {
    const { pass, scratch } = stage;
    const tile = scratch.cellY.get().mul(pass.tilesAcross.get()).add(scratch.cellX.get()).shr(TILE_SHIFT);
    const places: Pointer[] = [webGlRecord(stage).depths.target().plus(tile.mul(TILE_BYTES)), scratch.depths.place];
    const [from, to] = direction === 'load' ? places : places.toReversed();
    forRange(0, TILE_BYTES, 16, (at) => to.plus(at).store(from.plus(at).load(I32x4)));
  });
}

/** Returns the depths' address, and what a pass needs to use them. */
export function attachDepths(
  buffer: DepthBuffer,
  { view, pattern }: Pass,
  scope: ResourceScope,
): { address: number; steps: Pick<Pass, 'loadDepths' | 'storeDepths' | 'keepDepths'> } {
  const { across, down } = tileLayout(view, pattern);
  const count = across * down * TILE_CELLS * 4;
  const block = scope.own(Block.allocate(count * 4 + 8));
  const [near, far] = [view.near, view.far].map((distance) => Math.fround(depthAt(view, distance)));
  const [depths, { values }] = [block.view(Float32Array), buffer];
  if (values?.length !== depths.length) depths.fill(far);
  else if (values[count] === near && values[count + 1] === far) depths.set(values);
  else {
    // Both cameras' depths are linear in a GPU's, which run from one plane to the other.
    const [oldNear, oldFar] = values.subarray(count);
    const scale = (near - far) / (oldNear - oldFar);
    depths.set(values.map((depth) => far + (depth - oldFar) * scale));
  }
  depths.set([near, far], count);
  return {
    address: block.address,
    steps: {
      loadDepths: copyKernel('load'),
      storeDepths: copyKernel('store'),
      keepDepths() {
        buffer.values = block.view(Float32Array).slice();
      },
    },
  };
}
