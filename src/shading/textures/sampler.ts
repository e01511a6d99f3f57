/** The one texture sampler: four lanes at once, each with its own level, filtered in 16-bit linear light. */
import { LevelTable } from '../../image/texels.js';
import {
  doWhile,
  F32x4,
  type Four,
  four,
  gather,
  gatherVec4,
  I16x8,
  type I32,
  I32x4,
  Mask,
  pointer,
  pointers,
  roughLog2,
  transpose,
  Vec2,
  variable,
  when,
} from '../../kernel/index.js';
import type { Filter, MipmapFilter, Wrap } from '../../scene/nodes/materials/texture.js';
import { channelPair, decodeSrgb, FIXED_ONE, splitPair, texelPair } from '../srgb.js';
import { FLOAT_TEXEL_BYTES, mixCorners, unpackTexels } from './float-texels.js';

export const ALPHA = 3;
export type TexelFormat = 'rgba8' | 'rgb565' | 'rgba4';

/** What decides where a lookup reads. Images of one size that agree on this share their address arithmetic. */
export interface Addressing {
  readonly magFilter: Filter;
  readonly minFilter: Filter;
  readonly mipmapFilter: MipmapFilter;
  readonly wrapU: Wrap;
  readonly wrapV: Wrap;
  readonly bytesPerTexel: 2 | 4;
  readonly anisotropic?: boolean;
}

/** What to read from one image. */
export interface Reading {
  readonly format: TexelFormat;
  readonly srgb: boolean;
  /** In rising order. Others are neither decoded nor filtered. */
  readonly channels: readonly number[];
}

/** What a kernel that reads all of one texture is specialised on. */
export interface Sampling {
  readonly addressing: Addressing;
  readonly reading: Reading;
  /** Whether the table of levels is followed by one level of four floats to a texel, with no extra row or column. */
  readonly floats?: boolean;
}

/** Texture coordinates, and their change from one pixel to the next. */
export interface Footprint {
  readonly uv: Vec2;
  readonly dx: Vec2;
  readonly dy: Vec2;
  /** Filters along a long, thin footprint, where trilinear filtering would blur it into a round one. */
  readonly anisotropic?: boolean;
}

/** One bilinear lookup: where its upper and lower pair of texels lie in an image, and how to weigh them. */
export interface Tap {
  readonly upper: Four<I32>;
  readonly lower: Four<I32>;
  readonly across: I16x8;
  readonly down: I16x8;
}

function weight(fraction: F32x4): I16x8 {
  return fraction
    .mul(FIXED_ONE)
    .toInt()
    .pickBytes([0, 4, 8, 12].flatMap((at) => [at, at + 1, at, at + 1]))
    .as(I16x8);
}

/** `texel` is the upper left one, in whole numbers; `fraction` leads towards the next. */
export function tapAt(offset: I32x4, stride: I32x4, bytesPerTexel: number, texel: Vec2, fraction: Vec2): Tap {
  const upper = texel.y
    .toInt()
    .mul(stride)
    .add(texel.x.toInt().shl(bytesPerTexel / 2))
    .add(offset);
  const lower = upper.add(stride);
  return {
    upper: four((lane) => upper.lane(lane)),
    lower: four((lane) => lower.lane(lane)),
    across: weight(fraction.x),
    down: weight(fraction.y),
  };
}

function expand(packed: I32x4, format: TexelFormat): I32x4 {
  let shift = 0;
  const bytes = (format === 'rgb565' ? [5, 6, 5] : [4, 4, 4, 4]).map((bits, channel) => {
    const value = packed.shrUnsigned(shift).and((1 << bits) - 1);
    shift += bits;
    return value
      .shl(8 - bits)
      .or(value.shrUnsigned(2 * bits - 8))
      .shl(channel * 8);
  });
  return bytes.reduce((a, b) => a.or(b));
}

/** The left and right RGBA8 texel of each lane's pair. */
function loadPairs(texels: I32, offsets: Four<I32>, format: TexelFormat): I32x4[] {
  const places = four((lane) => pointer(texels.add(offsets[lane])));
  if (format === 'rgba8') return transpose(four((lane) => places[lane].loadPair(I32x4))).slice(0, 2);
  const both = gather(places);
  return [expand(both, format), expand(both.shrUnsigned(16), format)];
}

function pairsOf({ channels }: Reading): [number, number][] {
  return channels.flatMap((low, index) => (index % 2 === 0 ? [[low, channels[index + 1] ?? low]] : []));
}

/** Filters one tap, two channels to a vector. */
export function filterTap(texels: I32, tap: Tap, reading: Reading): I16x8[] {
  const corners = [tap.upper, tap.lower].flatMap((offsets) => loadPairs(texels, offsets, reading.format));
  return filterCorners(corners, tap, reading);
}

