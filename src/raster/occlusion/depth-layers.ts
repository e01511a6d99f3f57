/**
 * Writes a tile's nearest surface, and by depth peeling (Everitt, 2001) how thick it is. A depth buffer alone cannot
 * tell the wall of a pocket from a thin rail in front of it, and guessing draws halos around the rail.
 */

import { F32x4, forRange, gather, I32, I32x4, LANES, pointers, transpose } from '../../kernel/index.js';
import { BACK_FACE_BIAS } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { BinnedTriangle, Layer, samplePattern, Tag, TILE_CELLS, TILE_SHIFT, TILE_SIDE } from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import { outputAt } from '../tile/resolve.js';
import { forEachTriangle, scanTriangle } from '../tile/scan-conversion.js';
import { depthsAt, planesAt } from '../tile/visibility-buffer.js';
import { FAR_AWAY, LayerTexel } from './records.js';

export const LAYER_PATTERN = samplePattern(1);
/** Depths that differ by less than this share are one surface, such as the two sides of a face stored twice. */
const SAME_DEPTH = 3 * BACK_FACE_BIAS;

/** Leaves the depth of the second layer in the tile's colours, with its last bit set where that is a back face. */
function peel(stage: Stage): void {
  const second = stage.scratch.colors;
  forRange(0, TILE_CELLS, 1, (cell) => second.at(cell).set(F32x4.of(FAR_AWAY).as(I32x4)));
  forEachTriangle(stage, (triangle, layer, skip) => {
    skip(layer.ne(Layer.opaque).and(layer.ne(Layer.culled)));
    const isBack = triangle.tag.splat().and(Tag.back).ne(0);
    scanTriangle(stage, LAYER_PATTERN, triangle, skip, (cell, covered, depth) => {
      const place = second.place.plus(cell);
      const margin = depth.abs().mul(SAME_DEPTH);
      // A solid's underside wins over the floor that it stands on.
      const marked = depth.add(isBack.keep(margin)).as(I32x4).and(~1).sub(isBack.as(I32x4));
      const isBehind = depth.add(margin).lt(depthsAt(stage, cell));
      const isSecond = covered.and(isBehind).and(marked.as(F32x4).gt(place.load(F32x4)));
      place.store(isSecond.select(marked, place.load(I32x4)));
    });
  });
}

export function depthLayersKernel(): Slot {
  return stageKernel('writeDepthLayers', 0, (stage) => {
    const { ids, colors } = stage.scratch;
    peel(stage);
    forRange(0, TILE_CELLS, 1, (cell) => {
      const [id, second] = [ids.at(cell).get(), colors.at(cell).get()];
      const { perX, perY, layer } = planesAt(stage, cell.shl(4));
      const depth = id.ne(0).select(depthsAt(stage, cell.shl(4)), F32x4.of(FAR_AWAY));
      const isFront = gather(pointers(id.add(BinnedTriangle.offsets.tag)))
        .and(Tag.back)
        .eq(0);
      // A surface with nothing behind it, such as a room's wall, can cast no halo. Anything else unclosed is a sheet.
      const isClosed = isFront.and(second.and(1).ne(0));
      const isLast = second.as(F32x4).eq(FAR_AWAY).and(layer.eq(Layer.opaque));
      const texels = transpose([depth, isClosed.or(isLast).select(second.as(F32x4), depth), perX, perY]);
      const [x, y] = [cell.and(TILE_SIDE - 1).shl(1), cell.shr(TILE_SHIFT).shl(1)];
      for (const lane of LANES) {
        outputAt(stage, x.add(lane & 1), y.add(I32.of(lane >> 1)), LayerTexel.size).store(texels[lane]);
      }
    });
  });
}
