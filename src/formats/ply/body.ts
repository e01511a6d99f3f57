/** Reads the rows of a PLY file into columns. */

import { dataViewOf } from '../../bytes.js';
import type { NinuaError } from '../../errors.js';
import { invalidFile, type LoadContext, quoted } from '../load-context.js';
import { Byte, keywordOf, type TextScanner } from '../text-scanner.js';
import { readAlikeRows, valueAt } from './binary-rows.js';
import { type Header, TYPE_BYTES } from './header.js';
import { type Column, Table } from './table.js';

const ROWS_PER_SLICE = 1 << 14;
const COMMENT = keywordOf('comment');
/** Some programs pad a file, or end it with a line end. */
const MOST_PADDING = 8;

/** One of the two encodings of the data. */
interface Values {
  readonly at: number;
  /** The fewest bytes that a value of each type takes. */
  readonly least: readonly number[];
  startRow(): void;
  next(type: number): number;
  nextInList(type: number): number;
  /** Reads some rows more quickly than one value at a time, or else reads nothing and returns false. */
  readAlike(columns: readonly Column[], from: number, to: number): boolean;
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
    const { text } = this;
    if (text.nextWord() && (text.bytes[text.at] | Byte.space) === Byte.c) this.skipComments();
  }
  private skipComments(): void {
    while (this.text.take(COMMENT)) this.text.skipLine();
  }
  next(): number {
    return this.text.number();
  }
  /** A long list may run over several lines. */
  nextInList(): number {
    this.text.nextWord();
    return this.text.number();
  }
  readAlike(): boolean {
    return false;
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
    return valueAt(view, at, type, little);
  }
  nextInList(type: number): number {
    return this.next(type);
  }
  readAlike(columns: readonly Column[], from: number, to: number): boolean {
    const end = readAlikeRows(this.view, this.at, this.little, columns, from, to);
    this.at = end ?? this.at;
    return end !== undefined;
  }
  endRow(): void {}
  error(problem: string, offset = this.at): NinuaError {
    return invalidFile(`byte ${offset}: ${problem}`);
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
  private readonly bytes: Uint8Array;

  constructor({ format, elements }: Header, text: TextScanner) {
    const { bytes, at } = text;
    this.bytes = bytes;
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
      .map((element) => new Table(element, format === 'ascii'));
  }

  table(...names: string[]): Table | undefined {
    return this.tables.find(({ element }) => names.includes(element.name));
  }

  async read(context: LoadContext): Promise<void> {
    const { values } = this;
    for (const table of this.tables) {
      const { element, columns } = table;
      for (let row = 0; row < element.count; row += ROWS_PER_SLICE) {
        const end = Math.min(element.count, row + ROWS_PER_SLICE);
        table.findTargets();
        if (!values.readAlike(columns, row, end)) readRows(columns, row, end, values);
        await context.checkpoint({ stage: 'parse', done: values.at, total: this.bytes.length });
      }
    }
    values.startRow();
    if (
      this.bytes
        .subarray(values.at + MOST_PADDING * Number(values instanceof BinaryValues))
        .some((byte) => byte > Byte.space)
    )
      context.warn(values.error('the data goes on after all that the header gives, and the rest is ignored').message);
    if (values instanceof TextValues && values.hasSpareValues)
      context.warn('some lines have more values than the header gives, and those are ignored');
  }
}
