/** Images that other programs write decode as they do in those programs. */
import { execFileSync } from 'node:child_process';
import { crc32, deflateSync } from 'node:zlib';
import { NinuaError } from 'ninua';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../bench/support/places.js';
import { pngOf } from '../support/models.js';
import { describeIf } from '../support/needs.js';
import { decode } from '../support/pictures.js';
import { largestGap, noise, pixelsOf } from './support.js';

// Noise fills LZW's table several times over, and the sides are no multiple of a tile's.
const [WIDTH, HEIGHT] = [75, 41];
const NOISY = await pngOf(
  WIDTH,
  HEIGHT,
  noise(WIDTH * HEIGHT * 4).map((byte, at) => (at % 4 === 3 ? byte | 128 : at < 2000 ? 9 : byte)),
);
const SMOOTH = await sharp(NOISY).removeAlpha().blur(4).normalise().png().toBuffer();

describeIf(findProgram('convert'), 'ImageMagick')('as in ImageMagick', () => {
  const convert = (input, ...words) => execFileSync('convert', words, { input });

  test.each([
    ['TIFF -compress None', 0],
    ['TIFF -compress LZW', 0],
    ['TIFF -compress LZW -define tiff:predictor=1 -alpha off -define tiff:rows-per-strip=7', 0],
    ['TIFF -compress Zip -depth 16 -define tiff:endian=msb', 0],
    ['TIFF -compress RLE -interlace plane', 0],
    ['TIFF -compress LZW -define tiff:tile-geometry=32x16', 0],
    ['TIFF -compress None -define tiff:alpha=associated', 1],
    ['TIFF -compress LZW -alpha off -colors 200 -type Palette', 1],
    ['TIFF -compress None -alpha off -colors 12 -type Palette -depth 4', 1],
    ['TIFF -compress Zip -colorspace Gray', 1],
    ['TIFF -compress RLE -alpha off -monochrome -depth 1 -define quantum:polarity=min-is-white', 0],
    ['TIFF -compress LZW -alpha off -colorspace CMYK', 1],
    ['TIFF -compress Zip -define quantum:format=floating-point -depth 32', 1],
    ['TIFF -compress LZW -define quantum:format=floating-point -depth 16', 1],
    ['TIFF -compress JPEG -alpha off -define tiff:rows-per-strip=16', 2],
    ['TIFF -compress None -orient bottom-left', 0],
    ['GIF -alpha off', 0],
    ['GIF -alpha off -interlace GIF', 0],
    ['DDS -define dds:compression=none', 0],
    ['DDS -define dds:compression=none -alpha off', 0],
    ['DDS -define dds:compression=dxt1 -alpha off', 1],
    ['DDS -define dds:compression=dxt5', 1],
    ['JPEG -alpha off -colorspace CMYK -sampling-factor 1x1', 4],
  ])('%s', async (recipe, tolerance) => {
    const [format, ...options] = recipe.split(' ');
    const bytes = convert(NOISY, 'png:-', ...options, `${format}:-`);
    const expected = convert(bytes, `${format}:-[0]`, '-auto-orient', '-colorspace', 'sRGB', '-depth', '8', 'rgba:-');
    expect(largestGap(await pixelsOf(bytes), expected)).toBeLessThanOrEqual(tolerance);
    // A damaged file may decode as anything, but it must end, and in a proper error if in any.
    for (const at of noise(12, bytes.length)) {
      const changed = Buffer.from(bytes)
        .fill(at, at % 64, (at % 64) + 1)
        .fill(at, bytes.length - at - 1, bytes.length - at);
      for (const damaged of [changed, bytes.subarray(0, at * 8)])
        await pixelsOf(damaged).catch((error) => expect(error).toBeInstanceOf(NinuaError));
    }
  });
});

test.each([
  ['AVIF', (image) => image.avif({ lossless: true }), 1],
  ['a TIFF of YCbCr JPEG tiles', (image) => image.tiff({ tile: true, tileWidth: 32, tileHeight: 32 }), 2],
])('%s decodes as in libvips', async (_, encode, tolerance) => {
  const bytes = await encode(sharp(SMOOTH)).toBuffer();
  expect(largestGap(await pixelsOf(bytes), (await decode(bytes)).pixels)).toBeLessThanOrEqual(tolerance);
});

describe('a PNG', () => {
  const chunk = (type, data, checksum = crc32(Buffer.concat([Buffer.from(type), data]))) =>
    Buffer.concat([
      Buffer.from(Uint32Array.of(data.length).buffer).swap32(),
      Buffer.from(type),
      data,
      Buffer.from(Uint32Array.of(checksum).buffer).swap32(),
    ]);
  const afterHeader = (png, ...chunks) => Buffer.concat([png.subarray(0, 33), ...chunks, png.subarray(33)]);

  test.each([
    ['2 MB of XMP', chunk('iTXt', Buffer.from(`XML:com.adobe.xmp\0\0\0\0\0${'x'.repeat(2e6)}`))],
    ['a second pHYs', chunk('pHYs', Buffer.alloc(9)), chunk('pHYs', Buffer.alloc(9))],
    ['a wrong checksum in a comment', chunk('tEXt', Buffer.from('a\0b'), 0)],
    ['a broken profile', chunk('iCCP', deflateSync('x'))],
    ['transparency of the wrong length', chunk('tRNS', Buffer.alloc(1))],
  ])('is not spoilt by %s', async (_, ...chunks) => {
    expect(largestGap(await pixelsOf(afterHeader(SMOOTH, ...chunks)), (await decode(SMOOTH)).pixels)).toBe(0);
  });

  test('keeps the transparency of its palette or of one colour', async () => {
    const indexed = await sharp(NOISY).png({ palette: true }).toBuffer();
    expect(largestGap(await pixelsOf(indexed), (await decode(indexed)).pixels)).toBe(0);
    const plain = await sharp(await pngOf(2, 1, [1, 2, 3, 255, 4, 5, 6, 255]))
      .removeAlpha()
      .png()
      .toBuffer();
    const keyed = afterHeader(plain, chunk('tRNS', Buffer.from([0, 1, 0, 2, 0, 3])));
    expect([...(await pixelsOf(keyed))]).toEqual([1, 2, 3, 0, 4, 5, 6, 255]);
  });
});
