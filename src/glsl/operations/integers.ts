/** Arithmetic on cells that hold `int` and `uint`. What GLSL leaves undefined has a fixed result, and never traps. */
import { type I32, I32x4, LANES } from '../../kernel/index.js';
import { type Cell, type Primitive, primitive } from '../lowering/cells.js';
import { and, select, xor } from './logic.js';

const SIGN_BIT = 1 << 31;

/** For what the SIMD set cannot do. */
function laneByLane(operation: (a: I32, b: I32) => I32): (a: I32x4, b: I32x4) => I32x4 {
  return (a, b) => LANES.reduce((result, lane) => result.withLane(lane, operation(a.lane(lane), b.lane(lane))), a);
}

const sum = primitive(
  I32x4,
  (a, b) => a + b,
  (a, b) => a.add(b),
);
const product = primitive(I32x4, Math.imul, (a, b) => a.mul(b));

export const add: Primitive = (a, b) => (a === 0 ? b : b === 0 ? a : sum(a, b));
export const mul: Primitive = (a, b) => (b === 1 ? a : product(a, b));
export const sub = primitive(
  I32x4,
  (a, b) => a - b,
  (a, b) => a.sub(b),
);
export const min = primitive(
  I32x4,
  (a, b) => Math.min(a, b),
  (a, b) => a.min(b),
);
export const max = primitive(
  I32x4,
  (a, b) => Math.max(a, b),
  (a, b) => a.max(b),
);
export const equal = primitive(
  I32x4,
  (a, b) => -(a === b),
  (a, b) => a.eq(b),
);
export const less = primitive(
  I32x4,
  (a, b) => -(a < b),
  (a, b) => a.lt(b),
);

export const abs: Primitive = (a) => max(a, sub(0, a));
export const lessUnsigned: Primitive = (a, b) => less(xor(a, SIGN_BIT), xor(b, SIGN_BIT));
export const minUnsigned: Primitive = (a, b) => select(lessUnsigned(b, a), b, a);
export const maxUnsigned: Primitive = (a, b) => select(lessUnsigned(a, b), b, a);

function shift(method: 'shl' | 'shr' | 'shrUnsigned', fold: (a: number, bits: number) => number): Primitive {
  const byLane = primitive(
    I32x4,
    fold,
    laneByLane((a, bits) => a[method](bits)),
  );
  const byConstant: Primitive[] = [];
  return (a, bits) => {
    if (typeof bits !== 'number') return byLane(a, bits);
    byConstant[bits & 31] ??= primitive(
      I32x4,
      (value) => fold(value, bits),
      (lanes) => lanes[method](bits & 31),
    );
    return byConstant[bits & 31](a);
  };
}

export const shiftLeft = shift('shl', (a, bits) => a << bits);
export const shiftRight = shift('shr', (a, bits) => a >> bits);
export const shiftRightUnsigned = shift('shrUnsigned', (a, bits) => a >>> bits);

const quotient = primitive(
  I32x4,
  (a, b) => (a >>> 0) / (b >>> 0),
  laneByLane((a, b) => a.divUnsigned(b)),
);

/** Dividing by zero leaves the number as it is. */
export function divUnsigned(a: Cell, b: Cell): Cell {
  if (typeof b === 'number' && b > 0 && (b & (b - 1)) === 0) return shiftRightUnsigned(a, 31 - Math.clz32(b));
  return quotient(a, sub(b, equal(b, 0)));
}

export function div(a: Cell, b: Cell): Cell {
  const negative = shiftRight(xor(a, b), 31);
  return sub(xor(divUnsigned(abs(a), abs(b)), negative), negative);
}

export const remainder: Primitive = (a, b) => sub(a, mul(div(a, b), b));
export const remainderUnsigned: Primitive = (a, b) => sub(a, mul(divUnsigned(a, b), b));

/** `count` bits from bit number `first` on. */
export function bitsOf(a: Cell, first: number, count: number): Cell {
  return and(shiftRightUnsigned(a, first), (1 << count) - 1);
}
