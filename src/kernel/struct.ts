/** Layouts with named fields, read and written by kernels and by host code alike. */
import { F32x4, I32x4 } from './lanes.js';
import { type Pointer, pointer } from './memory.js';
import type { Value, ValueType } from './recorder.js';
import { F32, F64, I32 } from './scalars.js';
import { Vec3, Vec4 } from './vectors.js';

/** `View` is how a kernel sees the bytes, and `Data` what the host writes to them. */
export interface Layout<View, Data> {
  readonly size: number;
  readonly alignment: number;
  view(place: Pointer): View;
  write(memory: DataView, address: number, data: Data): void;
}

export type ViewOf<L> = L extends Layout<infer View, never> ? View : never;
export type DataOf<L> = L extends Layout<unknown, infer Data> ? Data : never;

export class Field<T extends Value> {
  constructor(
    readonly place: Pointer,
    private readonly type: ValueType<T>,
  ) {}

  get(): T {
    return this.place.load(this.type);
  }
  set(value: T): void {
    this.place.store(value);
  }
}

export class IntField extends Field<I32> {
  splat(): I32x4 {
    return this.place.splat(I32x4);
  }
  override set(value: I32 | number): void {
    super.set(I32.of(value));
  }
  /** Follows the address that the field holds. */
  target(): Pointer {
    return pointer(this.get());
  }
}

export class FloatField extends Field<F32> {
  splat(): F32x4 {
    return this.place.splat(F32x4);
  }
}

/** Four floats: the lanes of one value, or one vector that all lanes share. */
export class FloatsField extends Field<F32x4> {
  at(index: number): FloatField {
    return new FloatField(this.place.plus(index * 4), F32);
  }
  vec3(): Vec3 {
    return Vec3.from([0, 1, 2].map((index) => this.at(index).splat()));
  }
  vec4(): Vec4 {
    return new Vec4(this.at(0).splat(), this.at(1).splat(), this.at(2).splat(), this.at(3).splat());
  }
}

export class IntsField extends Field<I32x4> {
  at(index: I32 | number): IntField {
    return new IntField(this.place.plus(typeof index === 'number' ? index * 4 : index.shl(2)), I32);
  }
}

function scalar<View>(
  size: number,
  view: (place: Pointer) => View,
  write: Layout<View, number>['write'],
): Layout<View, number> {
  return { size, alignment: size, view, write };
}

export const i32 = scalar(
  4,
  (place) => new IntField(place, I32),
  (memory, at, data) => memory.setInt32(at, data, true),
);
export const f32 = scalar(
  4,
  (place) => new FloatField(place, F32),
  (memory, at, data) => memory.setFloat32(at, data, true),
);
export const f64 = scalar(
  8,
  (place) => new Field(place, F64),
  (memory, at, data) => memory.setFloat64(at, data, true),
);

export interface ArrayView<View> {
  readonly place: Pointer;
  at(index: I32 | number): View;
}

export function array<View, Data>(item: Layout<View, Data>, length: number): Layout<ArrayView<View>, ArrayLike<Data>> {
  return {
    size: item.size * length,
    alignment: item.alignment,
    view: (place) => ({
      place,
      at: (index) => item.view(place.plus(typeof index === 'number' ? index * item.size : index.mul(item.size))),
    }),
    write(memory, address, data) {
      for (let index = 0; index < data.length; index++) item.write(memory, address + index * item.size, data[index]);
    },
  };
}

export const f32x4: Layout<FloatsField, ArrayLike<number>> = {
  ...array(f32, 4),
  alignment: 16,
  view: (place) => new FloatsField(place, F32x4),
};

export const i32x4: Layout<IntsField, ArrayLike<number>> = {
  ...array(i32, 4),
  alignment: 16,
  view: (place) => new IntsField(place, I32x4),
};

type Fields = Record<string, Layout<unknown, never>>;
type StructView<F extends Fields> = { readonly [Name in keyof F]: ViewOf<F[Name]> } & { readonly place: Pointer };
type StructData<F extends Fields> = { readonly [Name in keyof F]?: DataOf<F[Name]> };

export interface Struct<F extends Fields> extends Layout<StructView<F>, StructData<F>> {
  readonly offsets: Readonly<Record<keyof F, number>>;
  /** The record at `address`, or the one `index` records after it. */
  at(address: I32 | number, index?: I32 | number): StructView<F>;
}

/**
 * Declares a record. Fields lie in order, each at its own alignment.
 *
 * @example
 * const Particle = struct({ position: f32x4, age: f32 });
 * Particle.write(memory, address, { age: 2 }); // on the host
 * Particle.at(address).age.get();              // in a kernel
 */
export function struct<F extends Fields>(fields: F): Struct<F> {
  const alignUp = (value: number, to: number): number => Math.ceil(value / to) * to;
  const offsets: Record<string, number> = {};
  let end = 0;
  for (const [name, field] of Object.entries(fields)) {
    offsets[name] = alignUp(end, field.alignment);
    end = offsets[name] + field.size;
  }
  const alignment = Math.max(...Object.values(fields).map((field) => field.alignment));
  // A kernel uses few of a large record's fields, so each is made when it is asked for.
  class View {
    constructor(readonly place: Pointer) {}
  }
  for (const name in fields) {
    Object.defineProperty(View.prototype, name, {
      get(this: View) {
        return fields[name].view(this.place.plus(offsets[name]));
      },
    });
  }
  const layout: Struct<F> = {
    size: alignUp(end, alignment),
    alignment,
    offsets: offsets as Record<keyof F, number>,
    view: (place) => new View(place) as StructView<F>,
    at: (address, index = 0) => array(layout, 0).view(pointer(address)).at(index),
    write(memory, address, data) {
      for (const name in data) {
        if (data[name] !== undefined) fields[name].write(memory, address + offsets[name], data[name] as never);
      }
    },
  };
  return layout;
}
