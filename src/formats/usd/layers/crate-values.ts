/** The values of a binary file. Eight bytes give each one's type, and either the value itself or where it is. */
import { gather } from '../../../math/gather.js';
import type { CrateCursor } from './crate-bytes.js';
import { ListEdit, type ListItem, NO_OFFSET, type Numbers, type Reference, TimeSamples, type Value } from './spec.js';

enum Type {
  string = 10,
  token,
  assetPath,
  matrix2,
  matrix3,
  matrix4,
  tokenEdit = 32,
  stringEdit,
  pathEdit,
  referenceEdit,
  longEdit = 37,
  tokenList = 41,
  variantSelection = 45,
  timeSamples,
  payload,
  doubleList,
  layerOffsetList,
  stringList,
  payloadEdit = 55,
}

enum Flag {
  compressed = 0x20000000,
  inlined = 0x40000000,
  array = 0x80000000,
}

/** Halves are read as `Uint16Array`. */
type Storage =
  | typeof Uint8Array
  | typeof Uint16Array
  | typeof Int32Array
  | typeof BigInt64Array
  | typeof Float32Array
  | typeof Float64Array;
type Layout = readonly [storage: Storage, size: number];

const REALS = [Float64Array, Float32Array, Uint16Array];
/** By type: scalars from 1, then matrices from 13, quaternions, vectors of 2, 3 and 4, a specifier and a time code. */
const LAYOUTS = new Map<number, Layout>([
  ...[Uint8Array, Uint8Array, Int32Array, Int32Array, BigInt64Array, BigInt64Array, ...REALS.toReversed()].map(
    (storage, index) => [1 + index, [storage, 1]] as const,
  ),
  ...[4, 9, 16].map((size, index) => [Type.matrix2 + index, [Float64Array, size]] as const),
  ...REALS.map((storage, index) => [16 + index, [storage, 4]] as const),
  ...[2, 3, 4].flatMap((size) =>
    [...REALS, Int32Array].map((storage, index) => [11 + 4 * size + index, [storage, size]] as const),
  ),
  [42, [Int32Array, 1]],
  [56, [Float64Array, 1]],
]);

/** Shorter arrays are stored as they are, whatever their flag says. */
const LEAST_COMPRESSED = 16;
/** Each list's bit in the first byte of an edit, in the order in which they follow it. */
const EDIT_LISTS = { explicit: 2, add: 4, prepend: 32, append: 64, delete: 8, reorder: 16 };

const isText = (type: Type): boolean => type >= Type.string && type <= Type.assetPath;

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const size = exponent === 0 ? fraction * 2 : (1024 + fraction) * (1 << exponent);
  return exponent === 31 ? Number.NaN : ((bits & 0x8000 ? -1 : 1) * size) / (1 << 25);
}

function numbersIn(stored: Uint8Array, storage: Storage): Numbers {
  const width = storage.BYTES_PER_ELEMENT;
  const bytes = stored.byteOffset % width === 0 ? stored : new Uint8Array(stored);
  const numbers = new storage(bytes.buffer as ArrayBuffer, bytes.byteOffset, Math.floor(bytes.length / width));
  if (numbers instanceof Uint16Array) return new Float32Array(numbers).map(fromHalf);
  return numbers instanceof BigInt64Array ? Float64Array.from(numbers, Number) : numbers;
}

export class CrateValues {
  tokens: readonly string[] = [];
  strings: readonly string[] = [];
  paths: readonly string[] = [];
  /** The file stores equal values once, and they stay one object. */
  private readonly known = new Map<string, Value>();

  /** `version` is the minor one: 8 for 0.8.0. */
  constructor(
    private readonly file: CrateCursor,
    private readonly version: number,
  ) {}

  /** Takes the two halves of a value's eight bytes. */
  get(low: number, high: number): Value {
    const key = `${low} ${high}`;
    if (!this.known.has(key)) this.known.set(key, this.read(low, high));
    return this.known.get(key) ?? null;
  }

  private read(low: number, high: number): Value {
    const type = (high >> 16) & 255;
    const layout = LAYOUTS.get(type);
    if (high & Flag.inlined && !(high & Flag.array)) {
      if (layout) return inlined(low, type, layout);
      return isText(type) ? ((type === Type.string ? this.strings : this.tokens)[low] ?? '') : null;
    }
    const cursor = this.file.from((high & 0xffff) * 0x100000000 + low);
    if (high & Flag.array) return this.array(cursor, type, Boolean(high & Flag.compressed));
    if (!layout) return this.structure(cursor, type);
    const numbers = numbersIn(cursor.slice(layout[0].BYTES_PER_ELEMENT * layout[1]), layout[0]);
    return layout[1] === 1 ? numbers[0] : numbers;
  }

