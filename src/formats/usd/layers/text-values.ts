/** The words and values of the text form. */
import { type NumberList, valueList } from '../../number-list.js';
import { Byte } from '../../text-scanner.js';
import { byteSet, TokenScanner } from '../../token-scanner.js';
import { type Reference, TimeSamples, type Value } from './spec.js';

const NAME = byteSet(/[\w:.\x80-\xff]/);
const WORDS = new Map([
  ['true', 1],
  ['false', 0],
  ['inf', Infinity],
  ['-inf', -Infinity],
  ['nan', Number.NaN],
]);
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const [OPENING, CLOSING] = [byteSet(/[([{]/), byteSet(/[)\]}]/)];
const [QUOTE, STRING_START] = [byteSet(/["']/), byteSet(/["'@<]/)];

export class ValueScanner extends TokenScanner {
  /** The character at the next token, past any blanks and comments. Empty at the end of the file. */
  next(): string {
    const { bytes } = this;
    while (this.nextWord()) {
      if (bytes[this.at] !== Byte.slash) return String.fromCharCode(bytes[this.at]);
      if (this.isAt('/*')) this.enclosed('/*', '*/');
      else if (this.isAt('//')) this.skipLine();
      else return '/';
    }
    return '';
  }

  takeSign(sign: string): boolean {
    return this.next() === sign && this.takeByte(sign.charCodeAt(0));
  }

  need(sign: string): void {
    if (!this.takeSign(sign)) throw this.expected(`"${sign}"`);
  }

  /** A keyword, a type, or a property's name with its namespaces and its suffix. */
  name(): string {
    this.next();
    const name = this.span(NAME);
    if (!name) throw this.expected('a name');
    return name;
  }

  /** Whether a string is next. */
  get isQuoted(): boolean {
    return this.next() !== '' && QUOTE[this.peek()] === 1;
  }

  /** A string, an asset path between `@`, or a path between `<` and `>`. */
  string(): string {
    const sign = this.next();
    if (STRING_START[this.peek()] === 0) throw this.expected('a string');
    if (sign === '<') return this.enclosed('<', '>');
    const mark = this.isAt(sign.repeat(3)) ? sign.repeat(3) : sign;
    if (sign === '@') return this.enclosed(mark, mark);
    return this.enclosed(mark, mark, true).replace(/\\(.)/gs, (_, letter) => ESCAPES[letter] ?? letter);
  }

  /** One item, or any number in brackets. `None` is none. */
  list<T>(item: () => T): T[] {
    if (this.takeWord('None')) return [];
    if (!this.takeSign('[')) return [item()];
    const items: T[] = [];
    while (!this.takeSign(']')) {
      items.push(item());
      if (this.next() !== ']') this.need(',');
    }
    return items;
  }

  reference(): Reference {
    const asset = this.next() === '@' ? this.string() : undefined;
    const path = asset === undefined || this.next() === '<' ? this.string() : '';
    const reference = { asset: asset ?? '', path, offset: 0, scale: 1 };
    if (!this.takeSign('(')) return reference;
    while (!this.takeSign(')')) {
      const name = this.name();
      this.need('=');
      const value = this.value();
      if ((name === 'offset' || name === 'scale') && typeof value === 'number') reference[name] = value;
      this.takeSign(';');
    }
    return reference;
  }

  /** `type` is that of an attribute. */
  value(type = ''): Value {
    const sign = this.next();
    if (STRING_START[this.peek()] === 1) return this.string();
    if (sign === '{') return this.skipGroup();
    if (sign !== '[' && sign !== '(') {
      const number = this.numberOrWord();
      if (number !== undefined) return number;
      const word = this.name();
      return word === 'None' || word === 'AnimationBlock' ? null : word;
    }
    const start = this.at++;
    const holdsText = this.next() !== '' && STRING_START[this.peek()] === 1;
    this.at = start;
    if (holdsText) return sign === '[' ? this.list(() => this.string()) : this.skipGroup();
    const { values } = this.tuples();
    // The text form has a quaternion's real part first.
    for (let at = 0; type.startsWith('quat') && at + 3 < values.length; at += 4) {
      const real = values[at];
      values.copyWithin(at, at + 1, at + 4)[at + 3] = real;
    }
    return values;
  }

  timeSamples(type: string): TimeSamples {
    const samples = new Map<number, Value>();
    this.need('{');
    while (!this.takeSign('}')) {
      const time = this.literal();
      if (!Number.isFinite(time)) throw this.expected('a time');
      this.need(':');
      samples.set(time, this.value(type));
      this.takeSign(',');
    }
    const times = Float64Array.from(samples.keys()).sort();
    return new TimeSamples(times, (index) => samples.get(times[index]) ?? null);
  }

  /** Passes over brackets of any kind, with all that is in them. */
  skipGroup(): null {
    const start = this.at;
    let depth = 0;
    do {
      if (!this.next()) throw this.error('a bracket has no end; the file may be cut short', start);
      const byte = this.peek();
      depth += OPENING[byte] - CLOSING[byte];
      if (STRING_START[byte] === 1) this.string();
      else this.at++;
    } while (depth > 0);
    return null;
  }

  /** Numbers in brackets within brackets, as one list. */
  private tuples(): NumberList<Float64Array> {
    const numbers = valueList(4);
    let depth = 0;
    do {
      const byte = this.peek();
      const step = OPENING[byte] - CLOSING[byte];
      if (step !== 0 || byte === Byte.comma || (byte <= Byte.space && this.at < this.bytes.length)) {
        depth += step;
        this.at++;
        continue;
      }
      const start = this.at;
      const number = this.numberOrWord();
      if (number !== undefined) numbers.push(number);
      else if (!this.next() || this.at === start) throw this.expected('a number');
    } while (depth > 0);
    return numbers;
  }

  private numberOrWord(): number | undefined {
    const number = this.literal();
    if (!Number.isNaN(number)) return number;
    for (const [word, value] of WORDS) if (this.takeWord(word)) return value;
    return undefined;
  }

  private isAt(text: string): boolean {
    for (let at = 0; at < text.length; at++) if (this.bytes[this.at + at] !== text.charCodeAt(at)) return false;
    return true;
  }

  private takeWord(word: string): boolean {
    const start = this.at;
    this.next();
    const isThere = this.isAt(word) && NAME[this.bytes[this.at + word.length]] !== 1;
    this.at = isThere ? this.at + word.length : start;
    return isThere;
  }

  private enclosed(opening: string, closing: string, hasEscapes = false): string {
    const { bytes } = this;
    const start = this.at + opening.length;
    for (this.at = start; !this.isAt(closing); this.at += hasEscapes && bytes[this.at] === Byte.backslash ? 2 : 1)
      if (this.at >= bytes.length) throw this.error(`${opening} has no end; the file may be cut short`, start);
    const text = this.textFrom(start);
    this.at += closing.length;
    return text;
  }
}
