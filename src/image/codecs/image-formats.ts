/** The image formats that textures may be in. Sizes come from headers, so that limits hold before any decoding. */

import { dataViewOf, hasSignature } from '../../bytes.js';
import { NinuaError } from '../../errors.js';
import type { Size } from '../size.js';
import { bmpSize, decodeBmp } from './bmp.js';
import type { Decoder } from './decoder.js';
import { decodeKtx2, KTX2_SIGNATURE } from './ktx2.js';
import { decodePng } from './png-decoder.js';
import { PNG_SIGNATURE } from './png-encoder.js';
import { decodeJpeg, decodeWebp } from './squoosh.js';
import { decodeTga, isTga, tgaSize } from './tga.js';

export interface ImageCodec {
  readonly name: string;
  matches(bytes: Uint8Array): boolean;
  /** May throw a `RangeError` at the end of a short file. */
  sizeOf(header: DataView): Size;
  readonly decode: Decoder;
}

function jpegSize(header: DataView): Size {
  for (let at = 2; ; ) {
    const marker = header.getUint16(at);
    // Any start-of-frame marker; the three others in that range are tables or reserved.
    if (marker >= 0xffc0 && marker <= 0xffcf && ![0xffc4, 0xffc8, 0xffcc].includes(marker)) {
      return { width: header.getUint16(at + 7), height: header.getUint16(at + 5) };
    }
    at += marker > 0xffc0 && marker < 0xffff ? 2 + header.getUint16(at + 2) : 1;
  }
}

function webpSize(header: DataView): Size {
  const [kind, word] = [String.fromCharCode(header.getUint8(15)), (at: number): number => header.getUint32(at, true)];
  if (kind === 'X') return { width: (word(24) & 0xffffff) + 1, height: (word(26) >>> 8) + 1 };
  if (kind === 'L') return { width: (word(21) & 0x3fff) + 1, height: ((word(21) >>> 14) & 0x3fff) + 1 };
  return { width: word(26) & 0x3fff, height: (word(26) >>> 16) & 0x3fff };
}

const CODECS: readonly ImageCodec[] = [
  {
    name: 'PNG',
    matches: (bytes) => hasSignature(bytes, PNG_SIGNATURE),
    sizeOf: (header) => ({ width: header.getUint32(16), height: header.getUint32(20) }),
    decode: decodePng,
  },
  { name: 'JPEG', matches: (bytes) => hasSignature(bytes, [0xff, 0xd8, 0xff]), sizeOf: jpegSize, decode: decodeJpeg },
  {
    name: 'WebP',
    matches: (bytes) => hasSignature(bytes, 'RIFF') && hasSignature(bytes, 'WEBP', 8),
    sizeOf: webpSize,
    decode: decodeWebp,
  },
  {
    name: 'KTX2',
    matches: (bytes) => hasSignature(bytes, KTX2_SIGNATURE),
    sizeOf: (header) => ({ width: header.getUint32(20, true), height: header.getUint32(24, true) }),
    decode: async (bytes, { take }) => take(await decodeKtx2(bytes)),
  },
  {
    name: 'BMP',
    matches: (bytes) => hasSignature(bytes, 'BM'),
    sizeOf: bmpSize,
    decode: (bytes, { take }) => take(decodeBmp(bytes)),
  },
  { name: 'TGA', matches: isTga, sizeOf: tgaSize, decode: (bytes, { take }) => take(decodeTga(bytes)) },
];

/** Goes by content: files are often named for another format than they are in. */
export function codecFor(bytes: Uint8Array): ImageCodec {
  const codec = CODECS.find((candidate) => candidate.matches(bytes));
  if (codec) return codec;
  const names = CODECS.map(({ name }) => name).join(', ');
  throw new NinuaError(
    'UNKNOWN_FORMAT',
    bytes.length === 0 ? 'the file is empty' : `not an image in a known format (${names})`,
  );
}

export function imageSizeOf(bytes: Uint8Array): Size {
  const codec = codecFor(bytes);
  try {
    const size = codec.sizeOf(dataViewOf(bytes));
    if (size.width > 0 && size.height > 0) return size;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new NinuaError('INVALID_FILE', `the ${codec.name} header is cut short or damaged`);
}
