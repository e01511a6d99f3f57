import { simd, unsigned } from './encoding.js';
import { F32x4, four, I32x4, type Lanes, transpose } from './lanes.js';
import { effect, operation, recorder, type Value, type ValueType, WasmType } from './recorder.js';
import { I32 } from './scalars.js';
import { Vec4 } from './vectors.js';

const LOADS = { [WasmType.i32]: [0x28], [WasmType.f32]: [0x2a], [WasmType.f64]: [0x2b], [WasmType.v128]: simd(0) };
const STORES = { [WasmType.i32]: [0x36], [WasmType.f32]: [0x38], [WasmType.f64]: [0x39], [WasmType.v128]: simd(11) };

/** A place in the heap: a computed address plus a constant offset, which costs nothing at run time. */
export class Pointer {
  constructor(
    private readonly base: I32,
    private readonly offset = 0,
  ) {}

  /** The alignment hint is left at one byte: engines do not use it. */
  private access(code: readonly number[], ...immediates: number[]): number[] {
    return [...code, 0, ...unsigned(this.offset), ...immediates];
  }

  get address(): I32 {
    return this.base.add(this.offset);
  }

  plus(bytes: I32 | number): Pointer {
    return typeof bytes === 'number' && this.offset + bytes >= 0
      ? new Pointer(this.base, this.offset + bytes)
      : new Pointer(this.base.add(bytes), this.offset);
  }

  load<T extends Value>(type: ValueType<T>): T {
    return operation(type, this.access(LOADS[type.wasmType]), this.base);
  }

  loadByte(): I32 {
    return operation(I32, this.access([0x2d]), this.base);
  }

  /** Loads 32 bits into all four lanes. */
  splat<T extends Lanes>(type: ValueType<T>): T {
    return operation(type, this.access(simd(9)), this.base);
  }

  /** Loads 64 bits into lanes 0 and 1, and zeroes the others. */
  loadPair<T extends Lanes>(type: ValueType<T>): T {
    return operation(type, this.access(simd(93)), this.base);
  }

  /** Replaces one lane of `into` with 32 bits from here. */
  loadLane<T extends Lanes>(into: T, lane: number): T {
    return operation(into.constructor as ValueType<T>, this.access(simd(86), lane), this.base, into);
  }

  store(value: Value): void {
    effect(this.access(STORES[(value.constructor as ValueType).wasmType]), this.base, value);
  }

  storeByte(value: I32): void {
    effect(this.access([0x3a]), this.base, value);
  }

  storeLane(value: Lanes, lane: number): void {
    effect(this.access(simd(90), lane), this.base, value);
  }

  /** Adds to a 32-bit counter that threads share, and returns its old value. */
  atomicAdd(amount: I32 | number): I32 {
    const code = [0xfe, 0x1e, 2, ...unsigned(this.offset)];
    return new I32(recorder().add(code, [this.base.source, I32.of(amount).source], WasmType.i32, true));
  }

  fill(byte: number, length: I32 | number): void {
    effect([0xfc, 11, 0], this.address, I32.of(byte), I32.of(length));
  }
}

export function pointer(address: I32 | number): Pointer {
  return new Pointer(I32.of(address));
}

/** In an array of three floats to an item. */
export function vectorAt(array: I32, index: I32): Pointer {
  return pointer(array.add(index.mul(12)));
}

/** One pointer for each lane. */
export function pointers(addresses: I32x4): readonly [Pointer, Pointer, Pointer, Pointer] {
  return four((lane) => pointer(addresses.lane(lane)));
}

/** Loads 32 bits for each lane from its own place. */
export function gather(places: readonly Pointer[]): I32x4 {
  return places.slice(1).reduce((lanes, place, index) => place.loadLane(lanes, index + 1), places[0].splat(I32x4));
}

/** Loads four floats for each lane from its own place. */
export function gatherVec4(places: readonly Pointer[]): Vec4 {
  return new Vec4(...transpose(four((lane) => places[lane].load(F32x4))));
}
