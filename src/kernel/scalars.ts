import { signed, withFloat } from './encoding.js';
import { constant, operation, Value, type ValueType, WasmType } from './recorder.js';

const SELECT = [0x1b];

/** A 32-bit integer, an address, or a condition (true unless zero). Signed unless a method says otherwise. */
export class I32 extends Value {
  static readonly wasmType = WasmType.i32;

  static of(value: I32 | number): I32 {
    return typeof value === 'number' ? new I32(constant(WasmType.i32, [0x41, ...signed(value)])) : value;
  }

  private binary(opcode: number, other: I32 | number): I32 {
    return operation(I32, [opcode], this, I32.of(other));
  }

  add(other: I32 | number): I32 {
    return other === 0 ? this : this.binary(0x6a, other);
  }
  sub(other: I32 | number): I32 {
    return this.binary(0x6b, other);
  }
  mul(other: I32 | number): I32 {
    return other === 1 ? this : this.binary(0x6c, other);
  }
  divUnsigned(other: I32 | number): I32 {
    return this.binary(0x6e, other);
  }
  and(other: I32 | number): I32 {
    return this.binary(0x71, other);
  }
  or(other: I32 | number): I32 {
    return this.binary(0x72, other);
  }
  xor(other: I32 | number): I32 {
    return this.binary(0x73, other);
  }
  shl(bits: I32 | number): I32 {
    return this.binary(0x74, bits);
  }
  shr(bits: I32 | number): I32 {
    return this.binary(0x75, bits);
  }
  shrUnsigned(bits: I32 | number): I32 {
    return this.binary(0x76, bits);
  }
  eq(other: I32 | number): I32 {
    return this.binary(0x46, other);
  }
  ne(other: I32 | number): I32 {
    return this.binary(0x47, other);
  }
  lt(other: I32 | number): I32 {
    return this.binary(0x48, other);
  }
  gt(other: I32 | number): I32 {
    return this.binary(0x4a, other);
  }
  le(other: I32 | number): I32 {
    return this.binary(0x4c, other);
  }
  ge(other: I32 | number): I32 {
    return this.binary(0x4e, other);
  }
  /** Unsigned less-than, for addresses, which may have their top bit set. */
  below(other: I32 | number): I32 {
    return this.binary(0x49, other);
  }
  min(other: I32 | number): I32 {
    return this.lt(other).select(this, I32.of(other));
  }
  max(other: I32 | number): I32 {
    return this.gt(other).select(this, I32.of(other));
  }
  not(): I32 {
    return operation(I32, [0x45], this);
  }
  trailingZeros(): I32 {
    return operation(I32, [0x68], this);
  }
  toF32(): F32 {
    return operation(F32, [0xb2], this);
  }
  toF64(): F64 {
    return operation(F64, [0xb7], this);
  }

  /** `whenTrue` unless this is zero. Both are computed. */
  select<T extends Value>(whenTrue: T, whenFalse: T): T {
    return operation(whenTrue.constructor as ValueType<T>, SELECT, whenTrue, whenFalse, this);
  }
}

/** What both float widths share. Their opcodes have the same order, from a different first one. */
abstract class Float<Self extends Value> extends Value {
  protected abstract readonly type: ValueType<Self> & { of(value: Self | number): Self };
  protected abstract readonly firstComparison: number;
  protected abstract readonly firstArithmetic: number;

  private compare(offset: number, other: Self | number): I32 {
    return operation(I32, [this.firstComparison + offset], this, this.type.of(other));
  }

  private compute(offset: number, ...others: (Self | number)[]): Self {
    return operation(this.type, [this.firstArithmetic + offset], this, ...others.map(this.type.of));
  }

  eq(other: Self | number): I32 {
    return this.compare(0, other);
  }
  lt(other: Self | number): I32 {
    return this.compare(2, other);
  }
  gt(other: Self | number): I32 {
    return this.compare(3, other);
  }
  le(other: Self | number): I32 {
    return this.compare(4, other);
  }
  ge(other: Self | number): I32 {
    return this.compare(5, other);
  }
  abs(): Self {
    return this.compute(0);
  }
  neg(): Self {
    return this.compute(1);
  }
  floor(): Self {
    return this.compute(3);
  }
  sqrt(): Self {
    return this.compute(6);
  }
  add(other: Self | number): Self {
    return this.compute(7, other);
  }
  sub(other: Self | number): Self {
    return this.compute(8, other);
  }
  mul(other: Self | number): Self {
    return this.compute(9, other);
  }
  div(other: Self | number): Self {
    return this.compute(10, other);
  }
  /** NaN if either is, unlike the lanes' `min`. */
  min(other: Self | number): Self {
    return this.compute(11, other);
  }
  /** NaN if either is, unlike the lanes' `max`. */
  max(other: Self | number): Self {
    return this.compute(12, other);
  }
}

export class F32 extends Float<F32> {
  static readonly wasmType = WasmType.f32;
  protected readonly type: typeof F32 = F32;
  protected readonly firstComparison = 0x5b;
  protected readonly firstArithmetic = 0x8b;

  static of(value: F32 | number): F32 {
    if (typeof value !== 'number') return value;
    return new F32(constant(WasmType.f32, withFloat(0x43, 'Float32', value)));
  }

  /** Truncates, saturating; NaN gives 0. */
  toI32(): I32 {
    return operation(I32, [0xfc, 0], this);
  }
  toF64(): F64 {
    return operation(F64, [0xbb], this);
  }
}

export class F64 extends Float<F64> {
  static readonly wasmType = WasmType.f64;
  protected readonly type: typeof F64 = F64;
  protected readonly firstComparison = 0x61;
  protected readonly firstArithmetic = 0x99;

  static of(value: F64 | number): F64 {
    if (typeof value !== 'number') return value;
    return new F64(constant(WasmType.f64, withFloat(0x44, 'Float64', value)));
  }

  /** Truncates, saturating; NaN gives 0. */
  toI32(): I32 {
    return operation(I32, [0xfc, 2], this);
  }
  toF32(): F32 {
    return operation(F32, [0xb6], this);
  }
}
