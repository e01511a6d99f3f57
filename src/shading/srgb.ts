/** The sRGB curve in kernels. Decoding a byte and encoding it again gives the same byte. */
import { type F32x4, four, I16x8, I32x4, polynomial, type Vec3, Vec4 } from '../kernel/index.js';

/** The value of a 16-bit lane that stands for 1. */
export const FIXED_ONE = 32767;

const fixed = (value: number): number => Math.round(value * 32768);

/** Puts two channels of four RGBA8 texels in the low and high half of each lane, as fractions. */
export function channelPair(texels: I32x4, low: number, high: number): I16x8 {
  const bytes = [0, 4, 8, 12].flatMap((lane) => [lane + low, lane + low, lane + high, lane + high]);
  return texels.pickBytes(bytes).as(I16x8).shrUnsigned(1);
}

/** Like `channelPair`, for one channel of two sets of texels. */
export function texelPair(low: I32x4, high: I32x4, channel: number): I16x8 {
  const half = (texels: I32x4, bytes: number[]): I32x4 =>
    texels.pickBytes([0, 4, 8, 12].flatMap((lane) => bytes.map((use) => (use ? lane + channel : -1))));
  return half(low, [1, 1, 0, 0])
    .or(half(high, [0, 0, 1, 1]))
    .as(I16x8)
    .shrUnsigned(1);
}

export function splitPair(pair: I16x8): [low: F32x4, high: F32x4] {
  const lanes = pair.as(I32x4);
  // The smallest float above 1 / FIXED_ONE, so that white is not a hair short of 1.
  const toUnit = (half: I32x4): F32x4 => half.toFloat().mul(1.00000006 / FIXED_ONE);
  return [toUnit(lanes.and(0xffff)), toUnit(lanes.shrUnsigned(16))];
}

export function decodeSrgb(value: I16x8): I16x8 {
  // A minimax cubic above the straight toe, weighted by the size of one byte's step: off by a third of a step at most.
  const [first, ...rest] = [0.318826628, 0.668149567, 0.0114316229, 0.00168809989].map(fixed);
  const curve = rest.reduce((sum, coefficient) => sum.mulFraction(value).add(coefficient), I16x8.of(first));
  return value.lt(fixed(0.04045)).select(value.mulFraction(fixed(1 / 12.92)), curve);
}

/** Four sRGB pixels as linear colour and alpha. */
export function unpackSrgb(pixels: I32x4): Vec4 {
  const [red, green] = splitPair(decodeSrgb(channelPair(pixels, 0, 1)));
  const [blue] = splitPair(decodeSrgb(channelPair(pixels, 2, 2)));
  return new Vec4(red, green, blue, pixels.shrUnsigned(24).toFloat().div(255));
}

/** The bytes of four pixels as they are, from 0 to 1. */
export function unpackBytes(pixels: I32x4): Vec4 {
  return new Vec4(
    ...four((channel) =>
      pixels
        .shrUnsigned(channel * 8)
        .and(255)
        .toFloat(),
    ),
  ).div(255);
}

/** For values from 0 to 1. */
export function encodeSrgb(value: F32x4): F32x4 {
  // A minimax quartic in the fourth root: off by a hundredth of a byte's step at most.
  const curve = polynomial(value.sqrt().sqrt(), [-0.0646112449, 0.196134038, 1.12268539, -0.335504528, 0.0813306852]);
  return value.lt(0.0031308).select(value.mul(12.92), curve);
}

/** Rounds channels from 0 to 1 into the bytes of four pixels, first channel lowest. */
export function packBytes(channels: readonly F32x4[]): I32x4 {
  // Adding 2^23 leaves the rounded value in the low bits of the float.
  const bytes = channels.map((channel) =>
    channel
      .mul(255)
      .add(1 << 23)
      .as(I32x4),
  );
  return bytes.map((byte, index) => (index === 0 ? byte.and(0xff) : byte.shl(index * 8))).reduce((a, b) => a.or(b));
}

export function packSrgb(color: Vec3, alpha?: F32x4): I32x4 {
  const { parts } = color.saturate().map(encodeSrgb);
  return alpha ? packBytes([...parts, alpha]) : packBytes(parts).or(0xff000000);
}
