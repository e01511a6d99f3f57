/** A place in a binary file, and the two kinds of compression that it uses. */
import type { Budget } from '../../../budget.js';
import { dataViewOf } from '../../../bytes.js';
import type { NinuaError } from '../../../errors.js';
import { invalidFile } from '../../load-context.js';

/** LZ4 cannot pack more tightly than this. */
const BEST_RATIO = 255;
/** Up to this many bytes, a loop is quicker than a call. */
const SHORT_COPY = 24;

/** Decodes one block in LZ4's block format. Returns where its output ends, or -1 if it is broken or does not fit. */
function decodeLz4(source: Uint8Array, target: Uint8Array, start: number): number {
  let [from, to] = [0, start];
  while (from < source.length) {
    const token = source[from++];
    let count = token >> 4;
    if (count === 15)
      do count += source[from];
      while (source[from++] === 255);
    if (!(from + count <= source.length && to + count <= target.length)) return -1;
    if (count > SHORT_COPY) target.set(source.subarray(from, from + count), to);
    else for (let at = 0; at < count; at++) target[to + at] = source[from + at];
    from += count;
    to += count;
    if (from === source.length) break;
    const back = source[from++] | (source[from++] << 8);
    count = token & 15;
    if (count === 15)
      do count += source[from];
      while (source[from++] === 255);
    const end = to + count + 4;
    if (!(back > 0 && back <= to - start && end <= target.length)) return -1;
    for (; to < end; to++) target[to] = target[to - back];
  }
  return to;
}

export class CrateCursor {
  private readonly view: DataView;

  constructor(
    readonly bytes: Uint8Array,
    public at: number,
    readonly budget: Budget,
  ) {
    this.view = dataViewOf(bytes);
  }

  /** Another cursor in the same file. */
  from(at: number): CrateCursor {
    return new CrateCursor(this.bytes, at, this.budget);
  }

  error(problem: string): NinuaError {
    return invalidFile(`byte ${this.at}: ${problem}`);
  }

  slice(length: number): Uint8Array {
    return this.bytes.subarray(this.take(length), this.at);
  }

  byte(): number {
    return this.bytes[this.take(1)];
  }

  word(): number {
    return this.view.getUint32(this.take(4), true);
  }

  /** A signed number of eight bytes. */
  long(): number {
    return Number(this.view.getBigInt64(this.take(8), true));
  }

  double(): number {
    return this.view.getFloat64(this.take(8), true);
  }

  /** A count, and that many items. */
  list<T>(item: () => T): T[] {
    const count = this.long();
    if (count < 0 || count > this.bytes.length - this.at)
      throw this.error(`it states ${count} items, which the file has no room for`);
    this.budget.spend('listed values', count);
    return Array.from({ length: count }, item);
  }

  /** A size, and that many bytes of LZ4: a count of chunks, where 0 is a single one without a size of its own. */
  unpacked(most: number): Uint8Array {
    const packed = this.from(this.at + 8);
    const size = this.slice(this.long()).length;
    const room = Math.min(Math.max(most, 0), size * BEST_RATIO);
    this.budget.unpack(room, 'its compressed data');
    const bytes = new Uint8Array(room);
    const chunks = packed.byte();
    let length = 0;
    for (let chunk = 0; chunk < Math.max(chunks, 1); chunk++) {
      length = decodeLz4(packed.slice(chunks === 0 ? size - 1 : packed.word()), bytes, length);
      if (length < 0) throw packed.error('its compressed data is damaged');
    }
    return bytes.subarray(0, length);
  }

  /**
   * Integers as differences: the commonest, then two bits for each that say how many bytes it has, then those bytes.
   * Of integers that are `width` 8 bytes wide, the low halves are kept.
   */
  integers(count: number, width: 4 | 8 = 4): Int32Array {
    const codeBytes = Math.ceil(count / 4);
    const bytes = this.unpacked(width + codeBytes + count * width);
    if (count < 0 || (count > 0 && bytes.length < width + codeBytes))
      throw this.error(`its compressed data lacks some of its ${count} numbers`);
    this.budget.unpack(count * 4, 'its compressed numbers');
    const [view, numbers] = [dataViewOf(bytes), new Int32Array(count)];
    const common = count > 0 ? view.getInt32(0, true) : 0;
    for (let index = 0, at = width + codeBytes, value = 0; index < count; index++) {
      const code = (bytes[width + (index >> 2)] >> ((index & 3) * 2)) & 3;
      const size = code === 0 ? 0 : (width << code) >> 3;
      if (at + size > bytes.length) throw this.error(`its compressed data lacks some of its ${count} numbers`);
      const step =
        size === 0
          ? common
          : size === 1
            ? view.getInt8(at)
            : size === 2
              ? view.getInt16(at, true)
              : view.getInt32(at, true);
      at += size;
      value = (value + step) | 0;
      numbers[index] = value;
    }
    return numbers;
  }

  private take(length: number): number {
    const { at } = this;
    if (!(at >= 0 && length >= 0 && at + length <= this.bytes.length))
      throw this.error('its data goes past the end of the file; it may be cut short');
    this.at += length;
    return at;
  }
}
