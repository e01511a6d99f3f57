/** Arithmetic on cells that hold `float`. No result depends on the bits of a NaN, which differ between processors. */
import * as kernel from '../../kernel/index.js';
import { F32x4, I32x4, Lanes } from '../../kernel/index.js';
import * as exact from '../../math/elementary.js';
import { floatIn } from '../../math/float-bits.js';
import { type Cell, float, type Primitive, primitive } from '../lowering/cells.js';
import * as integers from './integers.js';
import { and, or, select, xor } from './logic.js';

export const [ZERO, HALF, ONE, TWO] = [0, 0.5, 1, 2].map(float);
const SIGN_BIT = 1 << 31;

function onFloats(fold: (a: number, b: number) => number, emit: (a: F32x4, b: F32x4) => Lanes): Primitive {
  return primitive(F32x4, (a, b) => fold(floatIn(a), floatIn(b)), emit);
}

function arithmetic(fold: (a: number, b: number) => number, emit: (a: F32x4, b: F32x4) => F32x4): Primitive {
  return onFloats((a, b) => float(fold(a, b)), emit);
}

type Method = 'add' | 'sub' | 'mul' | 'div' | 'min' | 'max' | 'abs' | 'neg' | 'sqrt' | 'floor' | 'ceil' | 'round';

function method(name: Method, fold: (a: number, b: number) => number): Primitive {
  return arithmetic(fold, (a, b) => a[name](b));
}

function comparison(name: 'eq' | 'lt' | 'le', fold: (a: number, b: number) => boolean): Primitive {
  return onFloats(
    (a, b) => -fold(a, b),
    (a, b) => a[name](b),
  );
}

const sum = method('add', (a, b) => a + b);
const difference = method('sub', (a, b) => a - b);
const product = method('mul', (a, b) => a * b);
const quotient = method('div', (a, b) => a / b);

export const add: Primitive = (a, b) => (a === ZERO ? b : b === ZERO ? a : sum(a, b));
export const sub: Primitive = (a, b) => (b === ZERO ? a : difference(a, b));

export function mul(a: Cell, b: Cell): Cell {
  if (a === ZERO || b === ONE) return a;
  return b === ZERO || a === ONE ? b : product(a, b);
}

export function div(a: Cell, b: Cell): Cell {
  const isPowerOfTwo = typeof b === 'number' && (b & 0x7fffff) === 0 && Math.abs(((b >> 23) & 255) - 127) < 100;
  return isPowerOfTwo ? mul(a, quotient(ONE, b)) : quotient(a, b);
}

/** These two give `b` where `a` is NaN. */
export const min = method('min', (a, b) => (Number.isNaN(a) ? b : Math.min(a, b)));
export const max = method('max', (a, b) => (Number.isNaN(a) ? b : Math.max(a, b)));
export const abs = method('abs', Math.abs);
export const neg = method('neg', (a) => -a);
export const sqrt = method('sqrt', Math.sqrt);
export const floor = method('floor', Math.floor);
export const ceil = method('ceil', Math.ceil);
export const round = method('round', (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)));
export const equal = comparison('eq', (a, b) => a === b);
export const less = comparison('lt', (a, b) => a < b);
export const lessOrEqual = comparison('le', (a, b) => a <= b);

export const clamp: Primitive = (a, low, high) => min(max(a, low), high);
export const copySign: Primitive = (size, sign) => or(size, and(less(sign, ZERO), SIGN_BIT));
export const trunc: Primitive = (a) => copySign(floor(abs(a)), a);

export const toInt = onFloats(
  (a) => exact.clamp(a, -(2 ** 31), 2 ** 31 - 1),
  (a) => a.toInt(),
);
export const fromInt = primitive(I32x4, float, (a) => a.toFloat());

export function toUint(a: Cell): Cell {
  const top = float(2 ** 31);
  return select(less(a, top), toInt(a), xor(toInt(sub(a, top)), SIGN_BIT));
}

export function fromUint(a: Cell): Cell {
  return add(mul(fromInt(integers.bitsOf(a, 16, 16)), float(65536)), fromInt(integers.bitsOf(a, 0, 16)));
}

const wave = (part: 0 | 1) => (radians: number) =>
  Number.isFinite(radians) ? exact.sinCos(exact.degreesOf(radians))[part] : NaN;
export const sin = arithmetic(wave(0), (a) => kernel.sinTurns(a.mul(0.5 / Math.PI)));
export const cos = arithmetic(wave(1), (a) => kernel.cosTurns(a.mul(0.5 / Math.PI)));
export const atan2 = arithmetic((y, x) => (exact.atan2(y, x) * Math.PI) / 180, kernel.atan2);
export const exp2 = arithmetic((a) => (a >= 128 ? Infinity : a > -127 ? exact.pow(2, a) : 0), kernel.exp2);
/** Minus infinity for all that is not above zero. */
export const log2 = arithmetic(
  (a) => (a > 0 ? exact.log(Math.min(a, 2 ** 128)) / Math.LN2 : -Infinity),
  (a) => a.gt(0).select(kernel.log2(a), F32x4.of(-Infinity)),
);

/** GLSL leaves a negative base undefined. Like most graphics drivers, this multiplies for a small whole exponent. */
export function pow(base: Cell, exponent: Cell): Cell {
  const known = typeof exponent === 'number' ? floatIn(exponent) : NaN;
  if (known === 0.5) return sqrt(base);
  if (!Number.isInteger(known) || known < 0 || known > 256) return exp2(mul(log2(abs(base)), exponent));
  let result: Cell = ONE;
  for (let [rest, power] = [known, base]; rest > 0; rest >>= 1, power = mul(power, power)) {
    if (rest & 1) result = mul(result, power);
  }
  return result;
}

export function dot(a: readonly Cell[], b: readonly Cell[]): Cell {
  let total: Cell = ZERO;
  for (let index = 0; index < a.length; index++) total = add(total, mul(a[index], b[index]));
  return total;
}

function change(from: number, to: number): Primitive {
  return (x) => (x instanceof Lanes ? sub(x.broadcast(to), x.broadcast(from)) : ZERO);
}

/**
 * Lanes are the upper left, upper right, lower left and lower right pixel of a quad, and GLSL's y runs up. The whole
 * quad gets the differences at its lower left pixel, as it does in Chromium.
 */
export const [changeAcross, changeUp] = [change(2, 3), change(2, 0)];
