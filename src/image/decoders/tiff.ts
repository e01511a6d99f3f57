/** The first image of a TIFF 6.0 file: grey, RGB, CMYK or a palette, in strips or tiles, with or without alpha. */
import { concatenate, dataViewOf } from '../../bytes.js';
import type { Decoder } from '../codecs/decoder.js';
import { jpegSize, tiffSize, tiffTags } from '../codecs/image-sizes.js';
import type { Bitmap } from '../size.js';
import { FLOAT, HALF, mirror, partOf, swizzle, UNORM8, UNORM16, unpremultiply } from './pixels.js';
import { UNPACKERS } from './tiff-compression.js';

enum Tag {
  bitsPerSample = 258,
  compression = 259,
  photometric = 262,
  stripOffsets = 273,
  orientation = 274,
  samplesPerPixel = 277,
  rowsPerStrip = 278,
  stripByteCounts = 279,
  planarConfiguration = 284,
  predictor = 317,
  colorMap = 320,
  tileWidth = 322,
  tileLength = 323,
  tileOffsets = 324,
  tileByteCounts = 325,
  extraSamples = 338,
  sampleFormat = 339,
  jpegTables = 347,
}
type Tags = ReturnType<typeof tiffTags>;

const [WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, PALETTE, CMYK, YCBCR] = [0, 1, 2, 3, 5, 6];
const [JPEG, DIFFERENCES, FLOAT_DIFFERENCES, FLOATING, PREMULTIPLIED] = [7, 2, 3, 3, 1];
const [MOST_SAMPLES, LARGEST_SPARE_TILE] = [8, 1024];

const unsupported = (what: string, value: number): Error => new Error(`${what} ${value} is not supported`);

/** Gives a strip's or tile's samples on a scale of 255, and how many it has to a pixel. */
type PieceReader = (data: Uint8Array, width: number, height: number) => { values: Bitmap['pixels']; step: number };

/** Undoes a predictor in one row. That for floats (Adobe's Technical Note 3) also sorts bytes by significance. */
function addUp(row: Uint8Array, predictor: number, bytes: number, step: number, little: boolean): void {
  if (predictor === DIFFERENCES && bytes === 2) {
    const view = dataViewOf(row);
    for (let at = step * 2; at < row.length; at += 2)
      view.setUint16(at, view.getUint16(at, little) + view.getUint16(at - step * 2, little), little);
    return;
  }
  for (let at = step; at < row.length; at++) row[at] += row[at - step];
  if (predictor !== FLOAT_DIFFERENCES) return;
  const [planes, count] = [row.slice(), row.length / bytes];
  for (let at = 0; at < row.length; at++)
    row[at] = planes[(little ? bytes - 1 - (at % bytes) : at % bytes) * count + Math.floor(at / bytes)];
}

function sampleReader(tags: Tags, step: number, little: boolean): PieceReader {
  const [bits, compression, predictor, format] = [
    Tag.bitsPerSample,
    Tag.compression,
    Tag.predictor,
    Tag.sampleFormat,
  ].map((tag) => tags(tag)?.[0] ?? 1);
  const unpack = UNPACKERS.get(compression);
  if (!unpack) throw unsupported('compression', compression);
  const type = (format === FLOATING ? [HALF, FLOAT] : [UNORM8, UNORM16]).find(({ bytes }) => bytes * 8 === bits);
  if (!type && ![1, 2, 4].includes(bits)) throw unsupported('a bit depth of', bits);
  return (data, width, height) => {
    const [count, most] = [width * step, (1 << bits) - 1];
    const stride = Math.ceil((count * bits) / 8);
    const rows = new Uint8Array(stride * height);
    if (unpack(data, rows) < rows.length) throw new Error('its data is damaged or cut short');
    if (type && predictor > 1)
      for (let at = 0; at < rows.length; at += stride)
        addUp(rows.subarray(at, at + stride), predictor, type.bytes, step, little);
    if (type === UNORM8) return { values: rows, step };
    const [values, view] = [new Uint8ClampedArray(count * height), dataViewOf(rows)];
    for (let at = 0; at < values.length; at++) {
      const bit = (at % count) * bits;
      const offset = Math.floor(at / count) * stride + (bit >> 3);
      values[at] = type
        ? type.read(view, offset, little)
        : (((rows[offset] >> (8 - bits - (bit & 7))) & most) * 255) / most;
    }
    return { values, step };
  };
}

/** Each piece is a JPEG file, less the tables that all share. */
function jpegReader(tags: Tags, decodeJpeg: Decoder): PieceReader {
  const tables = Uint8Array.from(tags(Tag.jpegTables) ?? [0xff, 0xd8, 0xff, 0xd9]).subarray(0, -2);
  return (data, width, height) => {
    const file = concatenate([tables, data.subarray(2)]);
    const size = jpegSize(dataViewOf(file));
    if (size.width !== width || size.height < height || size.height > height + LARGEST_SPARE_TILE)
      throw new Error('its size differs from its header');
    const values = new Uint8Array(width * size.height * 4);
    decodeJpeg(file, { take: ({ pixels }, top = 0) => values.set(pixels, top * width * 4), warn() {} });
    return { values: values.subarray(0, width * height * 4), step: 4 };
  };
}

