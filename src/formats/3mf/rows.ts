/**
 * The elements that a 3MF model has millions of, such as vertices and triangles. Their attributes go straight from
 * bytes into columns, since a tree of them would take ten times the time and memory.
 */
import type { Budget } from '../../budget.js';
import { quoted } from '../load-context.js';
import { indexList, type NumberList, valueList } from '../number-list.js';
import { Byte, type TextScanner } from '../text-scanner.js';

interface RowKind {
  readonly tag: string;
  /** The attributes that each row must have. */
  readonly required: readonly string[];
  /** Whether those are vertex numbers. */
  readonly areIndices?: boolean;
  readonly numbers?: readonly string[];
  readonly texts?: readonly string[];
}

/** By the tag of the element that holds them. */
export const ROW_KINDS: Record<string, RowKind> = {
  vertices: { tag: 'vertex', required: ['x', 'y', 'z'] },
  triangles: {
    tag: 'triangle',
    required: ['v1', 'v2', 'v3'],
    areIndices: true,
    numbers: ['pid', 'p1', 'p2', 'p3'],
    texts: ['paint_color', 'mmu_segmentation'],
  },
  beams: {
    tag: 'beam',
    required: ['v1', 'v2'],
    areIndices: true,
    numbers: ['r1', 'r2', 'pid', 'p1', 'p2'],
    texts: ['cap1', 'cap2'],
  },
  balls: { tag: 'ball', required: ['vindex'], areIndices: true, numbers: ['r', 'pid', 'p'] },
  texture2dgroup: { tag: 'tex2coord', required: ['u', 'v'] },
  colorgroup: { tag: 'color', required: [], texts: ['color'] },
  multiproperties: { tag: 'multi', required: [], texts: ['pindices'] },
};

/** Names are told apart by their last four letters, which make one number. */
const keyOf = (name: string): number => Array.from(name).reduce((key, letter) => (key << 8) | letter.charCodeAt(0), 0);

const decoder = new TextDecoder();
const scratch = new Float64Array(1);

/** The rows of one kind under one element. */
export class Rows {
  count = 0;
  /** The required attributes, interleaved. */
  readonly required: NumberList<Uint32Array> | NumberList<Float64Array>;
  private readonly names: readonly string[];
  private readonly keys: Int32Array;
  private readonly numberColumns: (NumberList<Float64Array> | undefined)[] = [];
  private readonly textColumns: (Map<number, string> | undefined)[] = [];
  private readonly firstText: number;

  constructor(
    readonly kind: RowKind,
    private readonly budget: Budget,
  ) {
    const { required, areIndices, numbers = [], texts = [] } = kind;
    this.required = areIndices ? indexList() : valueList();
    this.names = [...required, ...numbers, ...texts];
    this.keys = Int32Array.from(this.names, keyOf);
    this.firstText = required.length + numbers.length;
  }

  /** An optional number of each row, which is NaN where it is left out. Undefined if no row has it. */
  numbers(name: string): Float64Array | undefined {
    const column = this.numberColumns[this.names.indexOf(name)];
    column?.padTo(this.count, Number.NaN);
    return column?.values;
  }

  /** An optional text, by the numbers of the rows that have it. */
  texts(name: string): ReadonlyMap<number, string> | undefined {
    return this.textColumns[this.names.indexOf(name)];
  }

  /** Reads the attributes that follow a tag's name, and stops at its `/` or `>`. It overwrites the closing quotes. */
  read(text: TextScanner): void {
    const { bytes } = text;
    const { keys, required } = this;
    const size = this.kind.required.length;
    const first = required.extend(size);
    let found = 0;
    let { at } = text;
    for (; ; at++) {
      while (bytes[at] <= Byte.space) at++;
      if (bytes[at] === Byte.slash || bytes[at] === Byte.greater) break;
      let key = 0;
      while (bytes[at] > Byte.space && bytes[at] !== Byte.equals) key = (key << 8) | bytes[at++];
      while (bytes[at] <= Byte.space || bytes[at] === Byte.equals) at++;
      const quote = bytes[at++];
      const start = at;
      while (at < bytes.length && bytes[at] !== quote) at++;
      if ((quote !== Byte.quote && quote !== Byte.apostrophe) || at >= bytes.length)
        throw text.error(`<${this.kind.tag}> is broken or cut short`, Math.min(start, bytes.length));
      let column = 0;
      while (column < keys.length && keys[column] !== key) column++;
      if (column === keys.length || at === start) continue;
      if (column >= this.firstText) {
        this.addText(column, bytes.subarray(start, at));
        continue;
      }
      bytes[at] = Byte.space;
      text.at = start;
      text.numbers(scratch, 0, 1);
      const value = scratch[0];
      if (column >= size) this.addNumber(column, value);
      else if (this.kind.areIndices && value >>> 0 !== value) throw text.error(`${value} is not a vertex's number`);
      else {
        required.room[first + column] = value;
        found |= 1 << column;
      }
    }
    text.at = at;
    if (found !== (1 << size) - 1)
      throw text.error(`<${this.kind.tag}> has no ${quoted(this.names[31 - Math.clz32(~found & (found + 1))])}`);
    this.count++;
  }

  private addNumber(index: number, value: number): void {
    const column = this.numberColumns[index] ?? valueList();
    this.numberColumns[index] = column;
    column.padTo(this.count + 1, Number.NaN);
    column.room[this.count] = value;
  }

  private addText(index: number, bytes: Uint8Array): void {
    this.budget.spend('texts in rows');
    const column = this.textColumns[index] ?? new Map();
    this.textColumns[index] = column.set(this.count, decoder.decode(bytes));
  }
}
