import { type NumberType, simd, withVector } from './encoding.js';
import { constant, type Instruction, operation, Value, type ValueType, WasmType } from './recorder.js';
import { F32, I32 } from './scalars.js';

export type Four<T> = readonly [T, T, T, T];
export const LANES: Four<number> = [0, 1, 2, 3];

export function four<T>(make: (lane: number) => T): Four<T> {
  return [make(0), make(1), make(2), make(3)];
}

function vectorConstant(type: NumberType, values: number | readonly number[]): Instruction {
  return constant(WasmType.v128, withVector(12, type, values));
}

/** 128 bits. Subclasses say how they divide into lanes. */
export abstract class Lanes extends Value {
  static readonly wasmType = WasmType.v128;

  protected same(code: readonly number[], other?: Value): this {
    return operation(this.constructor as ValueType<this>, code, this, other);
  }

  /** The same bits as another type, at no cost. */
  as<T extends Lanes>(type: ValueType<T>): T {
    return new type(this.source);
  }

  /** Picks 32-bit lanes: 0 to 3 from this, 4 to 7 from `other`. */
  shuffle(lanes: Four<number>, other: this = this): this {
    // The instruction takes the numbers of 16 bytes.
    const bytes = lanes.map((lane) => lane * 0x04040404 + 0x03020100);
    return this.same(withVector(13, 'Int32', bytes), other);
  }

  /** Copies one 32-bit lane to all four. */
  broadcast(lane: number): this {
    return this.shuffle([lane, lane, lane, lane]);
  }

  /** Picks 16 bytes by index. An index outside 0 to 15 gives zero. */
  pickBytes(bytes: readonly number[] | Lanes): this {
    return this.same(simd(14), bytes instanceof Lanes ? bytes : I32x4.ofBytes(bytes));
  }
}

/** Four conditions: each lane has all of its bits set, or none. */
export class Mask extends Lanes {
  static of(value: boolean): Mask {
    return I32x4.of(value ? -1 : 0).as(Mask);
  }

  /** Lane `i` is bit `i` of `bits`. */
  static fromBits(bits: I32): Mask {
    return I32x4.of(bits)
      .and(I32x4.of([1, 2, 4, 8]))
      .gt(0);
  }

  not(): Mask {
    return this.same(simd(77));
  }
  and(other: Mask): Mask {
    return this.same(simd(78), other);
  }
  andNot(other: Mask): Mask {
    return this.same(simd(79), other);
  }
  or(other: Mask): Mask {
    return this.same(simd(80), other);
  }
  xor(other: Mask): Mask {
    return this.same(simd(81), other);
  }
  any(): I32 {
    return operation(I32, simd(83), this);
  }
  all(): I32 {
    return operation(I32, simd(163), this);
  }
  /** Bit `i` of the result is lane `i`. */
  bits(): I32 {
    return operation(I32, simd(164), this);
  }

  select<T extends Lanes>(whenTrue: T, whenFalse: T): T {
    return operation(whenTrue.constructor as ValueType<T>, simd(82), whenTrue, whenFalse, this);
  }

  /** `value` where true, zero elsewhere. */
  keep<T extends Lanes>(value: T): T {
    return operation(value.constructor as ValueType<T>, simd(78), value, this);
  }
}

export type IntLike = I32x4 | I32 | number;

export class I32x4 extends Lanes {
  /** One value in all lanes, or four constants. */
  static of(value: IntLike | Four<number>): I32x4 {
    if (value instanceof I32x4) return value;
    if (value instanceof I32) return operation(I32x4, simd(17), value);
    return new I32x4(vectorConstant('Int32', value));
  }

  static ofBytes(bytes: readonly number[]): I32x4 {
    return new I32x4(vectorConstant('Int8', bytes));
  }

  private compare(opcode: number, other: IntLike): Mask {
    return operation(Mask, simd(opcode), this, I32x4.of(other));
  }

  add(other: IntLike): I32x4 {
    return other === 0 ? this : this.same(simd(174), I32x4.of(other));
  }
  sub(other: IntLike): I32x4 {
    return this.same(simd(177), I32x4.of(other));
  }
  mul(other: IntLike): I32x4 {
    return this.same(simd(181), I32x4.of(other));
  }
  min(other: IntLike): I32x4 {
    return this.same(simd(182), I32x4.of(other));
  }
  max(other: IntLike): I32x4 {
    return this.same(simd(184), I32x4.of(other));
  }
  and(other: IntLike): I32x4 {
    return this.same(simd(78), I32x4.of(other));
  }
  or(other: IntLike): I32x4 {
    return this.same(simd(80), I32x4.of(other));
  }
  xor(other: IntLike): I32x4 {
    return this.same(simd(81), I32x4.of(other));
  }
  neg(): I32x4 {
    return this.same(simd(161));
  }
  shl(bits: I32 | number): I32x4 {
    return bits === 0 ? this : this.same(simd(171), I32.of(bits));
  }
  shr(bits: I32 | number): I32x4 {
    return this.same(simd(172), I32.of(bits));
  }
  shrUnsigned(bits: I32 | number): I32x4 {
    return bits === 0 ? this : this.same(simd(173), I32.of(bits));
  }
  eq(other: IntLike): Mask {
    return this.compare(55, other);
  }
  ne(other: IntLike): Mask {
    return this.compare(56, other);
  }
  lt(other: IntLike): Mask {
    return this.compare(57, other);
  }
  gt(other: IntLike): Mask {
    return this.compare(59, other);
  }
  le(other: IntLike): Mask {
    return this.compare(61, other);
  }
  ge(other: IntLike): Mask {
    return this.compare(63, other);
  }
  lane(index: number): I32 {
    return operation(I32, simd(27, index), this);
  }
  withLane(index: number, value: I32): I32x4 {
    return this.same(simd(28, index), value);
  }
  toFloat(): F32x4 {
    return operation(F32x4, simd(250), this);
  }
}

