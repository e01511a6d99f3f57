/** Turns planes of samples into RGBA pixels. A colour profile is not applied. */
import {
  dotPairs,
  forRange,
  I16x8,
  I32x4,
  interleave,
  packedBytes,
  packedShorts,
  pointer,
  widenedBytes,
} from '../../kernel/index.js';
import type { RowKernel, Workspace } from '../codecs/workspace.js';
import { ColorRecord, planeRow } from './records.js';
import type { ColorSpace } from './segments.js';

const fraction = (value: number): number => Math.round(value * 32768);
const GREEN_FACTORS = (fraction(-0.34414) & 0xffff) | (fraction(-0.71414) << 16);

/** JFIF's matrix. The results may lie outside 0 to 255. */
function fromYCbCr([luma, ...chroma]: I16x8[]): I16x8[] {
  const [cb, cr] = chroma.slice(0, 2).map((value) => value.sub(128));
  const [low, high] = interleave(cb, cr, 2).map((pairs) =>
    dotPairs(pairs, I32x4.of(GREEN_FACTORS).as(I16x8)).add(fraction(0.5)).shr(15),
  );
  const changes = [
    cr.mulFraction(fraction(0.402)).add(cr),
    packedShorts(low, high),
    cb.mulFraction(fraction(0.772)).add(cb),
  ];
  return changes.map((change) => luma.add(change));
}

/** Files hold the light that each ink leaves, as Adobe's programs write them. */
function underBlack(colors: I16x8[], black: I16x8): I16x8[] {
  const share = black.as(I32x4).shl(7).as(I16x8).add(black.shrUnsigned(1));
  return colors.map((color) => color.lt(255).select(color, I16x8.of(255)).mulFraction(share));
}

const CONVERSIONS: Record<ColorSpace, { planes: number; toRgb(samples: I16x8[]): I16x8[] }> = {
  grey: { planes: 1, toRgb: ([grey]) => [grey, grey, grey] },
  RGB: { planes: 3, toRgb: (samples) => samples },
  YCbCr: { planes: 3, toRgb: fromYCbCr },
  CMYK: { planes: 4, toRgb: (samples) => underBlack(samples.slice(0, 3), samples[3]) },
  YCCK: {
    planes: 4,
    toRgb: (samples) =>
      underBlack(
        fromYCbCr(samples).map((ink) => I16x8.of(255).sub(ink)),
        samples[3],
      ),
  },
};

/** It writes up to 15 pixels past the end of the last row. */
export function colorKernel(space: Workspace, colorSpace: ColorSpace): RowKernel {
  return space.kernel('jpegColors', colorSpace, ({ address, top, bottom }) => {
    const [{ planes, pixels }, conversion] = [ColorRecord.at(address), CONVERSIONS[colorSpace]];
    const width = planes.at(0).width.get();
    forRange(top, bottom, 1, (y) => {
      const rows = Array.from({ length: conversion.planes }, (_, index) => planeRow(planes.at(index), y));
      const start = pixels.target().plus(y.sub(top).mul(width).shl(2));
      forRange(0, width, 16, (x) => {
        const places = rows.map((row) => pointer(row.add(x)));
        const [left, right] = [0, 8].map((half) => conversion.toRgb(places.map((at) => widenedBytes(at.plus(half)))));
        const [red, green, blue] = left.map((channel, index) => packedBytes(channel, right[index]));
        const [redGreen, blueAlpha] = [interleave(red, green, 1), interleave(blue, I32x4.of(-1), 1)];
        const target = start.plus(x.shl(2));
        for (const [index, four] of [0, 1].flatMap((half) => interleave(redGreen[half], blueAlpha[half], 2)).entries())
          target.plus(16 * index).store(four);
      });
    });
  });
}
