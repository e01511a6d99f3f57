/** The fixed-function blending of GPUs, on the encoded bytes of four samples. */
import { F32x4, four, type I32x4, Vec4 } from '../../kernel/index.js';
import type { BlendEquation, BlendFactor, BlendFunction, BlendMode } from '../../scene/nodes/materials/draw-state.js';
import { packBytes } from '../../shading/srgb.js';

const OVER: BlendEquation = ['one', 'add', 'one-minus-src-alpha'];
const SUM: BlendEquation = ['one', 'add', 'one'];
const KEEP: BlendEquation = ['zero', 'add', 'one'];
const PRESETS: Record<string, BlendFunction> = {
  normal: { color: OVER, alpha: OVER, premultiply: true },
  add: { color: SUM, alpha: SUM, premultiply: true },
  subtract: { color: ['zero', 'add', 'one-minus-src'], alpha: KEEP, premultiply: true },
  multiply: { color: ['dst', 'add', 'one-minus-src-alpha'], alpha: KEEP, premultiply: true },
};

function combine([srcFactor, operation, dstFactor]: BlendEquation, src: Vec4, dst: Vec4, channel: number): F32x4 {
  const [s, d] = [src.parts[channel], dst.parts[channel]];
  if (operation === 'min' || operation === 'max') return s[operation](d);
  const values: Record<string, F32x4> = {
    zero: F32x4.of(0),
    one: F32x4.of(1),
    src: s,
    dst: d,
    'src-alpha': src.w,
    'dst-alpha': dst.w,
  };
  const weight = (factor: BlendFactor): F32x4 => values[factor] ?? values[factor.replace('one-minus-', '')].oneMinus();
  const [a, b] = [s.mul(weight(srcFactor)), d.mul(weight(dstFactor))];
  return operation === 'add' ? a.add(b) : operation === 'subtract' ? a.sub(b) : b.sub(a);
}

const premultiplied = (color: Vec4): Vec4 => color.mul(new Vec4(color.w, color.w, color.w, 1));

/** `color` is encoded, from 0 to 1. Samples are stored with straight alpha. */
export function blend(mode: Exclude<BlendMode, 'auto'>, color: Vec4, samples: I32x4): I32x4 {
  if (mode === 'opaque') return packBytes(color.xyz.parts).or(0xff000000);
  const { color: ofColor, alpha: ofAlpha, premultiply } = typeof mode === 'string' ? PRESETS[mode] : mode;
  const src = premultiply ? premultiplied(color) : color;
  const dst = premultiplied(
    new Vec4(
      ...four((channel) =>
        samples
          .shrUnsigned(channel * 8)
          .and(255)
          .toFloat()
          .mul(1 / 255),
      ),
    ),
  );
  const alpha = combine(ofAlpha, src, dst, 3).saturate();
  const perAlpha = alpha.max(1e-6).reciprocal();
  return packBytes([
    ...[0, 1, 2].map((channel) => combine(ofColor, src, dst, channel).mul(perAlpha).saturate()),
    alpha,
  ]);
}