  private array(cursor: CrateCursor, type: number, isCompressed: boolean): Value {
    if (cursor.at === 0) return new Float32Array();
    if (this.version < 5) cursor.word();
    const count = this.version < 7 ? cursor.word() : cursor.long();
    const [storage, size] = LAYOUTS.get(type) ?? [];
    const plain = (length: number, kind: Storage): Numbers => {
      const bytes = cursor.slice(length * kind.BYTES_PER_ELEMENT);
      cursor.budget.spend('unpacked bytes', bytes.length);
      return numbersIn(bytes, kind);
    };
    if (!storage || !size) {
      if (!isText(type)) return null;
      return Array.from(
        plain(count, Int32Array),
        (index) => (type === Type.token ? this.tokens : this.strings)[index] ?? '',
      );
    }
    if (!isCompressed || count < LEAST_COMPRESSED) return plain(count * size, storage);
    if (storage === BigInt64Array) return cursor.integers(count, 8);
    // Reals are compressed if they are whole, `i`, or if there are few enough for a table.
    if (storage === Int32Array || cursor.byte() === 'i'.charCodeAt(0)) return cursor.integers(count);
    const table = plain(cursor.word(), storage);
    return gather(table, 1, new Uint32Array(cursor.integers(count).buffer), Float64Array);
  }

  private structure(cursor: CrateCursor, type: Type): Value {
    const [token, string, path] = [this.tokens, this.strings, this.paths].map(
      (table) => () => table[cursor.word()] ?? '',
    );
    const layerOffset = () => ({ offset: cursor.double(), scale: cursor.double() });
    const payload = (): Reference => ({
      asset: string(),
      path: path(),
      ...(this.version < 8 ? NO_OFFSET : layerOffset()),
    });
    const reference = (): Reference => {
      const item = { asset: string(), path: path(), ...layerOffset() };
      // Its custom data: for each entry a name, and how far on the value is that the next entry follows.
      cursor.list(() => {
        cursor.word();
        this.jump(cursor).slice(8);
      });
      return item;
    };
    const edit = (item: () => ListItem): ListEdit => {
      const [list, bits] = [new ListEdit(), cursor.byte()];
      if (bits & 1) list.explicit = [];
      for (const [kind, bit] of Object.entries(EDIT_LISTS))
        if (bits & bit) list[kind as keyof ListEdit] = cursor.list(item);
      return list;
    };
    switch (type) {
      case Type.tokenEdit:
        return edit(token);
      case Type.stringEdit:
        return edit(string);
      case Type.pathEdit:
        return edit(path);
      case Type.longEdit:
        return edit(() => cursor.long());
      case Type.referenceEdit:
        return edit(reference);
      case Type.payloadEdit:
        return edit(payload);
      case Type.payload:
        return Object.assign(new ListEdit(), { explicit: [payload()].filter(({ asset, path }) => asset || path) });
      case Type.tokenList:
        return cursor.list(token);
      case Type.stringList:
        return cursor.list(string);
      case Type.doubleList:
        return Float64Array.from(cursor.list(() => cursor.double()));
      case Type.layerOffsetList:
        return Float64Array.from(cursor.list(() => [cursor.double(), cursor.double()]).flat());
      case Type.variantSelection:
        return new Map(cursor.list(() => [string(), string()]));
      case Type.timeSamples:
        return this.timeSamples(cursor);
      default:
        return null;
    }
  }

  private jump(cursor: CrateCursor): CrateCursor {
    cursor.at += cursor.long();
    return cursor;
  }

  private timeSamples(cursor: CrateCursor): TimeSamples {
    const [low, high] = [this.jump(cursor).word(), cursor.word()];
    const times = ((high >> 16) & 255) === Type.timeSamples ? null : this.get(low, high);
    const count = this.jump(cursor).long();
    if (
      !ArrayBuffer.isView(times) ||
      times.length !== count ||
      times.some((time, key) => !Number.isFinite(time) || time < times[key - 1])
    )
      throw cursor.error('its time samples do not have one rising time each');
    cursor.budget.spend('searched elements', count);
    const { at } = cursor;
    return new TimeSamples(times, (index) => {
      const sample = cursor.from(at + index * 8);
      return this.get(sample.word(), sample.word());
    });
  }
}

/** A value of up to four bytes is itself. A wider scalar is narrowed, and a vector or a matrix's diagonal is bytes. */
function inlined(low: number, type: number, [storage, size]: Layout): Value {
  const bytes = new Uint8Array(Uint32Array.of(low).buffer);
  if (size === 1)
    return numbersIn(
      bytes,
      storage === Float64Array ? Float32Array : storage === BigInt64Array ? Int32Array : storage,
    )[0];
  if (storage.BYTES_PER_ELEMENT * size <= 4) return numbersIn(bytes, storage);
  const parts = new Int8Array(bytes.buffer);
  const stride = type >= Type.matrix2 && type <= Type.matrix4 ? Math.sqrt(size) + 1 : 1;
  return new Float64Array(size).map((_, at) => (at % stride === 0 ? parts[at / stride] : 0));
}
