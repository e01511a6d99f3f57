/** The built-in functions that keep two floats in one `uint`. */
import { float, NAN_BITS, type Primitive } from '../lowering/cells.js';
import type { Library } from '../semantics/overloads.js';
import { abs, clamp, div, equal, fromInt, less, mul, ONE, round, toInt } from './floats.js';
import * as integers from './integers.js';
import { and, or, select } from './logic.js';

/** The exponent bias of a float less that of a half, in a float's exponent bits. */
const REBIAS = (127 - 15) << 23;
const HALF_INFINITY = 0x7c00;

const toHalf: Primitive = (x) => {
  const size = abs(x);
  // Rounding to even: add just under a half of the last place, and one more if that place is odd.
  const rounded = integers.add(integers.add(size, 0xfff - REBIAS), integers.bitsOf(size, 13, 1));
  const normal = integers.min(integers.shiftRight(rounded, 13), HALF_INFINITY);
  const bits = select(less(size, float(1 / 16384)), toInt(round(mul(size, float(1 << 24)))), normal);
  return select(equal(x, x), or(bits, and(integers.shiftRight(x, 16), 0x8000)), 0x7e00);
};

const fromHalf: Primitive = (half) => {
  const bits = and(half, 0x7fff);
  const normal = integers.add(integers.shiftLeft(bits, 13), REBIAS);
  const finite = select(integers.less(bits, 0x400), div(fromInt(bits), float(1 << 24)), normal);
  const other = select(integers.equal(bits, HALF_INFINITY), float(Infinity), NAN_BITS);
  return or(select(integers.less(bits, HALF_INFINITY), finite, other), integers.shiftLeft(and(half, 0x8000), 16));
};

function pair(format: string, pack: Primitive, unpack: Primitive): Library {
  return [
    [
      `pack${format}2x16`,
      {
        signatures: 'uint(vec2)',
        apply: ([[x, y]]) => [or(and(pack(x), 0xffff), integers.shiftLeft(pack(y), 16))],
        cost: 15,
      },
    ],
    [
      `unpack${format}2x16`,
      {
        signatures: 'vec2(uint)',
        apply: ([[both]]) => [0, 16].map((first) => unpack(integers.bitsOf(both, first, 16))),
        cost: 30,
      },
    ],
  ];
}

function normalized(format: string, least: number, steps: number, extend: Primitive): Library {
  return pair(
    format,
    (x) => toInt(round(mul(clamp(x, float(least), ONE), float(steps)))),
    (bits) => clamp(div(fromInt(extend(bits)), float(steps)), float(least), ONE),
  );
}

export const PACKING: Library = [
  ...normalized('Snorm', -1, 32767, (bits) => integers.shiftRight(integers.shiftLeft(bits, 16), 16)),
  ...normalized('Unorm', 0, 65535, (bits) => bits),
  ...pair('Half', toHalf, fromHalf),
];
