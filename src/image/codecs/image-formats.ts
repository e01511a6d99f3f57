/** The image formats that textures may be in. Sizes come from headers, so that limits hold before any decoding. */

import { dataViewOf, hasSignature } from '../../bytes.js';
import { NinuaError } from '../../errors.js';
import type { Size } from '../size.js';
import { type Decoder, reusing } from './decoder.js';
import { type Effort, jpegEffort, pngEffort, tiffEffort } from './decoding-effort.js';
import { avifSize, bmpSize, ddsSize, gifSize, jpegSize, ktx2Size, tgaSize, tiffSize, webpSize } from './image-sizes.js';
import { PNG_SIGNATURE } from './png-encoder.js';
import { loadAvifDecoder, loadWebpDecoder } from './squoosh.js';

export interface ImageCodec {
  readonly name: string;
  matches(bytes: Uint8Array): boolean;
  /** May throw a `RangeError` at the end of a short file. */
  sizeOf(header: DataView): Size;
  /** May throw a `RangeError` too. */
  effortOf(bytes: Uint8Array): Effort;
  /** Whether the file says that its values are linear, even where they are colours. */
  isLinear?(bytes: Uint8Array): boolean;
  /** Loads all that decoding the file needs, so that a failure here is never taken for the file's fault. */
  load(bytes: Uint8Array): Promise<Decoder>;
}

/** TGA has no signature, so this goes by whether the header makes sense. */
function isTga(bytes: Uint8Array): boolean {
  const [hasPalette, kind, depth, colorDepths] = [bytes[1], bytes[2] & ~8, bytes[16], [15, 16, 24, 32]];
  if (bytes.length < 18 || hasPalette > 1 || (hasPalette && !colorDepths.includes(bytes[7]))) return false;
  const [isIndexed, isTrueColor, isGrey] = [kind === 1 && hasPalette === 1, kind === 2, kind === 3];
  return isTrueColor ? colorDepths.includes(depth) : (isGrey || isIndexed) && (depth === 8 || depth === 16);
}

const loadPngDecoder = /* @__PURE__ */ reusing(async () => (await import('../png/decoder.js')).createPngDecoder());
const loadJpegDecoder = /* @__PURE__ */ reusing(async () => (await import('../jpeg/decoder.js')).createJpegDecoder());

const CODECS: readonly ImageCodec[] = [
  {
    name: 'PNG',
    matches: (bytes) => hasSignature(bytes, PNG_SIGNATURE),
    sizeOf: (header) => ({ width: header.getUint32(16), height: header.getUint32(20) }),
    effortOf: pngEffort,
    load: loadPngDecoder,
  },
  {
    name: 'JPEG',
    matches: (bytes) => hasSignature(bytes, [0xff, 0xd8, 0xff]),
    sizeOf: jpegSize,
    effortOf: jpegEffort,
    load: loadJpegDecoder,
  },
  {
    name: 'WebP',
    matches: (bytes) => hasSignature(bytes, 'RIFF') && hasSignature(bytes, 'WEBP', 8),
    sizeOf: webpSize,
    effortOf: () => ({ work: 20, copies: 2 }),
    load: loadWebpDecoder,
  },
  {
    name: 'AVIF',
    matches: (bytes) => hasSignature(bytes, 'ftyp', 4) && /avi[fs]/.test(String.fromCharCode(...bytes.subarray(8, 40))),
    sizeOf: avifSize,
    effortOf: () => ({ work: 100, copies: 5, setUp: 2e7 }),
    load: loadAvifDecoder,
  },
  {
    name: 'KTX2',
    matches: (bytes) => hasSignature(bytes, [0xab, 0x4b, 0x54, 0x58, 0x20, 0x32, 0x30, 0xbb, 0x0d, 0x0a, 0x1a, 0x0a]),
    sizeOf: ktx2Size,
    effortOf: () => ({ work: 60, copies: 5, setUp: 2e7 }),
    // The transfer function of its format descriptor.
    isLinear: (bytes) => bytes.length > 52 && bytes[dataViewOf(bytes).getUint32(48, true) + 14] === 1,
    load: async (bytes) => (await import('../decoders/ktx2.js')).loadKtx2Decoder(bytes),
  },
  {
    name: 'DDS',
    matches: (bytes) => hasSignature(bytes, 'DDS '),
    sizeOf: ddsSize,
    effortOf: () => ({ work: 40, copies: 1 }),
    load: async () => (await import('../decoders/dds.js')).decodeDds,
  },
  {
    name: 'TIFF',
    matches: (bytes) => hasSignature(bytes, 'II*\0') || hasSignature(bytes, 'MM\0*'),
    sizeOf: tiffSize,
    effortOf: tiffEffort,
    load: async () => (await import('../decoders/tiff.js')).tiffDecoder(await loadJpegDecoder()),
  },
  {
    name: 'GIF',
    matches: (bytes) => hasSignature(bytes, 'GIF8'),
    sizeOf: gifSize,
    effortOf: () => ({ work: 15, copies: 1.5 }),
    load: async () => (await import('../decoders/gif.js')).decodeGif,
  },
  {
    name: 'BMP',
    matches: (bytes) => hasSignature(bytes, 'BM'),
    sizeOf: bmpSize,
    effortOf: () => ({ work: 15, copies: 1 }),
    load: async () => (await import('../decoders/bmp.js')).decodeBmp,
  },
  {
    name: 'TGA',
    matches: isTga,
    sizeOf: tgaSize,
    effortOf: () => ({ work: 15, copies: 1 }),
    load: async () => (await import('../decoders/tga.js')).decodeTga,
  },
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

export function readImageHeader(bytes: Uint8Array): Size & Effort {
  const codec = codecFor(bytes);
  try {
    const size = codec.sizeOf(dataViewOf(bytes));
    if (size.width > 0 && size.height > 0) return { ...size, ...codec.effortOf(bytes) };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new NinuaError('INVALID_FILE', `the ${codec.name} header is cut short or damaged`);
}