/** `corners` are RGBA8 texels: upper left, upper right, lower left, lower right. */
export function filterCorners(corners: readonly I32x4[], tap: Pick<Tap, 'across' | 'down'>, reading: Reading): I16x8[] {
  return pairsOf(reading).map(([low, high]) => {
    if (reading.srgb && low === high && low !== ALPHA) {
      // Decoding costs most, so a channel that has no partner shares a vector with the row below.
      const [left, right] = [0, 1].map((column) => decodeSrgb(texelPair(corners[column], corners[column + 2], low)));
      const rows = left.mix(right, tap.across);
      return rows.mix(rows.as(I32x4).shrUnsigned(16).as(I16x8), tap.down);
    }
    const [a, b, c, d] = corners.map((corner) => {
      const pair = channelPair(corner, low, high);
      if (!reading.srgb || low === ALPHA) return pair;
      return high === ALPHA ? I32x4.of(0xffff).as(Mask).select(decodeSrgb(pair), pair) : decodeSrgb(pair);
    });
    return a.mix(b, tap.across).mix(c.mix(d, tap.across), tap.down);
  });
}

function byChannel(values: readonly F32x4[], { channels }: Reading): F32x4[] {
  const indexed: F32x4[] = [];
  channels.forEach((channel, index) => {
    indexed[channel] = values[index];
  });
  return indexed;
}

/** Filtered pairs as floats, indexed by channel. */
export function toChannels(pairs: readonly I16x8[], reading: Reading): F32x4[] {
  return byChannel(pairs.flatMap(splitPair), reading);
}

/** Folds a coordinate into 0..1, except that clamping waits until it is in texels. */
function fold(coordinate: F32x4, wrap: Wrap): F32x4 {
  if (wrap === 'mirror') return coordinate.mul(0.5).fract().mul(2).sub(1).abs().oneMinus();
  return wrap === 'repeat' ? coordinate.fract() : coordinate;
}

function texelAndFraction(folded: F32x4, size: F32x4, wrap: Wrap, nearest: Mask | undefined): [F32x4, F32x4] {
  const scaled = folded.mul(size);
  const centred = nearest ? nearest.select(scaled.floor(), scaled.sub(0.5)) : scaled.sub(0.5);
  const last = size.sub(1);
  // Both forms turn NaN into a texel that exists.
  const place = wrap === 'repeat' ? centred.max(-0.5) : centred.clamp(0, last);
  const texel = place.floor();
  return [wrap === 'repeat' ? texel.lt(0).select(last, texel.min(last)) : texel, place.sub(texel)];
}

function nearestLanes({ magFilter, minFilter }: Addressing, lod: F32x4): Mask | undefined {
  if (magFilter === minFilter) return magFilter === 'nearest' ? Mask.of(true) : undefined;
  return magFilter === 'nearest' ? lod.le(0) : lod.gt(0);
}

type Images = readonly { texels: I32; reading: Reading }[];

/** The longest footprint that anisotropic filtering follows, as a multiple of its width. */
const MOST_TAPS = 16;

function sizeOf(texels: I32): Vec2 {
  const { width, height } = LevelTable.view(pointer(texels)).at(0);
  return new Vec2(width.splat(), height.splat());
}

/** The level whose texels are about as far apart as pixels are. It is negative where the image is magnified. */
export function levelOfDetail(texels: I32, dx: Vec2, dy: Vec2): F32x4 {
  const [texelsX, texelsY] = [dx.mul(sizeOf(texels)), dy.mul(sizeOf(texels))];
  // Processors differ in the sign that they give a NaN.
  return roughLog2(texelsX.dot(texelsX).max(texelsY.dot(texelsY)).abs()).mul(0.5);
}

/** Trilinear taps along the major axis of the footprint's ellipse, as in Feline (McCormack et al., 1999). */
function sampleAlongEllipse(images: Images, addressing: Addressing, { uv, dx, dy }: Footprint): F32x4[][] {
  const size = sizeOf(images[0].texels);
  const [x, y] = [dx.mul(size), dy.mul(size)];
  // The squares of the axes are the eigenvalues of the footprint's covariance.
  const [{ x: uu, y: vv }, uvTerm] = [x.mul(x).add(y.mul(y)), x.x.mul(x.y).add(y.x.mul(y.y))];
  const [mean, gap] = [uu.add(vv).mul(0.5), uu.sub(vv).mul(0.5).square().add(uvTerm.square()).sqrt()];
  const major = mean.add(gap).clamp(1e-20, 1e20);
  const minor = mean
    .sub(gap)
    .max(major.mul(1 / (MOST_TAPS * MOST_TAPS)))
    .min(major);
  const axis = new Vec2(major.sub(vv), uvTerm).where(uu.gt(vv), new Vec2(uvTerm, major.sub(uu))).normalize();
  const lod = roughLog2(minor).mul(0.5);
  const taps = major.div(minor.max(1)).sqrt().sub(0.25).ceil().clamp(1, MOST_TAPS);
  const span = axis.mul(major.sub(minor).sqrt()).div(size).where(taps.gt(1), 0);

  const sums = images.map(({ reading }) => reading.channels.map(() => variable(F32x4.of(0))));
  const tap = variable(F32x4.of(0.5));
  doWhile(() => {
    const [wanted, along] = [tap.get().lt(taps), tap.get().div(taps).sub(0.5)];
    sampleLevel(images, addressing, uv.add(span.mul(along)), lod).forEach((values, image) => {
      images[image].reading.channels.forEach((channel, index) => {
        sums[image][index].update((sum) => sum.add(wanted.keep(values[channel])));
      });
    });
    tap.update((old) => old.add(1));
    return tap.get().lt(taps).any();
  });
  return images.map(({ reading }, image) =>
    byChannel(
      sums[image].map((sum) => sum.get().div(taps)),
      reading,
    ),
  );
}

