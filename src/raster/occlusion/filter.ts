/**
 * Denoises ambient occlusion along surfaces, and never across a step in depth: a separable bilateral blur that averages
 * out the 4x4 sampling pattern, and a joint bilateral lookup (Kopf et al., 2007) for the fragments being shaded.
 */

import {
  F32x4,
  forRange,
  four,
  gather,
  gatherVec4,
  I32,
  LANES,
  pointers,
  Vec2,
  type Vec4,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { BinnedTriangle, Queue, type SamplePattern } from '../records.js';
import { stageKernel } from '../stage.js';
import { fragmentPositions } from '../tile/interpolate.js';
import { forEachBlock } from './blocks.js';
import { FAR_AWAY, LayerTexel, OcclusionRecord, type OcclusionView, offsetsOf, texelsAt } from './records.js';

/** Each of four columns, or rows, of the pattern counts once. */
const BLUR = [0.5, 1, 1, 1, 0.5];
/** A neighbour counts half if it is this many texels' widths off the surface. */
const TOLERANCE = 1;
/** A fragment further than this many tolerances from every texel, such as a blended one, is not occluded. */
const UNRELATED = 40;

/** A surface's depth and its gradient at some place. */
interface Plane {
  readonly depth: F32x4;
  readonly gradient: Vec2;
}

/** From 1 for a texel `offset` away that lies in `plane`, and whose own plane holds that place, down towards 0. */
function likeness(record: OcclusionView, { depth, gradient }: Plane, texel: Vec4, offset: Vec2): F32x4 {
  const rise = texel.x.sub(depth);
  const [own, theirs] = [gradient, new Vec2(texel.z, texel.w)].map((slope) => rise.sub(slope.dot(offset)).abs());
  const width = record.rayStep
    .at(1)
    .vec3()
    .length()
    .mul(record.perspective.get().select(depth, F32x4.of(1)));
  const error = own.add(theirs).div(width.add(gradient.length()).mul(TOLERANCE));
  return texel.x.ne(FAR_AWAY).keep(error.square().add(1).reciprocal().max(0));
}

/** Across, from `noisy` into `halfDenoised`; or down, from there into the `LayerTexel`s. */
export function denoiseKernel(down: boolean): Slot {
  return forEachBlock('denoiseOcclusion', down, (record, block) => {
    const source = (down ? record.halfDenoised : record.noisy).splat();
    const taps = BLUR.map((share, tap) => {
      const [dx, dy] = down ? [0, tap - 2] : [tap - 2, 0];
      const offsets = offsetsOf(record, block.x.add(dx), block.y.add(dy));
      const weight = likeness(record, block, texelsAt(record, offsets), new Vec2(dx, dy)).mul(share);
      // Where nothing shows, nothing was written.
      return new Vec2(
        gather(pointers(offsets.shrUnsigned(2).add(source)))
          .as(F32x4)
          .saturate()
          .mul(weight),
        weight,
      );
    });
    const { x: sum, y: weights } = taps.reduce((a, b) => a.add(b));
    const mean = sum.div(weights).min(1);
    if (!down) return block.placeIn(record.halfDenoised).store(mean);
    const texels = pointers(block.offsets.add(record.texels.splat()));
    for (const lane of LANES) texels[lane].plus(LayerTexel.offsets.back).storeLane(mean, lane);
  });
}

/** Fills the scratch memory's `occlusion` for a queue, in any pass that has the picture's camera. */
export function lookUpKernel(pattern: SamplePattern): Slot {
  return stageKernel('lookUpOcclusion', pattern, ({ pass, scratch }, address) => {
    const [queue, record] = [Queue.at(address), OcclusionRecord.at(pass.occlusion.get())];
    const stepsPerPixel = (1 << pattern.cellShift) / pattern.cellPixels;
    const centre = new Vec2(pass.centreX.splat(), pass.centreY.splat());
    const texelsPerPixel = record.focal.splat().div(pass.focal.splat());
    const middle = new Vec2(record.width.splat().toFloat(), record.height.splat().toFloat()).mul(0.5);
    forRange(0, queue.count.get(), 4, (index) => {
      const pixel = fragmentPositions(pattern, queue, index).add(
        new Vec2(scratch.pixelX.splat(), scratch.pixelY.splat()),
      );
      const triangles = four((lane) =>
        BinnedTriangle.at(
          queue.triangles
            .at(index)
            .place.plus(lane * 4)
            .load(I32),
        ),
      );
      const corner = (['x', 'y'] as const).map((axis) => gather(triangles.map((each) => each[axis].place)).toFloat());
      const { x: atCorner, y: perX, z: perY } = gatherVec4(triangles.map(({ depth }) => depth.place));
      const perPixel = new Vec2(perX, perY).mul(stepsPerPixel);
      const cornerPixel = new Vec2(corner[0], corner[1]).div(pass.subpixels.splat()).add(0.5 / stepsPerPixel);
      const plane = {
        depth: atCorner.add(perPixel.dot(pixel.sub(cornerPixel))),
        gradient: perPixel.div(texelsPerPixel),
      };

      const place = pixel.sub(centre).mul(texelsPerPixel).add(middle).sub(0.5);
      const first = place.map((part) => part.floor());
      const taps = LANES.map((tap) => {
        const at = first.add(new Vec2(tap & 1, tap >> 1));
        const texel = texelsAt(record, offsetsOf(record, at.x.toInt(), at.y.toInt()));
        // No tap is left out, since it may be the only one on the fragment's surface.
        const { x, y } = at.sub(place).map((part) => F32x4.of(1.02).sub(part.abs()));
        const weight = likeness(record, plane, texel, at.sub(place)).mul(x.mul(y));
        return new Vec2(texel.y.saturate().mul(weight), weight);
      });
      const { x: sum, y: weights } = taps.reduce((a, b) => a.add(b), new Vec2(0.02 / (UNRELATED * UNRELATED)));
      scratch.occlusion.at(index.shr(2)).set(sum.div(weights));
    });
  });
}
