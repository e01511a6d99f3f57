/** The text form: `Name: value, value { records }`, with arrays as `Name: *3 { a: 1,2,3 }` and comments after `;`. */
import type { Budget } from '../../../budget.js';
import { inSlices, type LoadContext, TEXT_SLICE } from '../../load-context.js';
import { utf8Of } from '../../text-encoding.js';
import { Byte } from '../../text-scanner.js';
import { byteSet, TokenScanner } from '../../token-scanner.js';
import { DEEPEST_RECORD, type FbxFile, FbxRecord, type Value } from './record.js';

enum Sign {
  quote = 34,
  star = 42,
  colon = 58,
  semicolon = 59,
  open = 123,
  close = 125,
}

const WORD = byteSet(/[^\0- ,:;{}"]/);
const ESCAPES: Record<string, string> = { '&quot;': '"', '&cr;': '\r', '&lf;': '\n' };
const decoder = new TextDecoder();

class TextParser extends TokenScanner {
  private readonly locate = (offset: number): string => `line ${this.line(offset)}`;
  readonly root: FbxRecord;
  readonly open: FbxRecord[];
  /** The array that a slice ended in. */
  private array: { record: FbxRecord; numbers: Float64Array; length: number } | undefined;

  constructor(bytes: Uint8Array, budget: Budget) {
    super(bytes);
    this.root = new FbxRecord('', 0, this.locate, budget);
    this.open = [this.root];
  }

  /** Returns how far it got. */
  readUpTo(stop: number): number {
    while (this.at < stop && this.nextToken()) {
      if (this.array) this.readArray(this.array, stop);
      else if (this.open.length > 1 && this.takeByte(Sign.close)) this.open.pop();
      else this.readRecord();
    }
    return this.at;
  }

  finish(): void {
    const record = this.array?.record ?? this.open[this.open.length - 1];
    if (record !== this.root) throw record.error('has no end; the file may be cut short');
  }

  private nextToken(): boolean {
    for (; this.skipBlanks(); this.skipLine()) if (this.bytes[this.at] !== Sign.semicolon) return true;
    return false;
  }

  private takeSign(sign: number): boolean {
    return this.nextToken() && this.takeByte(sign);
  }

  /** The name at the cursor, with its colon passed over. Empty if there is none, and then the cursor stays. */
  private recordName(): string {
    const start = this.at;
    const name = this.span(WORD);
    if (name && this.takeSign(Sign.colon)) return name;
    this.at = start;
    return '';
  }

  private readRecord(): void {
    const { at: start, open } = this;
    const record = new FbxRecord(this.recordName(), start, this.locate, this.root.budget);
    if (!record.name) throw this.expected('a name and a colon');
    open[open.length - 1].children.push(record);
    if (this.takeSign(Sign.star)) {
      this.startArray(record);
      return;
    }
    do {
      const value = this.value();
      if (value !== undefined) record.values.push(value);
    } while (this.takeSign(Byte.comma));
    if (this.takeSign(Sign.open) && open.push(record) > DEEPEST_RECORD) throw record.error('is nested too deeply');
  }

  private value(): Value | undefined {
    this.nextToken();
    const { bytes, at: start } = this;
    if (this.takeByte(Sign.quote)) {
      this.at = bytes.indexOf(Sign.quote, start + 1) + 1;
      if (this.at === 0) throw this.error('a string has no end; the file may be cut short', start);
      const text = decoder.decode(bytes.subarray(start + 1, this.at - 1));
      return text.replace(/&(?:quot|cr|lf);/g, (name) => ESCAPES[name]);
    }
    const number = this.literal();
    if (Math.abs(number) <= Number.MAX_SAFE_INTEGER && WORD[this.peek()] === 0) return number;
    this.at = start;
    const isNextRecord = this.recordName() !== '';
    this.at = start;
    const word = isNextRecord ? '' : this.span(WORD);
    // The binary form has a lone letter as its code.
    return word.length === 1 ? word.charCodeAt(0) : word || undefined;
  }

  private startArray(record: FbxRecord): void {
    const count = this.literal();
    if (!this.takeSign(Sign.open)) throw this.expected('"{"');
    if (!(Number.isInteger(count) && count >= 0 && count <= (this.bytes.length - this.at) / 2))
      throw record.error(`states ${count} numbers, which the file has no room for; it may be cut short`);
    this.nextToken();
    this.recordName();
    this.array = { record, numbers: new Float64Array(count), length: 0 };
  }

  private readArray(array: NonNullable<TextParser['array']>, stop: number): void {
    const { record, numbers } = array;
    while (this.at < stop && this.nextToken()) {
      if (this.takeByte(Byte.comma)) continue;
      if (this.takeByte(Sign.close)) {
        record.values.push(numbers.subarray(0, array.length));
        this.array = undefined;
        return;
      }
      const start = this.at;
      let number = this.literal();
      if (this.at === start || WORD[this.peek()] === 1) {
        this.at = start;
        const isNotFinite = /nan|in[fd]/i.test(this.span(WORD));
        if (!isNotFinite) this.at = start;
        if (!isNotFinite) throw this.expected('a number');
        number = Number.NaN;
      }
      if (array.length === numbers.length)
        throw record.error(`has more than the ${numbers.length} numbers that it states`);
      numbers[array.length++] = number;
    }
  }
}

export async function parseText(file: Uint8Array, context: LoadContext): Promise<FbxFile> {
  const bytes = utf8Of(file);
  const parser = new TextParser(bytes, context.budget);
  await inSlices(context, bytes.length, TEXT_SLICE, (_, to) => parser.readUpTo(to));
  parser.finish();
  const { root } = parser;
  const stated = root.child('FBXHeaderExtension')?.child('FBXVersion')?.number();
  return { root, version: stated || (root.child('Connections')?.child('Connect') ? 6100 : 7400) };
}