/** Gathers the first four samples of each pixel from the strips or tiles, of which each sample may have its own. */
function gatherPieces(bytes: Uint8Array, tags: Tags, planes: number, read: PieceReader, bitmap: Bitmap): void {
  const { width, height, pixels } = bitmap;
  const across = tags(Tag.tileWidth)?.[0] ?? width;
  const down = tags(Tag.tileLength)?.[0] ?? Math.min(tags(Tag.rowsPerStrip)?.[0] || height, height);
  if (
    !(
      across > 0 &&
      down > 0 &&
      across <= Math.max(width + 15, LARGEST_SPARE_TILE) &&
      down <= Math.max(height + 15, LARGEST_SPARE_TILE)
    )
  )
    throw new Error('the size of its tiles is damaged');
  const offsets = tags(Tag.tileOffsets) ?? tags(Tag.stripOffsets) ?? [];
  const lengths = tags(Tag.tileByteCounts) ?? tags(Tag.stripByteCounts) ?? [bytes.length - offsets[0]];
  if (lengths.reduce((sum, length) => sum + length, 0) > bytes.length) throw new Error('it is cut short');
  for (let plane = 0, piece = 0; plane < Math.min(planes, 4); plane++) {
    for (let top = 0; top < height; top += down) {
      for (let left = 0; left < width; left += across, piece++) {
        const [columns, rows] = [Math.min(across, width - left), Math.min(down, height - top)];
        const { values, step } = read(partOf(bytes, offsets[piece], lengths[piece]), across, rows);
        for (let channel = 0; channel < Math.min(step, 4 - plane); channel++) {
          for (let y = 0; y < rows; y++) {
            const [from, to] = [y * across * step + channel, ((top + y) * width + left) * 4 + plane + channel];
            for (let x = 0; x < columns; x++) pixels[to + x * 4] = values[from + x * step];
          }
        }
      }
    }
  }
}

/** Turns the gathered samples into RGBA. */
function interpret(pixels: Bitmap['pixels'], tags: Tags, samples: number, photometric: number): void {
  const isGrey = photometric === WHITE_IS_ZERO || photometric === BLACK_IS_ZERO || photometric === PALETTE;
  // Photoshop marks its further channels as 0: they are masks, and not opacity.
  const extra = tags(Tag.extraSamples)?.[0];
  const hasAlpha = samples > (isGrey ? 1 : 3) && extra !== 0;
  if (photometric === CMYK) {
    for (let at = 0; at < pixels.length; at++)
      pixels[at] = at % 4 === 3 ? 255 : Math.round(((255 - pixels[at]) * (255 - pixels[at | 3])) / 255);
    return;
  }
  swizzle(pixels, isGrey ? (hasAlpha ? 'rrrg' : 'rrr1') : hasAlpha ? 'rgba' : 'rgb1');
  const map = photometric === PALETTE ? (tags(Tag.colorMap) ?? []) : undefined;
  if (map || photometric === WHITE_IS_ZERO) {
    const colors = (map?.length ?? 0) / 3;
    for (let at = 0; at < pixels.length; at++)
      if (at % 4 < 3)
        pixels[at] = map ? map[(at % 4) * colors + (pixels[at] * (colors - 1)) / 255] >> 8 : 255 - pixels[at];
  }
  if (extra === PREMULTIPLIED) unpremultiply(pixels);
}

export function tiffDecoder(decodeJpeg: Decoder): Decoder {
  return (bytes, { take, warn }) => {
    const header = dataViewOf(bytes);
    const [tags, size] = [tiffTags(header), tiffSize(header)];
    const [samples, compression, photometric, orientation, layout] = [
      Tag.samplesPerPixel,
      Tag.compression,
      Tag.photometric,
      Tag.orientation,
      Tag.planarConfiguration,
    ].map((tag) => tags(tag)?.[0] ?? 1);
    if (samples < 1 || samples > MOST_SAMPLES) throw unsupported('a sample count of', samples);
    if (photometric > RGB && ![PALETTE, compression === JPEG ? YCBCR : CMYK].includes(photometric))
      throw unsupported('photometric interpretation', photometric);
    const planes = layout === 2 ? samples : 1;
    const read =
      compression === JPEG ? jpegReader(tags, decodeJpeg) : sampleReader(tags, samples / planes, bytes[0] === 0x49);
    const bitmap = { ...size, pixels: new Uint8Array(size.width * size.height * 4) };
    gatherPieces(bytes, tags, planes, read, bitmap);
    interpret(bitmap.pixels, tags, samples, photometric);
    mirror(bitmap, orientation === 2 || orientation === 3, orientation === 3 || orientation === 4);
    if (orientation > 4) warn(`its orientation, ${orientation}, is ignored`);
    take(bitmap);
  };
}
