import { hasSignature } from '../../bytes.js';
import { quoted } from '../load-context.js';
import { Byte, type TextScanner } from '../text-scanner.js';

export enum Type {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  float32,
  float64,
  int64,
  uint64,
}
export const TYPE_BYTES = [1, 1, 2, 2, 4, 4, 4, 8, 8, 8];
const OLD_TYPES = ['char', 'uchar', 'short', 'ushort', 'int', 'uint', 'float', 'double'];
const FORMATS = ['ascii', 'binary_little_endian', 'binary_big_endian'] as const;

export interface Property {
  /** In lower case, like an element's. */
  readonly name: string;
  readonly type: Type;
  /** The type of a list's length, or -1 for a single value. */
  readonly countType: number;
}

export interface Element {
  readonly name: string;
  readonly count: number;
  readonly properties: Property[];
}

export interface Header {
  readonly format: (typeof FORMATS)[number];
  readonly elements: readonly Element[];
  readonly textures: readonly string[];
}

function typeOf(word: string, text: TextScanner): number {
  const type = /^(?:u?int|float)\d+$/.test(word) ? (Type[word as keyof typeof Type] ?? -1) : OLD_TYPES.indexOf(word);
  if (type < 0) throw text.error(`${quoted(word)} is not a property type`);
  return type;
}

function readProperty(text: TextScanner): Property {
  const word = (): string => text.word().toLowerCase();
  const first = word();
  const countType = first === 'list' ? typeOf(word(), text) : -1;
  return { countType, type: typeOf(first === 'list' ? word() : first, text), name: word() };
}

/** Leaves the scanner on the first byte of the data. */
export function readHeader(text: TextScanner): Header {
  text.nextWord();
  if (text.word().toLowerCase() !== 'ply') throw text.error('it does not start with "ply"');
  text.skipLine();
  const endsInLoneCr = text.peek() === Byte.cr && text.bytes[text.at + 1] !== Byte.lf;
  const [elements, textures]: [Element[], string[]] = [[], []];
  let format: Header['format'] | undefined;
  // Lines with other keywords are passed over: some programs write comments without the word.
  for (; ; text.skipLine()) {
    if (!text.nextWord()) throw text.expected('"end_header"');
    const keyword = text.word().toLowerCase();
    if (keyword === 'end_header') break;
    if (keyword === 'format') {
      const name = text.word().toLowerCase();
      format = FORMATS.find((known) => known === name);
      if (!format) throw text.error(`the format ${quoted(name)} is none of ${FORMATS.join(', ')}`);
    } else if (keyword === 'element') {
      const [name, count] = [text.word().toLowerCase(), text.number()];
      if (!Number.isInteger(count) || count < 0) throw text.error(`${count} is not a count of elements`);
      elements.push({ name, count, properties: [] });
    } else if (keyword === 'property') {
      if (elements.length === 0) throw text.error('a property comes before any element');
      elements[elements.length - 1].properties.push(readProperty(text));
    } else if (/^(?:element|property)\W/.test(keyword)) {
      throw text.error(`${quoted(keyword)} needs a plain space after its keyword`);
    } else if (keyword === 'comment' || keyword === 'obj_info') {
      const texture = /^texture_?file\s+(.+)/i.exec(text.rest());
      if (texture) textures.push(texture[1]);
    }
  }
  if (!format) throw text.error('the header has no "format" line');
  // Binary data may itself start with a line feed, so only the header's own line end is passed, and any comments.
  do {
    text.skipLine();
    const isCrLf = text.peek() === Byte.cr && text.bytes[text.at + 1] === Byte.lf && !endsInLoneCr;
    text.at = Math.min(text.at + (isCrLf ? 2 : 1), text.bytes.length);
  } while (hasSignature(text.bytes, 'comment ', text.at));
  return { format, elements, textures };
}
