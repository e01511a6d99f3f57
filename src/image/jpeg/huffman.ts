/** JPEG's Huffman codes (ITU-T T.81, annex C), and the tables that decode them. */
import { LOOKUP_BITS } from './records.js';

export interface HuffmanCode {
  /** How many codes have 1 to 16 bits. */
  readonly counts: ArrayLike<number>;
  readonly symbols: ArrayLike<number>;
  /** An impossible code does no harm until a scan uses it. */
  readonly isValid: boolean;
}

/** `codes` is by the byte that names a table: from 0 for DC, and from 16 for AC. */
export function readCodes(segment: Uint8Array, codes: HuffmanCode[]): void {
  for (let at = 0; at + 16 < segment.length; ) {
    const counts = segment.subarray(at + 1, at + 17);
    const end = at + 17 + counts.reduce((sum, count) => sum + count, 0);
    const symbols = segment.subarray(at + 17, end);
    const fits = end <= segment.length && symbols.length <= 256;
    const share = counts.reduce((sum, count, index) => sum + count / (2 << index), 0);
    const isValid = fits && share <= 1 && (segment[at] > 15 || symbols.every((bits) => bits < 16));
    codes[segment[at]] = { counts, symbols, isValid };
    at = end;
  }
}

/** The symbols with codes shorter than 16 bits, in the typical AC tables for luma and chroma. */
const COMMON_SYMBOLS = [
  '01020300041105122131410613516107227114328191a1082342b1c11552d1f02433627282',
  '000102031104052131061241510761711322328108144291a1b1c109233352f0156272d10a162434e125f1',
];

/** The tables of annex K, which the frames of Motion JPEG use without holding them. */
export function typicalCodes(): HuffmanCode[] {
  const bytes = Array.from({ length: 256 }, (_, byte) => byte);
  const runs = bytes.filter((symbol) => (symbol & 15) > 0 && (symbol & 15) <= 10);
  const [luma, chroma] = COMMON_SYMBOLS.map((hex) => {
    const common = (hex.match(/../g) ?? []).map((pair) => Number.parseInt(pair, 16));
    return [...new Set([...common, ...runs])];
  });
  const codes: HuffmanCode[] = [];
  codes[0] = { counts: [0, 1, 5, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0], symbols: bytes, isValid: true };
  codes[1] = { counts: [0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0], symbols: bytes, isValid: true };
  codes[16] = { counts: [0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125], symbols: luma, isValid: true };
  codes[17] = { counts: [0, 2, 1, 2, 4, 4, 3, 4, 7, 5, 4, 4, 0, 1, 2, 119], symbols: chroma, isValid: true };
  return codes;
}

/** The fields of a `HuffmanTable`. */
export function decodingTable({
  counts,
  symbols,
}: HuffmanCode): Record<'lookup' | 'limits' | 'offsets' | 'symbols', ArrayLike<number>> {
  const [lookup, limits, offsets] = [new Int32Array(1 << LOOKUP_BITS), [0], [0]];
  for (let [length, code, index] = [1, 0, 0]; length <= 16; length++, code *= 2) {
    offsets.push(index - code);
    const spare = LOOKUP_BITS - length;
    for (const end = code + counts[length - 1]; code < end; code++, index++)
      if (spare >= 0) lookup.fill(symbols[index] | (length << 8), code << spare, (code + 1) << spare);
    limits.push(code << (16 - length));
  }
  return { lookup, limits: [...limits, 1 << 16], offsets: [...offsets, 0], symbols };
}
