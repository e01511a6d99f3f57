import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { F32, F32x4, F64, I16x8, I32, I32x4, Mask, transpose, Vec2, Vec3, Vec4 } from '../../src/kernel/index.ts';
import { evaluator } from './harness.ts';

const f = Math.fround;
const floats = fc.oneof(
  fc.float(),
  fc.integer({ min: -9, max: 9 }).map((n) => n / 2),
  fc.float({ min: -100, max: 100, noNaN: true }),
);
const ints = fc.oneof(fc.integer(), fc.integer({ min: -3, max: 40 }));
const kind = (type, array, lanes, values) => ({ type, array, lanes, values });
const i = kind(I32, Int32Array, 1, ints);
const nonZero = kind(I32, Int32Array, 1, ints.filter(Boolean));
const s = kind(F32, Float32Array, 1, floats);
const d = kind(F64, Float64Array, 1, fc.oneof(fc.double(), floats));
const I = kind(I32x4, Int32Array, 4, ints);
const F = kind(F32x4, Float32Array, 4, floats);
const M = kind(Mask, Int32Array, 4, fc.constantFrom(0, -1));
const H = kind(I16x8, Int16Array, 8, fc.integer({ min: -32768, max: 32767 }));

const truncate = (x) => (Number.isNaN(x) ? 0 : Math.max(-(2 ** 31), Math.min(2 ** 31 - 1, Math.trunc(x))));
const short = (x) => Math.max(-32768, Math.min(32767, x));
const toEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
const least = (x, limit) => (x < limit ? x : limit);
const most = (x, limit) => (x > limit ? x : limit);
const mulFraction = (a, b) => short((a * b + 0x4000) >> 15);

const ORDER = {
  eq: (a, b) => a === b,
  lt: (a, b) => a < b,
  gt: (a, b) => a > b,
  le: (a, b) => a <= b,
  ge: (a, b) => a >= b,
};
const EQUALITY = { ...ORDER, ne: (a, b) => a !== b };
const ARITHMETIC = { add: (a, b) => a + b, sub: (a, b) => a - b, mul: (a, b) => a * b, div: (a, b) => a / b };
const ROUNDING = { abs: Math.abs, neg: (a) => -a, floor: Math.floor, sqrt: Math.sqrt };
const BITWISE = { and: (a, b) => a & b, or: (a, b) => a | b, xor: (a, b) => a ^ b };
const INTEGER = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: Math.imul,
  min: Math.min,
  max: Math.max,
  ...BITWISE,
};
const SHIFTS = { shl: (a, b) => a << b, shr: (a, b) => a >> b, shrUnsigned: (a, b) => a >>> b };

/** Methods that work lane by lane: the types of `this` and the arguments, the result's, and a reference for each name. */
const LANE_WISE = [
  [[i, i], i, { ...INTEGER, ...SHIFTS, ...EQUALITY, below: (a, b) => a >>> 0 < b >>> 0 }],
  [[i, nonZero], i, { divUnsigned: (a, b) => Math.floor((a >>> 0) / (b >>> 0)) }],
  [[i], i, { not: (a) => a === 0, trailingZeros: (a) => (a === 0 ? 32 : 31 - Math.clz32(a & -a)) }],
  [[i], s, { toF32: (a) => a }],
  [[i], d, { toF64: (a) => a }],
  [[i, F, F], F, { select: (a, b, c) => (a ? b : c) }],
  ...[s, d].flatMap((x) => [
    [[x, x], x, { ...ARITHMETIC, min: Math.min, max: Math.max }],
    [[x], x, ROUNDING],
    [[x, x], i, ORDER],
    [[x], i, { toI32: truncate }],
  ]),
  [[s], d, { toF64: (a) => a }],
  [[d], s, { toF32: (a) => a }],
  [[I, I], I, INTEGER],
  [[I, i], I, { ...SHIFTS, add: INTEGER.add }],
  [[I, I], M, EQUALITY],
  [[I], I, { neg: (a) => -a }],
  [[I], F, { toFloat: (a) => a }],
  [[F, F], F, { ...ARITHMETIC, min: least, max: most }],
  [[F, s], F, { mul: ARITHMETIC.mul }],
  [[F, F], M, EQUALITY],
  [[F], I, { toInt: truncate }],
  [[F], F, { ...ROUNDING, ceil: Math.ceil, round: toEven, fract: (a) => a - Math.floor(a), square: (a) => a * a }],
  [[F], F, { reciprocal: (a) => 1 / a, oneMinus: (a) => 1 - a, saturate: (a) => least(most(a, 0), 1) }],
  [[F, F, F], F, { clamp: (a, low, high) => least(most(a, low), high), mix: (a, b, t) => f(f(b - a) * t) + a }],
  [[F, M], F, { negateIf: (a, m) => (m ? -a : a) }],
  [[M, M], M, { ...BITWISE, andNot: (a, b) => a & ~b }],
  [[M], M, { not: (a) => ~a }],
  [[M, F], F, { keep: (m, a) => (m ? a : 0) }],
  [[M, I, I], I, { select: (m, a, b) => (m ? a : b) }],
  [[H, H], H, { add: (a, b) => short(a + b), sub: INTEGER.sub, mulFraction, lt: (a, b) => -(a < b) }],
  [[H, H], H, { min: Math.min, max: Math.max }],
  [[H, H, H], H, { mix: (a, b, t) => short(mulFraction(((b - a) << 16) >> 16, t) + a) }],
];

