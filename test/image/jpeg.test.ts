/** The JPEG decoder, beside libjpeg-turbo: the one in sharp, and its own programs. */
import { execFileSync, spawnSync } from 'node:child_process';
import { loadModel, Mesh } from 'ninua';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../bench/support/places.js';
import { describeIf } from '../support/needs.js';
import { testScene } from '../support/pictures.js';
import { largestGap, noise, pixelsOf } from './support.js';

/** Noise, which has long codes, then a gradient, then a flat part, which has runs of empty blocks. */
function rgbBytes(width, height) {
  return noise(width * height * 3, width).map((byte, at) => {
    const [x, y] = [Math.floor(at / 3) % width, Math.floor(at / 3 / width)];
    return y < height / 3 ? byte : x < width / 2 ? x * (at % 3) + y * 2 : 70 * (at % 3);
  });
}

const picture = (width, height) => sharp(rgbBytes(width, height), { raw: { width, height, channels: 3 } });

function cjpeg(flags, width, height) {
  const input = Buffer.concat([Buffer.from(`P6 ${width} ${height} 255\n`), rgbBytes(width, height)]);
  return execFileSync('cjpeg', flags.split(' '), { input, stdio: 'pipe' });
}

/** Unlike sharp, it decodes damaged files. */
function djpeg(file, width, height) {
  const rgb = spawnSync('djpeg', ['-rgb', '-pnm'], { input: file }).stdout.subarray(-width * height * 3);
  return Uint8Array.from({ length: width * height * 4 }, (_, at) => (at % 4 === 3 ? 255 : rgb[at - (at >> 2)]));
}

const SIZES = [
  [1, 1],
  [3, 20],
  [5, 2],
  [16, 16],
  [17, 33],
  [70, 47],
  [136, 150],
];

const inLibjpeg = (file) => sharp(file).toColourspace('srgb').ensureAlpha().raw().toBuffer();

async function expectAtAllSizes(encode) {
  for (const size of SIZES) {
    const file = await encode(...size);
    expect(largestGap(await pixelsOf(file), await inLibjpeg(file)), `${size}`).toBe(0);
  }
}

/** The file as the texture of a model, since a model's flawed texture is a warning. */
async function asTexture(file) {
  const obj = 'mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n';
  const resolve = (name) => (name === 'a.mtl' ? Buffer.from('newmtl a\nmap_Kd a.jpg\n') : file);
  const model = await loadModel(testScene(), Buffer.from(obj), { resolve });
  const [mesh] = model.findAll((node) => node instanceof Mesh);
  return { warnings: model.warnings, pixels: mesh.material.diffuseMap?.image?.read() };
}

const warningsOf = async (file) => (await asTexture(file)).warnings;
const texelsOf = async (file) => (await asTexture(file)).pixels;

const markerAt = (file, marker, from = 0) => file.indexOf(Buffer.of(0xff, marker), from);

function withoutSegments(file, marker) {
  const at = markerAt(file, marker);
  if (at < 0) return file;
  return withoutSegments(
    Buffer.concat([file.subarray(0, at), file.subarray(at + 2 + file.readUInt16BE(at + 2))]),
    marker,
  );
}

describe('whole files give the same bytes as libjpeg', () => {
  test.each([
    { quality: 100, chromaSubsampling: '4:4:4' },
    { quality: 3, optimiseCoding: false },
    { quality: 98, chromaSubsampling: '4:4:4', progressive: true },
    { quality: 60, progressive: true },
    { mozjpeg: true },
  ])('%j', (options) =>
    expectAtAllSizes((...size) =>
      picture(...size)
        .jpeg(options)
        .toBuffer(),
    ),
  );

  test.each([false, true])('grey, progressive: %s', (progressive) =>
    expectAtAllSizes((...size) =>
      picture(...size)
        .toColourspace('b-w')
        .jpeg({ progressive })
        .toBuffer(),
    ),
  );

  test('a Motion JPEG frame, which has no Huffman tables', async () => {
    const file = await picture(70, 47).jpeg({ quality: 100, optimiseCoding: false }).toBuffer();
    expect(largestGap(await pixelsOf(withoutSegments(file, 0xc4)), await inLibjpeg(file))).toBe(0);
  });

  test('stray bytes between segments, and no marker at the end', async () => {
    const file = await picture(70, 47).jpeg().toBuffer();
    const at = markerAt(file, 0xda);
    const untidy = Buffer.concat([file.subarray(0, at), Buffer.of(0, 7, 0xff, 0xff), file.subarray(at, -2)]);
    expect(largestGap(await pixelsOf(untidy), await inLibjpeg(file))).toBe(0);
    expect(await warningsOf(untidy)).toEqual([]);
  });
});

