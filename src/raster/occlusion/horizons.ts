/**
 * The share of the sky that each texel sees, weighted by the cosine. The hemisphere is cut into slices through the view
 * ray as in GTAO (Jimenez et al., 2016). Each half of a slice is a bitmask of sectors, which the solids found along it
 * cover (Therrien et al., "Screen space indirect lighting with visibility bitmask", 2023).
 */

import {
  cosTurns,
  exp2,
  F32x4,
  forRange,
  four,
  I32x4,
  Matrix,
  pointers,
  polynomial,
  sinTurns,
  transpose,
  Vec2,
  variable,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { forEachBlock, type TexelBlock } from './blocks.js';
import type { OcclusionView } from './records.js';

/** Samples along each half of each of a texel's two slices. */
export const STEPS = 10;
/** As many as a float's power of two can be turned into. */
const SECTORS = 30;
/** A sheet counts as this thick, as a share of its distance, which closes the gaps between the steps. */
const SHEET_THICKNESS = 0.7;
/** The share of a depth that rounding may have changed. */
const ROUNDING = 5e-7;

/** A Bayer matrix: each texel's place among the 16 of its 4x4 block, whose results the denoiser averages. */
const BAYER = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5];
/** A block's 64 half slices take their direction, first step and rounding from a rank-1 lattice with this generator. */
const LATTICE = { count: 64, distance: 19, dither: 29 };

/**
 * The cosine-weighted sky between the view ray and the angle whose cosine is `c`, over a surface that rises towards the
 * viewer by `slope`. The polynomial fits `acos(c) - c sqrt(1 - c c)`.
 */
function skyUpTo(c: F32x4, slope: F32x4): F32x4 {
  const squared = c.square();
  const sideways = F32x4.of(Math.PI / 2).sub(c.mul(polynomial(squared, [2, -0.3, Math.PI / 2 - 1.7])));
  return squared.oneMinus().sub(slope.mul(sideways));
}

function countBits(bits: I32x4): I32x4 {
  const pairs = bits.sub(bits.shrUnsigned(1).and(0x55555555));
  const nibbles = pairs.and(0x33333333).add(pairs.shrUnsigned(2).and(0x33333333));
  return nibbles.add(nibbles.shrUnsigned(4)).and(0x0f0f0f0f).mul(0x01010101).shrUnsigned(24);
}

/** How much sky half a slice holds, and how much of that is hidden. Lengths are in texels at the receiver. */
function halfSlice(record: OcclusionView, block: TexelBlock, number: I32x4): Vec2 {
  const shareBy = (factor: number): F32x4 =>
    number
      .mul(factor)
      .and(LATTICE.count - 1)
      .toFloat()
      .add(0.5)
      .div(LATTICE.count);
  const along = new Vec2(cosTurns(shareBy(1)), sinTurns(shareBy(1)));
  const { x, y, depth, gradient, view, metresPerDepth } = block;
  const step = new Matrix([0, 1].map((axis) => record.rayStep.at(axis).vec3())).apply(along);
  const towardsViewer = step.dot(view);
  const perMetre = step.dot(step).sub(towardsViewer.square()).sqrt().reciprocal();
  const heightPerDepth = metresPerDepth.mul(perMetre);
  const slope = gradient.dot(along).mul(heightPerDepth).add(towardsViewer.mul(perMetre)).clamp(-1e3, 1e3);
  const sky = skyUpTo(slope.div(slope.square().add(1).sqrt()), slope).max(1e-4);
  const [sectorsPerSky, dither] = [F32x4.of(SECTORS).div(sky), shareBy(LATTICE.dither)];
  const lifted = depth.add(depth.abs().mul(ROUNDING));

  const last = [record.width, record.height].map((side) => side.splat().sub(1));
  const hidden = variable(I32x4.of(0));
  const distance = variable(exp2(shareBy(LATTICE.distance).mul(record.growth.splat())));
  const ratio = exp2(record.growth.splat());
  forRange(0, STEPS, 1, (_, next) => {
    const aside = distance.get();
    distance.set(aside.mul(ratio));
    const [column, row] = [x, y].map((own, axis) =>
      own.add(along.parts[axis].mul(aside).round().toInt()).min(last[axis]).max(0),
    );
    const offset = new Vec2(column.sub(x).toFloat(), row.sub(y).toFloat());
    const places = pointers(row.mul(record.stride.splat()).add(column.shl(4)).add(record.texels.splat()));
    const [front, back] = transpose(four((lane) => places[lane].loadPair(F32x4)));
    // Heights are taken from the receiver's own plane, so rounding to a texel never makes a plane hide itself.
    const plane = lifted.add(gradient.dot(offset));
    const isAbove = front.gt(plane);
    next(isAbove.any().not());

    const ground = slope.mul(aside);
    const [top, bottom] = [front, back].map((layer) => layer.sub(plane).mul(heightPerDepth).add(ground));
    const reach = record.radius.splat().square().sub(aside.square()).max(0).sqrt();
    const [from, to] = [top, bottom.min(top.sub(aside.mul(SHEET_THICKNESS)))].map((end) => {
      const height = end.min(reach).max(reach.neg()).max(ground);
      const cosine = height.div(height.square().add(aside.square()).sqrt());
      const sector = skyUpTo(cosine, slope).mul(sectorsPerSky).add(dither).clamp(0, SECTORS).toInt();
      // Lanes cannot be shifted by different amounts, but a float's exponent can be set.
      return sector.add(127).shl(23).as(F32x4).toInt();
    });
    hidden.update((bits) => bits.or(isAbove.keep(to.sub(from).max(0))));
  });
  return new Vec2(sky, countBits(hidden.get()).toFloat().div(sectorsPerSky));
}

export function horizonsKernel(): Slot {
  return forEachBlock('findHorizons', 0, (record, block) => {
    const place = I32x4.ofBytes(BAYER).pickBytes(block.y.and(3).shl(2).add(block.x.and(3)).or(~255));
    const total = variable(new Vec2(0));
    forRange(0, LATTICE.count, BAYER.length, (quarter) => {
      total.update((sum) => sum.add(halfSlice(record, block, place.add(quarter))));
    });
    block.placeIn(record.noisy).store(total.get().y.div(total.get().x).oneMinus());
  });
}
