import { dataViewOf } from '../bytes.js';
import type { NinuaError } from '../errors.js';
import { invalidFile, quoted } from './load-context.js';
import type { NumberList } from './number-list.js';

/** An enum, because the build writes its members into the loops, and would look constants up on every byte. */
export enum Byte {
  lf = 10,
  cr = 13,
  /** Also the bit that makes a capital letter small. */
  space = 32,
  fourSpaces = 0x20202020,
  quote = 34,
  hash = 35,
  apostrophe = 39,
  plus = 43,
  comma = 44,
  minus = 45,
  dot = 46,
  slash = 47,
  zero = 48,
  less = 60,
  equals = 61,
  greater = 62,
  capitalM = 77,
  backslash = 92,
  c = 99,
  e = 101,
  f = 102,
  n = 110,
  o = 111,
  t = 116,
  v = 118,
}

/** No name or number is this long, and a string cannot hold a whole file. */
const LONGEST_TEXT = 1 << 20;
/** Those that a double holds exactly. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
/** What C libraries print for values that are not finite. */
const NOT_FINITE = /^[+-]?(?:nan(?:\(\w*\))?|inf(?:inity)?|1[.,]#(?:ind|inf|qnan|snan)\w*(?:[+-]\d+)?)$/i;

const decoder = new TextDecoder();

const scratch = new Float64Array(1);

const withoutComment = (line: string): string => line.replace(/(?:^|\s)#(?:\s.*)?$/s, '').trim();

/** The number that some digits make, leaving out a decimal mark among them. */
function digitsOf(bytes: Uint8Array, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) if (bytes[at] >= Byte.zero) value = value * 10 + (bytes[at] - Byte.zero);
  return value;
}

/** Reads words and numbers straight from bytes. Lines may end in LF, CRLF or CR, and `#` starts a comment. */
export class TextScanner {
  at = 0;
  private readonly view: DataView;
  private counted: { at: number; line: number };

  constructor(
    readonly bytes: Uint8Array,
    private readonly firstLine = 1,
  ) {
    this.view = dataViewOf(bytes);
    this.takeByteOrderMark();
    this.counted = { at: 0, line: firstLine };
  }

  /** Files that were joined together have one at each seam. */
  takeByteOrderMark(): boolean {
    const { bytes, at } = this;
    const isThere = bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf;
    if (isThere) this.at += 3;
    return isThere;
  }

  /** The byte at the cursor. The end of the file reads as a line end. */
  peek(): number {
    return this.at < this.bytes.length ? this.bytes[this.at] : Byte.lf;
  }

  /** Moves to the next word of the line, if there is one. A backslash at a line's end joins the next line to it. */
  hasMore(): boolean {
    const { bytes } = this;
    for (let { at } = this; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte <= Byte.space && byte !== Byte.lf && byte !== Byte.cr) continue;
      if (byte === Byte.backslash && (bytes[at + 1] === Byte.lf || bytes[at + 1] === Byte.cr)) {
        at += bytes[at + 1] === Byte.cr && bytes[at + 2] === Byte.lf ? 2 : 1;
        continue;
      }
      this.at = at;
      return byte > Byte.space && byte !== Byte.hash;
    }
    this.at = bytes.length;
    return false;
  }

  /** Moves to the next word or comment, on whichever line. False at the end of the file. */
  skipBlanks(): boolean {
    const { bytes } = this;
    let { at } = this;
    while (at < bytes.length && bytes[at] <= Byte.space) at++;
    this.at = at;
    return at < bytes.length;
  }

  /** Moves to the next word, on whichever line. False at the end of the file. */
  nextWord(): boolean {
    for (; this.skipBlanks(); this.skipLine()) if (this.bytes[this.at] !== Byte.hash) return true;
    return false;
  }

  /** Stops on the line end. */
  skipLine(): void {
    const { bytes } = this;
    let { at } = this;
    while (at < bytes.length && bytes[at] !== Byte.lf && bytes[at] !== Byte.cr) at++;
    this.at = at;
  }

  skipWord(): void {
    const { bytes } = this;
    let { at } = this;
    while (at < bytes.length && bytes[at] > Byte.space) at++;
    this.at = at;
  }

  /** Moves to the next word, and passes over `keyword` if it starts with that in any letter case. */
  take({ head, tail, length }: Keyword): boolean {
    const { bytes, view } = this;
    this.nextWord();
    const { at } = this;
    const isThere =
      at + length <= bytes.length &&
      (view.getInt32(at, true) | Byte.fourSpaces) === head &&
      (view.getInt32(at + length - 4, true) | Byte.fourSpaces) === tail;
    this.at = isThere ? at + length : at;
    return isThere;
  }

  /** Moves to the next `letter` in either case, or near to the end of the file. It looks at four bytes at a time. */
  skipTo(letter: Byte): void {
    const { view } = this;
    const [end, four] = [this.bytes.length - 4, Math.imul(letter, 0x01010101)];
    let { at } = this;
    for (; at <= end; at += 4) {
      const others = (view.getInt32(at, true) | Byte.fourSpaces) ^ four;
      // The lowest bit that is set here is in the first byte that is zero.
      const zeros = (others - 0x01010101) & ~others & 0x80808080;
      if (zeros === 0) continue;
      at += (31 - Math.clz32(zeros & -zeros)) >> 3;
      break;
    }
    this.at = at;
  }

  /** Empty at the end of the line. */
  word(): string {
    if (!this.hasMore()) return '';
    const start = this.at;
    this.skipWord();
    return this.textFrom(start);
  }

  /** The rest of the line, without a comment. A `#` that is part of a name, as in `Material #25`, stays. */
  rest(): string {
    this.hasMore();
    const start = this.at;
    this.skipLine();
    return withoutComment(this.textFrom(start));
  }

  /** Like `rest`, for a name that others refer to. Bytes that are not UTF-8 all read alike, so it then spells them out. */
  identifier(): string {
    const start = this.at;
    const name = this.rest();
    if (!name.includes('\ufffd')) return name;
    const bytes = this.bytes.subarray(start, Math.min(this.at, start + LONGEST_TEXT));
    return withoutComment(
      Array.from(bytes, (byte) => (byte < 128 ? String.fromCharCode(byte) : `%${byte.toString(16)}`)).join(''),
    );
  }

  /** The line's next number. */
  number(): number {
    this.numbers(scratch, 0, 1);
    return scratch[0];
  }

  append(list: NumberList<Float64Array>, count: number): void {
    const start = list.extend(count);
    this.numbers(list.room, start, count);
  }

  /** Writes the line's next numbers into `target`. Their decimal mark may be a comma, as many countries have it. */
  numbers(target: Float64Array, offset: number, count: number): void {
    const { bytes } = this;
    const powers = POWERS_OF_TEN;
    // Whatever comes near the end of the file is left to `unusualNumber`, so no read here goes past it.
    const end = bytes.length - 4;
    let { at } = this;
    for (let index = offset; index < offset + count; index++) {
      while (at < end && bytes[at] === Byte.space) at++;
      const start = at;
      const sign = at < end ? bytes[at] : 0;
      const first = sign === Byte.minus ? ++at : at;
      // Nine digits fit a 32-bit integer, which adds up more quickly than a double.
      let whole = 0;
      let point = -1;
      let byte = 0;
      for (; at < end; at++) {
        byte = bytes[at];
        if ((byte - Byte.zero) >>> 0 < 10) whole = (Math.imul(whole, 10) + byte - Byte.zero) | 0;
        else if (point < 0 && (byte === Byte.dot || byte === Byte.comma)) point = at;
        else break;
      }
      let digits = at - first - (point < 0 ? 0 : 1);
      let power = point < 0 ? 0 : point + 1 - at;
      const value = digits > 9 ? digitsOf(bytes, first, at) : whole;
      if ((byte | Byte.space) === Byte.e && at < end) {
        const direction = bytes[++at];
        byte = direction === Byte.minus || direction === Byte.plus ? bytes[++at] : direction;
        if (byte <= Byte.space) digits = 0;
        let exponent = 0;
        for (; (byte - Byte.zero) >>> 0 < 10 && at < end && exponent < 1000; byte = bytes[++at])
          exponent = exponent * 10 + (byte - Byte.zero);
        power += direction === Byte.minus ? -exponent : exponent;
      }
      if (digits > 0 && digits < 30 && power >= -22 && power <= 22 && byte <= Byte.space) {
        const size = power < 0 ? value / powers[-power] : value * powers[power];
        target[index] = sign === Byte.minus ? -size : size;
        continue;
      }
      // After a tab or a joined line, try again.
      this.at = start;
      if (!this.hasMore()) throw this.expected('a number');
      if (this.at > start) index--;
      else target[index] = this.unusualNumber();
      at = this.at;
    }
    this.at = at;
  }

  /** The whole number at the cursor, which other signs may follow without a space. */
  integer(): number {
    const { bytes } = this;
    const sign = this.peek();
    const first = sign === Byte.minus || sign === Byte.plus ? this.at + 1 : this.at;
    let at = first;
    let value = 0;
    for (; at < bytes.length; at++) {
      const digit = bytes[at] - Byte.zero;
      if (digit >>> 0 > 9) break;
      value = value * 10 + digit;
    }
    if (at === first) throw this.expected('a whole number');
    if (at < bytes.length && bytes[at] === Byte.dot) return this.wholeFloat();
    this.at = at;
    return sign === Byte.minus ? -value : value;
  }

  /** Counts on from the last call, so that a file with a problem on every line takes linear time. */
  line(offset = this.at): number {
    const { bytes } = this;
    let { at, line } = offset < this.counted.at ? { at: 0, line: this.firstLine } : this.counted;
    for (; at < offset; at++) if (bytes[at] === Byte.lf || (bytes[at] === Byte.cr && bytes[at + 1] !== Byte.lf)) line++;
    this.counted = { at, line };
    return line;
  }

  error(problem: string, offset = this.at): NinuaError {
    return invalidFile(`line ${this.line(offset)}: ${problem}`);
  }

  expected(what: string): NinuaError {
    const start = this.at;
    const word = this.word();
    const ending = this.at < this.bytes.length ? 'the line ends' : 'the file ends; it may be cut short';
    return this.error(`expected ${what}, but ${word ? `found ${quoted(word)}` : ending}`, start);
  }

  /** Scripts print indices as they print every number, such as `3.000000e+00`. */
  private wholeFloat(): number {
    const start = this.at;
    const [digits] = this.textFrom(start, Math.min(start + 64, this.bytes.length)).split(/[\s/#]/);
    if (!Number.isInteger(Number(digits))) throw this.expected('a whole number');
    this.at += digits.length;
    return Number(digits);
  }

  private unusualNumber(): number {
    const start = this.at;
    const [word] = this.word().split(/(?<!\.)#/);
    if (NOT_FINITE.test(word)) return Number.NaN;
    const value = /^[\d.,e+-]+$/i.test(word) ? Number(word.replace(',', '.')) : Number.NaN;
    this.at = start;
    if (Number.isNaN(value)) throw this.expected('a number');
    this.at += word.length;
    return value;
  }

  protected textFrom(start: number, end = this.at): string {
    return decoder.decode(this.bytes.subarray(start, Math.min(end, start + LONGEST_TEXT)));
  }
}

/** A word of four to eight small letters, by its first and its last four. */
export interface Keyword {
  readonly head: number;
  readonly tail: number;
  readonly length: number;
}

export function keywordOf(text: string): Keyword {
  const [view, { length }] = [dataViewOf(new TextEncoder().encode(text)), text];
  return { head: view.getInt32(0, true), tail: view.getInt32(length - 4, true), length };
}
