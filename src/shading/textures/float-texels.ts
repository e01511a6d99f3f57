/** Bilinear lookups in tables of floats: environments, and what the engine integrates for itself. */
import {
  F32x4,
  type Four,
  four,
  I32x4,
  type IntLike,
  type Pointer,
  pointer,
  transpose,
  type Vec2,
  Vec4,
} from '../../kernel/index.js';

export const FLOAT_TEXEL_BYTES = 16;

/** The texel in each lane's own vector, so that several can be mixed before one transposition. */
export type PackedTexels = Four<F32x4>;

/** Mixes the four floats at each of a cell's corners: upper left, upper right, lower left, lower right. */
export function mixCorners(corner: (lane: number, index: number) => F32x4, fraction: Vec2): PackedTexels {
  return four((lane) => {
    const across = fraction.x.broadcast(lane);
    const [a, b, c, d] = four((index) => corner(lane, index));
    return a.mix(b, across).mix(c.mix(d, across), fraction.y.broadcast(lane));
  });
}

/** `place` counts texels from the first one's centre. The texels right of and below it must exist. */
export function sampleFloats(address: IntLike, stride: IntLike, place: Vec2): PackedTexels {
  const whole = place.map((part) => part.floor());
  const upper = whole.y.toInt().mul(stride).add(whole.x.toInt().shl(4)).add(address);
  const rows = [upper, upper.add(I32x4.of(stride))].map((row) => four((lane) => pointer(row.lane(lane))));
  const corner = (lane: number, index: number): F32x4 =>
    rows[index >> 1][lane].plus((index & 1) * FLOAT_TEXEL_BYTES).load(F32x4);
  return mixCorners(corner, place.sub(whole));
}

export function mixTexels(from: PackedTexels, to: PackedTexels, amount: F32x4): PackedTexels {
  return four((lane) => from[lane].mix(to[lane], amount.broadcast(lane)));
}

export function unpackTexels(texels: PackedTexels): Vec4 {
  return new Vec4(...transpose(texels));
}

/** Stores four adjacent texels. */
export function storeTexels(place: Pointer, channels: readonly F32x4[]): void {
  transpose(four((channel) => channels[channel] ?? F32x4.of(0))).forEach((texel, lane) => {
    place.plus(lane * FLOAT_TEXEL_BYTES).store(texel);
  });
}