describeIf(findProgram('cjpeg'), "libjpeg's programs")('what only cjpeg writes', () => {
  test.each([
    ...['2x1', '1x2', '4x1', '1x4', '4x2', '3x1', '2x3', '2x2,2x1,1x2', '1x1,2x2,1x1'].map((each) => `-sample ${each}`),
    '-sample 1x4,1x2,1x1 -progressive',
    '-grayscale -sample 2x2',
    '-rgb',
    '-quality 1',
    '-restart 1',
    '-restart 3B',
    '-restart 5B -progressive',
  ])('%s', (flags) => expectAtAllSizes((...size) => cjpeg(flags, ...size)));

  test('arithmetic coding is refused by name', () =>
    expect(pixelsOf(cjpeg('-arithmetic', 16, 16))).rejects.toThrow(/arithmetic coding/));

  test.each(['-sample 1x1', '-sample 2x2', '-restart 2B'])('%s, cut short, is grey from there on', async (flags) => {
    const file = cjpeg(flags, 70, 47);
    for (const share of [0.5, 0.7, 0.9]) {
      const cut = file.subarray(0, Math.floor(file.length * share));
      expect(await warningsOf(cut)).toEqual([expect.stringMatching(/damaged \(its data is cut short\)/)]);
      expect(largestGap(await texelsOf(cut), djpeg(cut, 70, 47))).toBe(0);
    }
  });

  test('a lost restart interval is grey, and moves none of those after it', async () => {
    const file = cjpeg('-restart 1 -sample 1x1', 70, 47);
    const data = markerAt(file, 0xda);
    const lost = Buffer.concat([
      file.subarray(0, markerAt(file, 0xd1, data)),
      file.subarray(markerAt(file, 0xd2, data)),
    ]);
    const expected = djpeg(file, 70, 47).map((byte, at) =>
      Math.floor(at / (4 * 70 * 8)) === 2 && at % 4 < 3 ? 128 : byte,
    );
    expect(largestGap(await texelsOf(lost), expected)).toBe(0);
  });
});

test('a progressive file that is cut short keeps the scans that it has', async () => {
  const file = await picture(70, 47).blur(4).jpeg({ progressive: true, quality: 95 }).toBuffer();
  const cut = file.subarray(0, file.lastIndexOf(Buffer.of(0xff, 0xda)) + 3);
  expect(await warningsOf(cut)).toEqual([expect.stringMatching(/cut short/)]);
  expect(largestGap(await texelsOf(cut), await inLibjpeg(file))).toBeLessThan(6);
});

describeIf(findProgram('convert'), 'ImageMagick')('four inks', () => {
  const convert = (input, flags) => execFileSync('convert', ['-', ...flags.split(' ')], { input });

  test.each(['YCCK', 'CMYK'])('%s', async (space) => {
    const file = convert(await picture(70, 47).png().toBuffer(), '-colorspace CMYK -sampling-factor 2x2 jpeg:-');
    // Adobe's segment says which of the two the samples are.
    file[file.indexOf('Adobe') + 11] = space === 'YCCK' ? 2 : 0;
    expect(largestGap(await pixelsOf(file), convert(file, '-colorspace sRGB -depth 8 rgba:-'))).toBeLessThanOrEqual(1);
  });
});

test.each([false, true])(
  'damage gives a warning, or the same picture each time, progressive: %s',
  async (progressive) => {
    const [file, other] = await Promise.all(
      [40, 90].map((side) => picture(side, side).jpeg({ progressive }).toBuffer()),
    );
    const random = noise(300, 7);
    for (let at = 0; at < random.length; at += 3) {
      const damaged = Buffer.from(file);
      damaged[random.readUInt16LE(at) % file.length] = random[at + 2];
      const first = await asTexture(damaged);
      expect(first.warnings.join()).not.toMatch(/out of bounds|undefined/);
      expect(first.pixels ?? first.warnings[0]).toBeDefined();
      await pixelsOf(other);
      expect(largestGap(first.pixels ?? [], (await texelsOf(damaged)) ?? [])).toBe(0);
    }
  },
);