export type FloatLike = F32x4 | F32 | number;

export class F32x4 extends Lanes {
  /** One value in all lanes, or four constants. */
  static of(value: FloatLike | Four<number>): F32x4 {
    if (value instanceof F32x4) return value;
    if (value instanceof F32) return operation(F32x4, simd(19), value);
    return new F32x4(vectorConstant('Float32', value));
  }

  private compare(opcode: number, other: FloatLike): Mask {
    return operation(Mask, simd(opcode), this, F32x4.of(other));
  }

  add(other: FloatLike): F32x4 {
    return this.same(simd(228), F32x4.of(other));
  }
  sub(other: FloatLike): F32x4 {
    return this.same(simd(229), F32x4.of(other));
  }
  mul(other: FloatLike): F32x4 {
    return other === 1 ? this : this.same(simd(230), F32x4.of(other));
  }
  div(other: FloatLike): F32x4 {
    return this.same(simd(231), F32x4.of(other));
  }
  /** `limit` where this is NaN, so a clamp also keeps NaN, whose bits differ between processors, from pixels. */
  min(limit: FloatLike): F32x4 {
    return operation(F32x4, simd(234), F32x4.of(limit), this);
  }
  /** `limit` where this is NaN. */
  max(limit: FloatLike): F32x4 {
    return operation(F32x4, simd(235), F32x4.of(limit), this);
  }
  clamp(low: FloatLike, high: FloatLike): F32x4 {
    return this.max(low).min(high);
  }
  saturate(): F32x4 {
    return this.clamp(0, 1);
  }
  mix(other: FloatLike, amount: FloatLike): F32x4 {
    return F32x4.of(other).sub(this).mul(amount).add(this);
  }
  square(): F32x4 {
    return this.mul(this);
  }
  reciprocal(): F32x4 {
    return F32x4.of(1).div(this);
  }
  oneMinus(): F32x4 {
    return F32x4.of(1).sub(this);
  }
  abs(): F32x4 {
    return this.same(simd(224));
  }
  neg(): F32x4 {
    return this.same(simd(225));
  }
  sqrt(): F32x4 {
    return this.same(simd(227));
  }
  ceil(): F32x4 {
    return this.same(simd(103));
  }
  floor(): F32x4 {
    return this.same(simd(104));
  }
  /** To the nearest whole number, ties to even. */
  round(): F32x4 {
    return this.same(simd(106));
  }
  fract(): F32x4 {
    return this.sub(this.floor());
  }
  eq(other: FloatLike): Mask {
    return this.compare(65, other);
  }
  ne(other: FloatLike): Mask {
    return this.compare(66, other);
  }
  lt(other: FloatLike): Mask {
    return this.compare(67, other);
  }
  gt(other: FloatLike): Mask {
    return this.compare(68, other);
  }
  le(other: FloatLike): Mask {
    return this.compare(69, other);
  }
  ge(other: FloatLike): Mask {
    return this.compare(70, other);
  }
  lane(index: number): F32 {
    return operation(F32, simd(31, index), this);
  }
  withLane(index: number, value: F32): F32x4 {
    return this.same(simd(32, index), value);
  }
  /** Truncates, saturating; NaN gives 0. */
  toInt(): I32x4 {
    return operation(I32x4, simd(248), this);
  }

  /** Negates the lanes where `condition` holds. */
  negateIf(condition: Mask): F32x4 {
    return this.as(I32x4).xor(condition.as(I32x4).shl(31)).as(F32x4);
  }
}

/** Eight 16-bit lanes, for filtering two channels of four texels at once. */
export class I16x8 extends Lanes {
  static of(value: I16x8 | number): I16x8 {
    return typeof value === 'number' ? new I16x8(vectorConstant('Int16', value)) : value;
  }

  /** Saturating. */
  add(other: I16x8 | number): I16x8 {
    return this.same(simd(143), I16x8.of(other));
  }
  sub(other: I16x8 | number): I16x8 {
    return this.same(simd(145), I16x8.of(other));
  }
  min(other: I16x8): I16x8 {
    return this.same(simd(150), other);
  }
  max(other: I16x8): I16x8 {
    return this.same(simd(152), other);
  }
  /** The rounded product of two fractions of 32768. */
  mulFraction(other: I16x8 | number): I16x8 {
    return this.same(simd(130), I16x8.of(other));
  }
  mix(other: I16x8, amount: I16x8): I16x8 {
    return other.sub(this).mulFraction(amount).add(this);
  }
  shrUnsigned(bits: number): I16x8 {
    return this.same(simd(141), I32.of(bits));
  }
  /** A mask with 16-bit lanes, good only for `select`. */
  lt(other: I16x8 | number): Mask {
    return operation(Mask, simd(47), this, I16x8.of(other));
  }
}

/** Turns four rows into four columns, with the interleaving shuffles that every processor has. */
export function transpose<T extends Lanes>([a, b, c, d]: Four<T>): Four<T> {
  const low = (first: T, second: T): T => first.shuffle([0, 4, 1, 5], second);
  const high = (first: T, second: T): T => first.shuffle([2, 6, 3, 7], second);
  const [acLow, bdLow, acHigh, bdHigh] = [low(a, c), low(b, d), high(a, c), high(b, d)];
  return [low(acLow, bdLow), high(acLow, bdLow), low(acHigh, bdHigh), high(acHigh, bdHigh)];
}
