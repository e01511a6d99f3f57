/**
 * Elementary functions from additions and multiplications alone, so that every machine gives the same bits.
 * The coefficients are minimax fits on the ranges named beside them.
 */
import { F32x4, type FloatLike, I32x4 } from './lanes.js';

/** Evaluates `coefficients[0] + coefficients[1] * x + ...` by Horner's rule. */
export function polynomial(x: F32x4, coefficients: readonly number[]): F32x4 {
  return coefficients.map(F32x4.of).reduceRight((sum, coefficient) => sum.mul(x).add(coefficient));
}

/** For positive normal `x`; absolute error under 1e-6 near 1. Zero gives -127. */
export function log2(x: F32x4): F32x4 {
  const bits = x.as(I32x4);
  const fraction = bits.and(0x007fffff).or(0x3f800000).as(F32x4).sub(1);
  // log2(1 + f) / f on [0, 1].
  const fit = [1.44266784, -0.720585596, 0.473554061, -0.325903568, 0.194296343, -0.0795590041, 0.0155302315];
  return bits.shr(23).sub(127).toFloat().add(polynomial(fraction, fit).mul(fraction));
}

/** Reads the float's own exponent and mantissa as a logarithm: exact at powers of two, at most 0.09 low between. */
export function roughLog2(x: F32x4): F32x4 {
  return x
    .as(I32x4)
    .toFloat()
    .mul(1 / (1 << 23))
    .sub(127);
}

/** Relative error under 1e-6. Results below the normal range are zero. */
export function exp2(x: F32x4): F32x4 {
  const bounded = x.clamp(-127, 128);
  const whole = bounded.floor();
  // 2^f on [0, 1].
  const fit = [1, 0.693151312, 0.240164445, 0.0557999307, 0.00901700555, 0.00186714183];
  return whole
    .toInt()
    .add(127)
    .shl(23)
    .as(F32x4)
    .mul(polynomial(bounded.sub(whole), fit));
}

export function exp(x: F32x4): F32x4 {
  return exp2(x.mul(Math.LOG2E));
}

/** For `base` of at least zero. */
export function pow(base: F32x4, exponent: FloatLike): F32x4 {
  return exp2(log2(base).mul(exponent));
}

/** The sine of an angle given in whole turns. */
export function sinTurns(turns: F32x4): F32x4 {
  const centred = turns.sub(turns.round());
  const size = centred.abs();
  const folded = size.min(F32x4.of(0.5).sub(size));
  // sin(2 pi t) / t on [0, 1/4], in t squared.
  const fit = [6.28318516, -41.341655, 81.6010035, -76.5497701, 39.5366124];
  return polynomial(folded.square(), fit).mul(folded).negateIf(centred.lt(0));
}

export function cosTurns(turns: F32x4): F32x4 {
  return sinTurns(F32x4.of(0.25).sub(turns.sub(turns.round()).abs()));
}

/** In radians; absolute error under 1e-6. */
export function atan2(y: F32x4, x: F32x4): F32x4 {
  const [sizeX, sizeY] = [x.abs(), y.abs()];
  const ratio = sizeX.min(sizeY).div(sizeX.max(sizeY).max(1e-37));
  // atan(r) / r on [0, 1], in r squared.
  const fit = [0.999996111, -0.333173663, 0.198077992, -0.132332779, 0.0796224676, -0.033603148, 0.0068114302];
  const octant = polynomial(ratio.square(), fit).mul(ratio);
  const quadrant = sizeY.gt(sizeX).select(F32x4.of(Math.PI / 2).sub(octant), octant);
  return x.lt(0).select(F32x4.of(Math.PI).sub(quadrant), quadrant).negateIf(y.lt(0));
}

export function smoothstep(low: FloatLike, high: FloatLike, x: F32x4): F32x4 {
  const t = x.sub(low).div(F32x4.of(high).sub(low)).saturate();
  return t.square().mul(t.mul(-2).add(3));
}
