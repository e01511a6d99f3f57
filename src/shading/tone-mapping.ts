/** Tone mapping operators, from scene radiance to display light. */
import type { ToneMapper } from '../frame/picture-options.js';
import { choose, F32x4, Matrix, pow, type Vec3 } from '../kernel/index.js';

/** Khronos PBR Neutral: base colours come through unchanged, and only highlights are compressed. */
function neutral(color: Vec3): Vec3 {
  const [reflectance, desaturation] = [0.04, 0.15];
  const knee = 0.8 - reflectance;
  // Take away the reflection that every surface adds, easing in from black.
  const darkest = color.smallest().min(2 * reflectance);
  const shifted = color.sub(darkest.sub(darkest.square().mul(1 / (4 * reflectance))));
  const compressed = (peak: F32x4): Vec3 => {
    const newPeak = F32x4.of((1 - knee) * (1 - knee))
      .div(peak.add(1 - 2 * knee))
      .oneMinus();
    const whiteness = peak.sub(newPeak).mul(desaturation).add(1).reciprocal().oneMinus();
    return shifted.mul(newPeak.div(peak)).mix(newPeak, whiteness);
  };
  // Most pixels lie below the knee, where the three divisions are of constants and leave the loop.
  const peak = shifted.largest();
  return choose(
    peak.gt(knee).any(),
    () => compressed(peak.max(knee)),
    () => compressed(F32x4.of(knee)),
  );
}

/** The light whose sRGB code is `value` to the power 1 / 2.2, which is how Khronos's reference renders encode ACES. */
function forPowerEncoding(value: F32x4): F32x4 {
  const code = pow(value, 1 / 2.2);
  return code.lt(0.04045).select(code.div(12.92), pow(code.add(0.055).div(1.055), 2.4));
}

/** Stephen Hill's fit of the ACES transforms, with the exposure that Khronos's reference renders and three.js give it. */
export function acesFit(color: Vec3): Vec3 {
  const input = [
    [0.59719, 0.35458, 0.04823],
    [0.076, 0.90834, 0.01566],
    [0.0284, 0.13383, 0.83777],
  ];
  const output = [
    [1.60475, -0.53108, -0.07367],
    [-0.10208, 1.10813, -0.00605],
    [-0.00327, -0.07276, 1.07602],
  ];
  const curve = (v: F32x4): F32x4 =>
    v.add(0.0245786).mul(v).sub(0.000090537).div(v.mul(0.983729).add(0.432951).mul(v).add(0.238081));
  const brightened = Matrix.ofRows(input.map((row) => row.map((entry) => entry / 0.6))).apply(color);
  return Matrix.ofRows(output).apply(brightened.map(curve)).saturate();
}

/** Undoes the `reversible` mapper, which lets an 8-bit picture hold radiance up to about 100. */
export function undoReversible(color: Vec3): Vec3 {
  return color.div(color.oneMinus().max(0.008));
}

/** From scene radiance to display light, which may still need clamping to 0..1. */
export function toneMap(color: Vec3, mapper: ToneMapper | 'reversible'): Vec3 {
  if (mapper === 'linear') return color;
  // Far beyond white, and small enough to square.
  const bounded = color.map((channel) => channel.clamp(0, 1e9));
  if (mapper === 'reversible') return bounded.div(bounded.add(1));
  return mapper === 'aces' ? acesFit(bounded).map(forPowerEncoding) : neutral(bounded);
}
