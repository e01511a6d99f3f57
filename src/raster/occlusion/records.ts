/** The memory layouts of ambient occlusion: a texel of the nearest two depth layers, and the parameters of its kernels. */

import {
  array,
  f32,
  f32x4,
  gatherVec4,
  type I32x4,
  i32,
  pointers,
  struct,
  type Vec4,
  type ViewOf,
} from '../../kernel/index.js';

/** The depth of a texel that shows nothing, and the `back` of a solid that has no end. */
export const FAR_AWAY = -1e30;

/** Depths are as the rasterizer keeps them: linear across a triangle on the screen, and larger nearer the camera. */
export const LayerTexel = struct({
  depth: f32,
  /** Where the solid that starts at `depth` ends. The denoiser replaces it with the texel's final visibility. */
  back: f32,
  /** The visible triangle's change in depth from one texel to the next. */
  perX: f32,
  perY: f32,
});

export const OcclusionRecord = struct({
  /** Columns that take a texel `(x, y, 1)` to the direction of its ray. */
  toDirection: array(f32x4, 3),
  /** How far apart neighbouring rays are at a depth of one metre, across and down. */
  rayStep: array(f32x4, 2),
  /** The vertical focal length. */
  focal: f32,
  perspective: i32,
  width: i32,
  height: i32,
  /** `LayerTexel`s, with rows `stride` bytes apart. */
  texels: i32,
  stride: i32,
  /** Two planes of one float for each `LayerTexel`, for visibility before and during denoising. */
  noisy: i32,
  halfDenoised: i32,
  /** In texels, how far occluders are looked for. */
  radius: f32,
  /** The base 2 logarithm of the ratio of each step's distance to the last. */
  growth: f32,
});
export type OcclusionView = ViewOf<typeof OcclusionRecord>;

/** Bytes from the first texel to these, which are moved inside the picture if need be. */
export function offsetsOf({ width, height, stride }: OcclusionView, x: I32x4, y: I32x4): I32x4 {
  const [column, row] = [x.min(width.splat().sub(1)).max(0), y.min(height.splat().sub(1)).max(0)];
  return row.mul(stride.splat()).add(column.shl(4));
}

/** The four fields of four `LayerTexel`s. */
export function texelsAt({ texels }: OcclusionView, offsets: I32x4): Vec4 {
  return gatherVec4(pointers(offsets.add(texels.splat())));
}