/** Samples images of one size at one footprint. Returns, for each, its channels by index. */
export function sampleImages(images: Images, addressing: Addressing, footprint: Footprint): F32x4[][] {
  const { uv, dx, dy } = footprint;
  const anisotropic = footprint.anisotropic || addressing.anisotropic;
  // A texture that asks for hard texels or for no mipmaps gets them, as in WebGL.
  if (anisotropic && addressing.minFilter === 'linear' && addressing.mipmapFilter !== 'none') {
    return sampleAlongEllipse(images, addressing, footprint);
  }
  return sampleLevel(images, addressing, uv, levelOfDetail(images[0].texels, dx, dy));
}

/** Like `sampleImages`, at a given level of detail. */
export function sampleLevel(images: Images, addressing: Addressing, uv: Vec2, lod: F32x4): F32x4[][] {
  const nearest = nearestLanes(addressing, lod);
  const [u, v] = [fold(uv.x, addressing.wrapU), fold(uv.y, addressing.wrapV)];

  const bounded = addressing.mipmapFilter === 'none' ? F32x4.of(0) : lod.clamp(0, 16);
  const level = addressing.mipmapFilter === 'linear' ? bounded.floor() : bounded.round();
  const records = pointers(level.toInt().shl(4).add(images[0].texels));

  const filterLevel = (step: number): I16x8[][] => {
    const { x: width, y: height, z: offset, w: stride } = gatherVec4(records.map((record) => record.plus(step * 16)));
    const [x, across] = texelAndFraction(u, width, addressing.wrapU, nearest);
    const [y, down] = texelAndFraction(v, height, addressing.wrapV, nearest);
    const tap = tapAt(
      offset.as(I32x4),
      stride.as(I32x4),
      addressing.bytesPerTexel,
      new Vec2(x, y),
      new Vec2(across, down),
    );
    return images.map(({ texels, reading }) => filterTap(texels, tap, reading));
  };

  let filtered = filterLevel(0);
  if (addressing.mipmapFilter === 'linear') {
    const blend = bounded.sub(level);
    const blended = filtered.map((pairs) => pairs.map((pair) => variable(pair)));
    when(blend.gt(0).any(), () => {
      const amount = weight(blend);
      const smaller = filterLevel(1).flat();
      blended.flat().forEach((pair, index) => {
        pair.update((larger) => larger.mix(smaller[index], amount));
      });
    });
    filtered = blended.map((pairs) => pairs.map((pair) => pair.get()));
  }
  return filtered.map((pairs, index) => toChannels(pairs, images[index].reading));
}

/** Like `sampleLevel`, for a texture of floats. The level of detail only chooses the filter. */
export function sampleFloatLevel(texels: I32, addressing: Addressing, uv: Vec2, lod: F32x4): readonly F32x4[] {
  const [size, nearest] = [sizeOf(texels), nearestLanes(addressing, lod)];
  const [columns, rows] = [addressing.wrapU, addressing.wrapV].map((wrap, axis) => {
    const [first, fraction] = texelAndFraction(fold(uv.parts[axis], wrap), size.parts[axis], wrap, nearest);
    const next = first.add(1);
    return { ends: [first, next.lt(size.parts[axis]).keep(next)].map((end) => end.toInt()), fraction };
  });
  const corners = four((index) => {
    const texel = rows.ends[index >> 1].mul(size.x.toInt()).add(columns.ends[index & 1]);
    return pointers(texel.mul(FLOAT_TEXEL_BYTES).add(texels.add(LevelTable.size)));
  });
  const corner = (lane: number, index: number): F32x4 => corners[index][lane].load(F32x4);
  return unpackTexels(mixCorners(corner, new Vec2(columns.fraction, rows.fraction))).parts;
}
