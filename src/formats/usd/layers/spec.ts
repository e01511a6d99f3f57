/** What one layer says, which is the same for its text and its binary form. */

/** Numbers of any shape, in one flat list. A quaternion's real part is last. They are shared, so never change them. */
export type Numbers = Float64Array | Float32Array | Int32Array | Uint8Array;

/** Turns a layer's times into those of the layer that includes it. */
export interface LayerOffset {
  readonly offset: number;
  readonly scale: number;
}

export const NO_OFFSET: LayerOffset = { offset: 0, scale: 1 };

/** A reference, payload or sublayer. An empty asset is the same layers, and an empty path their default prim. */
export interface Reference extends LayerOffset {
  readonly asset: string;
  readonly path: string;
}

export type ListItem = string | number | Reference;

/** How a layer changes the list that weaker layers have made. */
export class ListEdit {
  explicit?: ListItem[];
  add?: ListItem[];
  prepend?: ListItem[];
  append?: ListItem[];
  delete?: ListItem[];
  reorder?: ListItem[];
}

export class TimeSamples {
  /** The times rise. */
  constructor(
    readonly times: ArrayLike<number>,
    readonly valueAt: (index: number) => Value,
  ) {}
}

/** Null blocks weaker opinions, or is of a type that no picture depends on. */
export type Value =
  number | string | Numbers | readonly ListItem[] | ListEdit | TimeSamples | ReadonlyMap<string, string> | null;

export const isNumbers = (value: Value | undefined): value is Numbers => ArrayBuffer.isView(value);

/** A prim, a variant or a property. */
export class Spec {
  /** A binary file's values are unpacked only if they are read. */
  readonly fields = new Map<string, Value | (() => Value)>();
  /** Prims by their names, and variants as `{set=variant}`. */
  children: Map<string, Spec> | undefined;
  properties: Map<string, Spec> | undefined;

  field(name: string): Value | undefined {
    const value = this.fields.get(name);
    return typeof value === 'function' ? value() : value;
  }

  /** Makes it if it is new. */
  member(kind: 'children' | 'properties', name: string): Spec {
    this[kind] ??= new Map();
    const spec = this[kind].get(name) ?? new Spec();
    this[kind].set(name, spec);
    return spec;
  }
}

export const variantKey = (set: string, variant: string): string => `{${set}=${variant}}`;
export const isVariantKey = (name: string): boolean => name.startsWith('{');
