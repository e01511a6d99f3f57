import type { NinuaError } from '../errors.js';
import { invalidFile, quoted } from './load-context.js';

const LF = 10;
const CR = 13;
const SPACE = 32;
const HASH = 35;
const PLUS = 43;
const COMMA = 44;
const MINUS = 45;
const DOT = 46;
const ZERO = 48;
const BACKSLASH = 92;
const LOWER_CASE = 32;
const LETTER_E = 101;

/** No name or number is this long, and a string cannot hold a whole file. */
const LONGEST_TEXT = 1 << 20;
/** Those that a double holds exactly. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
/** What C libraries print for values that are not finite. */
const NOT_FINITE = /^[+-]?(?:nan(?:\(\w*\))?|inf(?:inity)?|1[.,]#(?:ind|inf|qnan|snan)\w*(?:[+-]\d+)?)$/i;

const decoder = new TextDecoder();

const isDigit = (byte: number): boolean => (byte - ZERO) >>> 0 < 10;

/** Reads words and numbers straight from bytes. Lines may end in LF, CRLF or CR, and `#` starts a comment. */
export class TextScanner {
  at: number;
  private counted: { at: number; line: number };

  constructor(
    readonly bytes: Uint8Array,
    private readonly firstLine = 1,
  ) {
    const hasByteOrderMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
    this.at = hasByteOrderMark ? 3 : 0;
    this.counted = { at: 0, line: firstLine };
  }

  /** The byte at the cursor. The end of the file reads as a line end. */
  peek(): number {
    return this.at < this.bytes.length ? this.bytes[this.at] : LF;
  }

  /** Moves to the next word of the line, if there is one. A backslash at a line's end joins the next line to it. */
  hasMore(): boolean {
    const { bytes } = this;
    for (let { at } = this; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte <= SPACE && byte !== LF && byte !== CR) continue;
      if (byte === BACKSLASH && (bytes[at + 1] === LF || bytes[at + 1] === CR)) {
        at += bytes[at + 1] === CR && bytes[at + 2] === LF ? 2 : 1;
        continue;
      }
      this.at = at;
      return byte > SPACE && byte !== HASH;
    }
    this.at = bytes.length;
    return false;
  }

  /** Moves to the next word, on whichever line. False at the end of the file. */
  nextWord(): boolean {
    const { bytes } = this;
    for (let { at } = this; at < bytes.length; at++) {
      if (bytes[at] <= SPACE) continue;
      this.at = at;
      if (bytes[at] !== HASH) return true;
      this.skipLine();
      at = this.at;
    }
    this.at = bytes.length;
    return false;
  }

  /** Stops on the line end. */
  skipLine(): void {
    const { bytes } = this;
    let { at } = this;
    while (at < bytes.length && bytes[at] !== LF && bytes[at] !== CR) at++;
    this.at = at;
  }

  skipWord(): void {
    const { bytes } = this;
    let { at } = this;
    while (at < bytes.length && bytes[at] > SPACE) at++;
    this.at = at;
  }

  /** Passes over `keyword`, which is in lower case, if the text at the cursor starts with it in any case. */
  take(keyword: Uint8Array): boolean {
    const { bytes, at } = this;
    if (at + keyword.length > bytes.length) return false;
    for (let index = 0; index < keyword.length; index++) {
      if ((bytes[at + index] | LOWER_CASE) !== keyword[index]) return false;
    }
    this.at = at + keyword.length;
    return true;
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
    return this.textFrom(start)
      .replace(/(?:^|\s)#(?:\s.*)?$/s, '')
      .trim();
  }

  /** The line's next number. Its decimal mark may be a comma, as programs in many countries print it. */
  number(): number {
    if (!this.hasMore()) throw this.expected('a number');
    const { bytes } = this;
    const end = bytes.length;
    let { at } = this;
    const sign = bytes[at];
    if (sign === MINUS || sign === PLUS) at++;
    const first = at;
    let value = 0;
    let power = 0;
    for (; at < end && isDigit(bytes[at]); at++) value = value * 10 + (bytes[at] - ZERO);
    let digits = at - first;
    if (at < end && (bytes[at] === DOT || bytes[at] === COMMA)) {
      const point = ++at;
      for (; at < end && isDigit(bytes[at]); at++) value = value * 10 + (bytes[at] - ZERO);
      power = point - at;
      digits -= power;
    }
    if (at + 2 < end && (bytes[at] | LOWER_CASE) === LETTER_E) {
      const direction = bytes[++at];
      if (direction === MINUS || direction === PLUS) at++;
      const start = at;
      let exponent = 0;
      for (; at < end && isDigit(bytes[at]); at++) exponent = exponent * 10 + (bytes[at] - ZERO);
      power += direction === MINUS ? -exponent : exponent;
      if (at === start) digits = 0;
    }
    if (digits === 0 || digits > 30 || power < -22 || power > 22 || (at < end && bytes[at] > SPACE))
      return this.unusualNumber();
    this.at = at;
    value = power < 0 ? value / POWERS_OF_TEN[-power] : value * POWERS_OF_TEN[power];
    return sign === MINUS ? -value : value;
  }

  /** The whole number at the cursor, which other signs may follow without a space. */
  integer(): number {
    const { bytes } = this;
    let { at } = this;
    const sign = this.peek();
    if (sign === MINUS || sign === PLUS) at++;
    const first = at;
    let value = 0;
    for (; at < bytes.length && isDigit(bytes[at]); at++) value = value * 10 + (bytes[at] - ZERO);
    if (at === first) throw this.expected('a whole number');
    this.at = at;
    return sign === MINUS ? -value : value;
  }

  /** Counts on from the last call, so that a file with a problem on every line takes linear time. */
  line(offset = this.at): number {
    const { bytes } = this;
    let { at, line } = offset < this.counted.at ? { at: 0, line: this.firstLine } : this.counted;
    for (; at < offset; at++) if (bytes[at] === LF || (bytes[at] === CR && bytes[at + 1] !== LF)) line++;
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

  private textFrom(start: number): string {
    return decoder.decode(this.bytes.subarray(start, Math.min(this.at, start + LONGEST_TEXT)));
  }
}

export const keywordOf = (text: string): Uint8Array => new TextEncoder().encode(text);

/** Text formats are read as UTF-8. Zero bytes at the start mean that the file is something else. */
export function checkIsText(bytes: Uint8Array): void {
  const zero = bytes.subarray(0, 4).indexOf(0);
  if (zero >= 0) throw invalidFile(`byte ${zero}: it is not UTF-8 text; if it is UTF-16, save it as UTF-8`);
}
