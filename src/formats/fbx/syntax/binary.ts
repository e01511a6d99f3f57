/** The binary form: records that say where they end, with typed values and arrays that may be deflated. */

import type { Budget } from '../../../budget.js';
import { dataViewOf } from '../../../bytes.js';
import { inflate } from '../../../runtime/inflate.js';
import { inSlices, invalidFile, type LoadContext, TEXT_SLICE } from '../../load-context.js';
import { DEEPEST_RECORD, type FbxFile, FbxRecord, type Numbers, type Value } from './record.js';

const HEADER_BYTES = 27;
const ARRAY_TYPES = { b: Uint8Array, c: Uint8Array, i: Int32Array, l: BigInt64Array, f: Float32Array, d: Float64Array };
/** Deflate cannot pack more tightly than this. */
const BEST_RATIO = 1032;

const decoder = new TextDecoder();
const locate = (offset: number): string => `byte ${offset}`;

class BinaryParser {
  readonly root: FbxRecord;
  readonly version: number;
  private readonly view: DataView;
  private readonly isLittleEndian: boolean;
  private readonly open: { record: FbxRecord; end: number }[];
  private at = HEADER_BYTES;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly budget: Budget,
  ) {
    this.root = new FbxRecord('', 0, locate, budget);
    if (bytes.length < HEADER_BYTES) throw invalidFile(`byte ${bytes.length}: the header is cut short`);
    this.view = dataViewOf(bytes);
    this.isLittleEndian = bytes[22] === 0;
    this.version = this.view.getUint32(23, this.isLittleEndian);
    this.open = [{ record: this.root, end: bytes.length }];
  }

  /** Returns how far it got. */
  readUpTo(stop: number): number {
    const { open } = this;
    while (this.at < stop && open.length > 0) {
      this.readRecord();
      while (open.length > 0 && this.at >= open[open.length - 1].end) open.pop();
    }
    return open.length > 0 ? this.at : this.bytes.length;
  }

  private readRecord(): void {
    const { bytes, open, at: start } = this;
    const parent = open[open.length - 1];
    const [end, count, length] = [this.size(), this.size(), this.size()];
    const nameLength = bytes[this.take(1)];
    // A record of zeros ends a list. After the last, only a footer follows.
    if (end === 0) {
      this.at = parent.end;
      return;
    }
    const record = new FbxRecord(decoder.decode(this.slice(nameLength)), start, locate, this.budget);
    const valuesEnd = this.at + length;
    if (end > bytes.length) throw record.error(`ends at byte ${end}, after the file does; it may be cut short`);
    if (end > parent.end || valuesEnd > end) throw record.error('has a size that does not fit the records around it');
    for (let index = 0; index < count && this.at < valuesEnd; index++) record.values.push(this.value(record));
    if (record.values.length < count || this.at > valuesEnd) throw record.error('has more values than fit in it');
    this.at = valuesEnd;
    parent.record.children.push(record);
    if (open.push({ record, end }) > DEEPEST_RECORD) throw record.error('is nested too deeply');
  }

  private value(record: FbxRecord): Value {
    const { view, isLittleEndian } = this;
    const type = String.fromCharCode(this.bytes[this.take(1)]);
    switch (type) {
      case 'B':
      case 'C':
      case 'Z':
        return this.bytes[this.take(1)];
      case 'Y':
        return view.getInt16(this.take(2), isLittleEndian);
      case 'I':
        return view.getInt32(this.take(4), isLittleEndian);
      case 'F':
        return view.getFloat32(this.take(4), isLittleEndian);
      case 'D':
        return view.getFloat64(this.take(8), isLittleEndian);
      case 'L': {
        const whole = view.getBigInt64(this.take(8), isLittleEndian);
        return Number.isSafeInteger(Number(whole)) ? Number(whole) : String(whole);
      }
      case 'R':
      case 'S': {
        const bytes = this.slice(this.word());
        return type === 'R' || record.name === 'Content' ? bytes : decoder.decode(bytes);
      }
      default:
        if (type in ARRAY_TYPES) return this.array(record, ARRAY_TYPES[type as keyof typeof ARRAY_TYPES]);
        throw record.error(`has a value of the unknown type ${type.charCodeAt(0)}`);
    }
  }

  private array(record: FbxRecord, type: (typeof ARRAY_TYPES)[keyof typeof ARRAY_TYPES]): () => Numbers {
    const [count, isDeflated, stored] = [this.word(), this.word(), this.slice(this.word())];
    const width = type.BYTES_PER_ELEMENT;
    const size = count * width;
    const broken = (): Error => record.error(`does not hold the ${count} numbers that it states`);
    return () => {
      if (size > stored.length * (isDeflated ? BEST_RATIO : 1)) throw broken();
      this.budget.unpack(size, record.name);
      let bytes = stored.subarray(0, size);
      try {
        if (isDeflated && size > 0) bytes = inflate(stored, size);
      } catch {
        throw broken();
      }
      if (bytes.length !== size) throw broken();
      // Readers change their arrays, and the file's bytes are the caller's.
      if (!isDeflated || bytes.byteOffset % width !== 0) bytes = new Uint8Array(bytes);
      if (!this.isLittleEndian) for (let at = 0; at < size; at += width) bytes.subarray(at, at + width).reverse();
      const numbers = new type(bytes.buffer as ArrayBuffer, bytes.byteOffset, count);
      return numbers instanceof BigInt64Array ? new Float64Array(count).map((_, at) => Number(numbers[at])) : numbers;
    };
  }

  /** Passes over some bytes, and returns where they start. */
  private take(length: number): number {
    const { at } = this;
    if (at + length > this.bytes.length)
      throw invalidFile(`byte ${at}: the file ends within a record; it may be cut short`);
    this.at += length;
    return at;
  }

  private slice(length: number): Uint8Array {
    return this.bytes.subarray(this.take(length), this.at);
  }

  private word(): number {
    return this.view.getUint32(this.take(4), this.isLittleEndian);
  }

  private size(): number {
    return this.version < 7500 ? this.word() : Number(this.view.getBigUint64(this.take(8), this.isLittleEndian));
  }
}

export async function parseBinary(bytes: Uint8Array, context: LoadContext): Promise<FbxFile> {
  const parser = new BinaryParser(bytes, context.budget);
  await inSlices(context, bytes.length, TEXT_SLICE, (_, to) => parser.readUpTo(to));
  return { root: parser.root, version: parser.version };
}