const bytes = (lanes) => [...new Uint8Array(Int32Array.from(lanes).buffer)];
const PICKED = [3, 2, -1, 0, 15, 15, 8, 9, 1, -1, -1, 4, 7, 6, 5, 12];
const pick = (lanes, indices) => [
  ...new Int32Array(Uint8Array.from(indices, (index) => bytes(lanes)[index] ?? 0).buffer),
];

/** The rest: what it covers, input types, the result's, the kernel, and a reference on whole arrays. */
const ACROSS_LANES = [
  ['Mask.any', [M], i, (m) => m.any(), (m) => [m.some(Boolean)]],
  ['Mask.all', [M], i, (m) => m.all(), (m) => [m.every(Boolean)]],
  ['Mask.bits', [M], i, (m) => m.bits(), (m) => [m.reduce((bits, lane, index) => bits | (lane & (1 << index)), 0)]],
  ['Mask.fromBits', [i], M, Mask.fromBits, ([bits]) => [1, 2, 4, 8].map((bit) => (bits & bit) !== 0)],
  ['I32x4.lane', [I], i, (a) => a.lane(2), (a) => [a[2]]],
  ['F32x4.lane', [F], s, (a) => a.lane(3), (a) => [a[3]]],
  ['I32x4.withLane', [I, i], I, (a, b) => a.withLane(1, b), (a, [b]) => a.with(1, b)],
  ['F32x4.withLane', [F, s], F, (a, b) => a.withLane(0, b), (a, [b]) => a.with(0, b)],
  ['Lanes.shuffle', [I, I], I, (a, b) => a.shuffle([7, 0, 4, 2], b), (a, b) => [b[3], a[0], b[0], a[2]]],
  ['Lanes.broadcast', [F], F, (a) => a.broadcast(2), (a) => a.map(() => a[2])],
  ['Lanes.pickBytes', [I], I, (a) => a.pickBytes(PICKED), (a) => pick(a, PICKED)],
  ['Lanes.pickBytes', [I, I], I, (a, b) => a.pickBytes(b), (a, b) => pick(a, bytes(b))],
  ['Lanes.as', [I], H, (a) => a.as(I16x8), (a) => [...new Int16Array(Int32Array.from(a).buffer)]],
  ['I16x8.shrUnsigned', [H], H, (a) => a.shrUnsigned(3), (a) => a.map((lane) => (lane & 0xffff) >> 3)],
  ['transpose', [I, I, I, I], I, (...rows) => transpose(rows)[2], (...rows) => rows.map((row) => row[2])],
];

/** Methods that are not operations. */
const INTERNAL = ['constructor', 'binary', 'compare', 'compute', 'same'];

