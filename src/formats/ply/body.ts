/** Reads the rows of a PLY file into columns. */
import type { NinuaError } from '../../errors.js';
import { dataViewOf } from '../../image/codecs/image-formats.js';
import { invalidFile, type LoadContext, quoted } from '../load-context.js';
import { indexList, type NumberList, valueList } from '../number-list.js';
import type { TextScanner } from '../text-scanner.js';
import { type Element, type Header, type Property, TYPE_BYTES } from './header.js';

const ROWS_PER_SLICE = 1 << 14;

/** One of the two encodings of the data. */
interface Values {
  readonly at: number;
  /** The fewest bytes that a value of each type takes. */
  readonly least: readonly number[];
  startRow(): void;
  next(type: number): number;
  nextInList(type: number): number;
  endRow(): void;
  error(problem: string, offset?: number): NinuaError;
}

class TextValues implements Values {
  readonly least = TYPE_BYTES.map(() => 2);
  hasSpareValues = false;

  constructor(private readonly text: TextScanner) {}

  get at(): number {
    return this.text.at;
  }
  startRow(): void {
    this.text.nextWord();
  }
  next(): number {
    return this.text.number();
  }
  /** A long list may run over several lines. */
  nextInList(): number {
    this.text.nextWord();
    return this.text.number();
  }
  endRow(): void {
    if (!this.text.hasMore()) return;
    this.hasSpareValues = true;
    this.text.skipLine();
  }
  error(problem: string, offset?: number): NinuaError {
    return this.text.error(problem, offset);
  }
}

class BinaryValues implements Values {
  readonly least = TYPE_BYTES;
  private readonly size: number;

  constructor(
    private readonly view: DataView,
    public at: number,
    private readonly little: boolean,
  ) {
    this.size = view.byteLength;
  }

  startRow(): void {}
  next(type: number): number {
    const { view, at, little } = this;
    this.at += TYPE_BYTES[type];
    if (this.at > this.size) throw this.error('the file ends before its last element', this.size);
    // In the order of `TYPES`, but with the usual ones first.
    if (type === 6) return view.getFloat32(at, little);
    if (type === 4) return view.getInt32(at, little);
    if (type === 1) return view.getUint8(at);
    if (type === 5) return view.getUint32(at, little);
    if (type === 7) return view.getFloat64(at, little);
    if (type === 3) return view.getUint16(at, little);
    if (type === 2) return view.getInt16(at, little);
    return type === 0 ? view.getInt8(at) : Number(view.getBigInt64(at, little));
  }
  nextInList(type: number): number {
    return this.next(type);
  }
  endRow(): void {}
  error(problem: string, offset = this.at): NinuaError {
    return invalidFile(`byte ${offset}: ${problem}`);
  }
}

/** Where the values of one property go. It is read and dropped unless one of the methods below asks for it. */
class Column {
  target: Float64Array | undefined = undefined;
  offset = 0;
  stride = 0;
  sizes: NumberList<Uint32Array> | undefined = undefined;
  items: NumberList<Uint32Array> | NumberList<Float64Array> | undefined = undefined;
  /** Values are vertex numbers if `limit` is finite. */
  lowest = 0;
  limit = Infinity;

  constructor(readonly property: Property) {}
}

export interface List<T extends Uint32Array | Float64Array> {
  readonly sizes: NumberList<Uint32Array>;
  readonly items: NumberList<T>;
}

/** An element's rows. Ask for the properties that are wanted; what is returned fills as the body is read. */
export class Table {
  readonly columns: Column[];

  constructor(readonly element: Element) {
    this.columns = element.properties.map((property) => new Column(property));
  }

  /** The first of the choices whose properties are all there, such as `'s t'`, interleaved. */
  scalars(
    choices: readonly string[],
    limit = Infinity,
  ): { values: Float64Array; size: number; first: Property } | undefined {
    for (const names of choices) {
      const columns = names.split(' ').map((name) => this.find([name], false));
      if (!columns.every((column) => column !== undefined)) continue;
      const values = new Float64Array(this.element.count * columns.length);
      columns.forEach((column, offset) => {
        Object.assign(column, { target: values, offset, stride: columns.length, limit });
      });
      return { values, size: columns.length, first: columns[0].property };
    }
    return undefined;
  }

  /** Lists of vertex numbers from `lowest` up to `limit`. */
  indices(names: readonly string[], limit: number, lowest = 0): List<Uint32Array> | undefined {
    const column = this.find(names, true);
    const { count } = this.element;
    return column && Object.assign(column, { sizes: indexList(count), items: indexList(count * 3), limit, lowest });
  }

  list(names: readonly string[]): List<Float64Array> | undefined {
    const column = this.find(names, true);
    return column && Object.assign(column, { sizes: indexList(this.element.count), items: valueList() });
  }

  private find(names: readonly string[], isList: boolean): Column | undefined {
    return this.columns.find(({ property }) => names.includes(property.name) && property.countType >= 0 === isList);
  }
}

function checked(value: number, { lowest, limit }: Column, values: Values): number {
  if (limit === Infinity || (value >= lowest && value < limit && Number.isInteger(value))) return value;
  throw values.error(`there is no vertex ${value}: the file has ${limit}, numbered from 0`);
}

function readRows(columns: readonly Column[], from: number, to: number, values: Values): void {
  for (let row = from; row < to; row++) {
    values.startRow();
    for (let index = 0; index < columns.length; index++) {
      const column = columns[index];
      const { type, countType } = column.property;
      if (countType < 0) {
        const value = values.next(type);
        if (column.target) column.target[row * column.stride + column.offset] = checked(value, column, values);
        continue;
      }
      const size = values.next(countType);
      if (size >>> 0 !== size) throw values.error(`${size} is not the length of a list`);
      column.sizes?.push(size);
      for (let item = 0; item < size; item++) {
        const value = values.nextInList(type);
        column.items?.push(checked(value, column, values));
      }
    }
    values.endRow();
  }
}

/** The data after a header, whose counts are known to fit in it. */
export class Body {
  readonly tables: Table[];
  private readonly values: Values;
  private readonly size: number;

  constructor({ format, elements }: Header, text: TextScanner) {
    const { bytes, at } = text;
    this.size = bytes.length;
    this.values =
      format === 'ascii'
        ? new TextValues(text)
        : new BinaryValues(dataViewOf(bytes), at, format === 'binary_little_endian');
    // The last number of a text needs no space after it.
    let room = bytes.length - at + Number(format === 'ascii');
    for (const { name, count, properties } of elements) {
      for (const { type, countType } of properties) room -= count * this.values.least[countType < 0 ? type : countType];
      if (room < 0)
        throw this.values.error(
          `the file ends before the ${count} ${quoted(name)} elements that its header gives`,
          bytes.length,
        );
    }
    this.tables = elements
      .filter(({ count, properties }) => count > 0 && properties.length > 0)
      .map((element) => new Table(element));
  }

  table(...names: string[]): Table | undefined {
    return this.tables.find(({ element }) => names.includes(element.name));
  }

  async read(context: LoadContext): Promise<void> {
    const { values } = this;
    for (const { element, columns } of this.tables) {
      for (let row = 0; row < element.count; row += ROWS_PER_SLICE) {
        readRows(columns, row, Math.min(element.count, row + ROWS_PER_SLICE), values);
        await context.checkpoint({ stage: 'parse', done: values.at, total: this.size });
      }
    }
    if (values instanceof TextValues && values.hasSpareValues)
      context.warn('some lines have more values than the header gives, and those are ignored');
  }
}
