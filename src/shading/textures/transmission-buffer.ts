import { Level } from '../../image/texels.js';
import {
  array,
  type F32x4,
  f32,
  f32x4,
  four,
  gatherVec4,
  type I32,
  I32x4,
  i32,
  Matrix,
  pointers,
  struct,
  Vec2,
  type Vec3,
  type Vec4,
  type ViewOf,
} from '../../kernel/index.js';
import { mixTexels, type PackedTexels, sampleFloats, unpackTexels } from './float-texels.js';

export const TransmissionBufferRecord = struct({
  /** Columns that take a position around the camera to `(u, v, 1)` times some factor. */
  toPicture: array(f32x4, 4),
  /** The radiance that stands for the background, where its share cannot be kept apart. */
  page: f32x4,
  levels: i32,
  lastLevel: f32,
});

export function sampleLevel(levels: I32, { x: width, y: height, z: offset, w: stride }: Vec4, uv: Vec2): PackedTexels {
  const size = new Vec2(width, height);
  return sampleFloats(offset.as(I32x4).add(levels), stride.as(I32x4), uv.mul(size).sub(0.5).max(0).min(size.sub(1)));
}

/** The transmission buffer behind a position around the camera. Roughness 1 blurs the whole picture to one colour. */
export function sampleTransmissionBuffer(
  transmissionBuffer: ViewOf<typeof TransmissionBufferRecord>,
  position: Vec3,
  roughness: F32x4,
): Vec4 {
  const { x, y, z } = new Matrix(four((column) => transmissionBuffer.toPicture.at(column).vec3())).apply(position);
  const uv = new Vec2(x, y).div(z.max(1e-30));
  const levels = transmissionBuffer.levels.get();
  const at = (lod: F32x4): Vec4 => {
    const records = pointers(lod.toInt().mul(Level.size).add(levels));
    const [larger, smaller] = [0, Level.size].map((step) =>
      sampleLevel(levels, gatherVec4(records.map((record) => record.plus(step))), uv),
    );
    return unpackTexels(mixTexels(larger, smaller, lod.fract()));
  };
  // The blur suits things far behind, and would pull the empty parts of the picture in over a wall close behind.
  // So it averages only what is there, and a narrower blur says how much is.
  const lod = roughness.mul(transmissionBuffer.lastLevel.splat());
  const [wide, coverage] = [at(lod), at(lod.mul(0.5)).w];
  return wide.mul(coverage.div(wide.w.max(1e-6)));
}