function check(inputs, result, body, reference) {
  const evaluate = evaluator(
    inputs.map(({ type }) => type),
    body,
    result.array,
    result.lanes,
  );
  const arrays = inputs.map(({ values, lanes }) => fc.array(values, { minLength: lanes, maxLength: lanes }));
  fc.assert(
    fc.property(...arrays, (...values) => {
      const expected = reference(...values).map((value) =>
        typeof value === 'boolean' && result === M ? -value : value,
      );
      expect(evaluate(...values.map((lanes, index) => inputs[index].array.from(lanes)))).toEqual([
        ...result.array.from(expected),
      ]);
    }),
    { numRuns: 150 },
  );
}

describe('every operation matches a plain reference', () => {
  const covered = new Set(ACROSS_LANES.map(([name]) => name));
  for (const [inputs, result, references] of LANE_WISE) {
    for (const [method, reference] of Object.entries(references)) {
      covered.add(`${inputs[0].type.name}.${method}`);
      it(`${inputs[0].type.name}.${method}(${inputs.slice(1).map(({ type }) => type.name)})`, () => {
        const eachLane = (...values) =>
          Array.from({ length: result.lanes }, (_, lane) =>
            reference(...values.map((lanes) => lanes[lane % lanes.length])),
          );
        check(inputs, result, (self, ...others) => self[method](...others), eachLane);
      });
    }
  }
  it.each(ACROSS_LANES)('%s', (_, ...parts) => check(...parts));

  it('and none is left out', () => {
    const missing = [I32, F32, F64, I32x4, F32x4, Mask, I16x8].flatMap((type) =>
      [type.prototype, Object.getPrototypeOf(type.prototype)]
        .flatMap(Object.getOwnPropertyNames)
        .filter(
          (method) =>
            !INTERNAL.includes(method) && !covered.has(`${type.name}.${method}`) && !covered.has(`Lanes.${method}`),
        )
        .map((method) => `${type.name}.${method}`),
    );
    expect(missing).toEqual([]);
  });
});

describe('constants', () => {
  it('keep every bit of an integer', () => {
    fc.assert(
      fc.property(fc.integer(), (value) => {
        expect(evaluator([], () => I32.of(value), Int32Array, 1)()).toEqual([value]);
      }),
    );
  });
});

describe('vectors', () => {
  const dot = (a, b) => a.reduce((sum, part, axis) => sum + part * b[axis], 0);
  const each = (combine) => (a, b) => a.map((part, axis) => combine(part, b[axis]));
  const REFERENCES = {
    add: each(ARITHMETIC.add),
    sub: each(ARITHMETIC.sub),
    mul: each(ARITHMETIC.mul),
    div: each(ARITHMETIC.div),
    min: each(Math.min),
    max: each(Math.max),
    neg: each((a) => -a),
    oneMinus: each((a) => 1 - a),
    saturate: each((a) => Math.min(Math.max(a, 0), 1)),
    largest: (a) => [Math.max(...a)],
    smallest: (a) => [Math.min(...a)],
    dot: (a, b) => [dot(a, b)],
    length: (a) => [Math.hypot(...a)],
    normalize: (a) => a.map((part) => part / Math.hypot(...a)),
    cross: (a, b) =>
      [0, 1, 2].map((axis) => a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3]),
  };
  const parts = fc.array(
    fc.integer({ min: -400, max: 400 }).map((n) => (n + 0.5) / 128),
    { minLength: 4, maxLength: 4 },
  );

  for (const [size, type] of [
    [2, Vec2],
    [3, Vec3],
    [4, Vec4],
  ]) {
    it.each(Object.keys(REFERENCES).filter((method) => method in type.prototype))(`${type.name}.%s`, (method) => {
      const unpack = (packed) => new type(...[0, 1, 2, 3].slice(0, size).map((lane) => packed.broadcast(lane)));
      const body = (a, b) => {
        const result = unpack(a)[method](unpack(b));
        return transpose([0, 1, 2, 3].map((index) => (result.parts ?? [result])[index] ?? a))[0];
      };
      const evaluate = evaluator([F32x4, F32x4], body, Float32Array, 4);
      fc.assert(
        fc.property(parts, parts, (a, b) => {
          const actual = evaluate(Float32Array.from(a), Float32Array.from(b));
          REFERENCES[method](a.slice(0, size), b.slice(0, size)).forEach((value, index) => {
            expect(actual[index]).toBeCloseTo(value, 3);
          });
        }),
      );
    });
  }
});
