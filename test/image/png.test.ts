/** PNG's encoder, and its decoder on files of noise in every pixel format and filter, beside libpng as sharp has it. */
import { crc32, deflateSync, inflateSync } from 'node:zlib';
import { Framebuffer } from 'ninua';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { largestGap, noise, pixelsOf } from './support.js';

function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

function pngFile({ width, height, bits, type, interlaced = false }, packed, ...chunks) {
  const header = Buffer.of(0, 0, width >> 8, width, 0, 0, height >> 8, height, bits, type, 0, 0, Number(interlaced));
  const data = [packed.subarray(0, 5), packed.subarray(5)].map((part) => chunk('IDAT', part));
  const signature = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
  return Buffer.concat([signature, chunk('IHDR', header), ...chunks, ...data, chunk('IEND', Buffer.alloc(0))]);
}

/** Any bytes are a valid filtered row. */
function noisyRows({ width, height, bits, type, interlaced }) {
  const channels = { 0: 1, 2: 3, 3: 1, 4: 2, 6: 4 }[type];
  const grids = interlaced ? ['0088', '4088', '0448', '2044', '0224', '1022', '0112'] : ['0011'];
  const rows = [];
  for (const [left, top, across, down] of grids.map((grid) => [...grid].map(Number))) {
    const length = Math.ceil((Math.ceil((width - left) / across) * channels * bits) / 8);
    for (let y = top; y < height && length > 0; y += down)
      rows.push(Buffer.concat([Buffer.of((rows.length + 4) % 5), noise(length, rows.length)]));
  }
  return Buffer.concat(rows);
}

async function inLibpng(file, bits) {
  const image = sharp(file).ensureAlpha();
  if (bits < 16) return image.toColourspace('srgb').raw().toBuffer();
  return (await image.toColourspace('rgb16').raw({ depth: 'ushort' }).toBuffer()).filter((_, at) => at % 2 === 1);
}

const FORMATS = Object.entries({ 0: [1, 2, 4, 8, 16], 2: [8, 16], 3: [1, 2, 4, 8], 4: [8, 16], 6: [8, 16] }).flatMap(
  ([type, depths]) => depths.map((bits) => ({ type: Number(type), bits })),
);

test.each(FORMATS)('colour type $type of $bits bits', async ({ type, bits }) => {
  const palette = type === 3 ? [chunk('PLTE', noise(3 << bits)), chunk('tRNS', noise(1 << (bits - 1)))] : [];
  for (const [width, height] of [
    [1, 1],
    [3, 2],
    [37, 23],
    [1100, 70],
  ]) {
    for (const interlaced of [false, true]) {
      const image = { width, height, bits, type, interlaced };
      const file = pngFile(image, deflateSync(noisyRows(image), { level: 0 }), ...palette);
      expect(largestGap(await pixelsOf(file), await inLibpng(file, bits)), JSON.stringify(image)).toBe(0);
    }
  }
});

test.each([
  [{ type: 0, bits: 2 }, [0, 1], [0x60], [85, 85, 85, 0, 170, 170, 170, 255]],
  [{ type: 0, bits: 16 }, [1, 255], [1, 255, 1, 2], [1, 1, 1, 0, 1, 1, 1, 255]],
  [{ type: 2, bits: 16 }, [1, 2, 3, 4, 5, 6], [1, 2, 3, 4, 5, 7, 1, 2, 3, 4, 5, 6], [1, 3, 5, 255, 1, 3, 5, 0]],
])('a transparent colour counts in all its bits: %j', async (format, key, row, expected) => {
  const file = pngFile(
    { width: 2, height: 1, ...format },
    deflateSync(Buffer.of(0, ...row)),
    chunk('tRNS', Buffer.from(key)),
  );
  expect([...(await pixelsOf(file))]).toEqual(expected);
});

const GREY = { width: 2, height: 1, type: 0, bits: 8 };

test('spare data and a wrong checksum do no harm', async () => {
  const packed = deflateSync(Buffer.of(0, 1, 2, 0, 9, 9));
  packed[packed.length - 1] ^= 1;
  expect([...(await pixelsOf(pngFile(GREY, packed)))]).toEqual([1, 1, 1, 255, 2, 2, 2, 255]);
});

test.each([
  ['an unknown filter', GREY, Buffer.of(5, 1, 2)],
  ['too few rows', { ...GREY, height: 2 }, Buffer.of(0, 1, 2)],
  ['far more data than the image has', GREY, Buffer.alloc(1e6)],
  ['no palette', { ...GREY, type: 3 }, Buffer.of(0, 1, 2)],
  ['an impossible depth', { ...GREY, bits: 3 }, Buffer.of(0, 1, 2)],
])('%s is an error', (_, image, rows) =>
  expect(pixelsOf(pngFile(image, deflateSync(rows)))).rejects.toThrow(/the PNG image cannot be decoded \(.*damaged/),
);

test.each([
  [1, 1],
  [700, 500],
  [1031, 1033],
])('an encoded picture of %ix%i is one zlib stream, with the right checksum', async (width, height) => {
  const frame = new Framebuffer(width, height);
  frame.pixels.set(noise(Math.min(frame.pixels.length, 1e5)), Math.max(0, frame.pixels.length / 2 - 5e4));
  const file = Buffer.from(await frame.encode('png'));
  expect(inflateSync(file.subarray(file.indexOf('IDAT') + 4, -16)).length).toBe((4 * width + 1) * height);
  expect((await sharp(file).raw().toBuffer()).equals(Buffer.from(frame.pixels))).toBe(true);
});
