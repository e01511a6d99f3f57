import type { Budget } from '../../../budget.js';
import type { NinuaError } from '../../../errors.js';
import { invalidFile, quoted } from '../../load-context.js';

export type Numbers = Float64Array | Float32Array | Int32Array | Uint8Array;
/** A binary file's array is unpacked only if it is read. A whole number too large for a double is a string of digits. */
export type Value = number | string | Numbers | (() => Numbers);

/** Names an offset in the file, as a line or a byte. */
export type Locator = (offset: number) => string;

/** The tree that both the binary and the text form hold: a name, some values and more records. */
export class FbxRecord {
  readonly values: Value[] = [];
  readonly children: FbxRecord[] = [];

  constructor(
    readonly name: string,
    private readonly offset: number,
    private readonly locate: Locator,
    /** Pays for each search and reading, since connections can lead to one record any number of times. */
    readonly budget: Budget,
  ) {
    budget.spend('elements');
  }

  child(name: string): FbxRecord | undefined {
    return this.all(name)[0];
  }

  all(name: string): FbxRecord[] {
    this.budget.spend('searched elements', this.children.length);
    return this.children.filter((child) => child.name === name);
  }

  /** Empty if that value is not a string. */
  text(index = 0): string {
    const value = this.values[index];
    return typeof value === 'string' ? value : '';
  }

  /** NaN if that value is not a number. */
  number(index = 0): number {
    const value = this.values[index];
    return typeof value === 'number' ? value : Number(this.text(index) || Number.NaN);
  }

  /** Its array. Before version 7, an array is written as that many values. */
  numbers(): Numbers {
    const [first] = this.values;
    if (typeof first === 'function') return first();
    this.budget.spend('array values', typeof first === 'object' ? first.length : this.values.length);
    return typeof first === 'object'
      ? first
      : new Float64Array(this.values.length).map((_, index) => this.number(index));
  }

  describe(problem: string): string {
    return `${this.locate(this.offset)}: ${quoted(this.name)} ${problem}`;
  }

  error(problem: string): NinuaError {
    return invalidFile(this.describe(problem));
  }
}

export interface FbxFile {
  readonly root: FbxRecord;
  /** Such as 7400. */
  readonly version: number;
}

/** No exporter nests records ten deep. */
export const DEEPEST_RECORD = 100;
