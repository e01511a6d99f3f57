import { Texture } from 'ninua';
import { describe, expect, it } from 'vitest';
import { draw, square, squareCamera, testScene, toByte, toLinear } from '../support/pictures.ts';

function grey(width, height, valueAt) {
  const pixels = Array.from({ length: width * height }, (_, at) => valueAt(at % width, Math.floor(at / width)));
  return { width, height, pixels: pixels.flatMap((value) => [value, value, value, 255]) };
}

async function shown(options, size, meshOptions?) {
  const scene = testScene();
  const { material } = square(scene, { unlit: true }, meshOptions);
  material.baseColorMap = new Texture(material, options);
  return draw(scene, squareCamera(scene), size);
}

const row = (frame) => Array.from({ length: frame.width }, (_, x) => frame.getPixel(x, 0)[0]);
const expectNear = (actual, expected, levels = 1) =>
  expect(Math.max(...actual.map((value, at) => Math.abs(value - expected[at])))).toBeLessThanOrEqual(levels);

it.each(['nearest', 'bilinear', 'trilinear'])(
  'gives every byte back unchanged at its own size: %s',
  async (quality) => {
    const image = {
      width: 16,
      height: 16,
      pixels: Array.from({ length: 256 }).flatMap((_, at) => [at, 255 - at, (at * 7) & 255, 255]),
    };
    expect([...(await shown({ image, quality }, 16)).pixels]).toEqual(image.pixels);
  },
);

it('interpolates in linear light', async () => {
  const frame = await shown({ image: grey(2, 1, (x) => 40 + 200 * x), repeat: 'clamp' }, 8);
  const shares = [0, 0, 0.125, 0.375, 0.625, 0.875, 1, 1];
  expectNear(
    row(frame),
    shares.map((share) => toByte(toLinear(40) * (1 - share) + toLinear(240) * share)),
  );
});

it('reads a data texture as linear', async () => {
  expectNear(row(await shown({ image: grey(1, 1, () => 64), type: 'data' }, 1)), [toByte(64 / 255)]);
});

describe('wrapping', () => {
  const uvs = [-1, 0, 2, 0, 2, 1, -1, 1];
  const image = grey(3, 1, (x) => 10 + x);
  it.each([
    ['repeat', [10, 11, 12, 10, 11, 12, 10, 11, 12]],
    ['mirror', [12, 11, 10, 10, 11, 12, 12, 11, 10]],
    ['clamp', [10, 10, 10, 10, 11, 12, 12, 12, 12]],
  ])('%s', async (repeat, expected) => {
    for (const quality of ['nearest', 'bilinear'])
      expect(row(await shown({ image, repeat, quality }, 9, { uvs }))).toEqual(expected);
  });

  it('blends across the seam of a repeating texture, both ways', async () => {
    const frame = await shown({ image: grey(2, 2, (x, y) => (x + y === 2 ? 255 : 0)) }, 4);
    expectNear([frame.getPixel(0, 0)[0], frame.getPixel(3, 0)[0]], [toByte(0.25 * 0.25), toByte(0.75 * 0.25)]);
  });

  it('survives coordinates that are huge or not numbers', async () => {
    const frame = await shown({ image: grey(4, 4, () => 99) }, 4, { uvs: [NaN, 0, 1e30, -1e30, Infinity, 1, 0, NaN] });
    expect(new Set(frame.toRGB())).toEqual(new Set([99]));
  });
});

describe('mipmaps', () => {
  it.each([
    [256, 256],
    [255, 201],
    [64, 1],
  ])('average a %ix%i checkerboard to half the light', async (width, height) => {
    const values = row(await shown({ image: grey(width, height, (x, y) => 255 * ((x + y) & 1)) }, 8));
    expectNear(
      values,
      values.map(() => toByte(0.5)),
    );
  });

  it('lose no texel of an odd size', async () => {
    expectNear(row(await shown({ image: grey(5, 3, (x, y) => (x === 4 && y === 2 ? 255 : 0)), scale: [9, 9] }, 1)), [
      toByte(1 / 15),
    ]);
  });

  it('pick the level whose texels are as large as a pixel, and blend between levels', async () => {
    // Stripes four texels wide are whole in level 2, and gone in level 3.
    const image = grey(64, 64, (x) => (x & 4 ? 255 : 0));
    expect(row(await shown({ image }, 16)).slice(0, 4)).toEqual([0, 255, 0, 255]);
    const [dark] = row(await shown({ image, scale: [1, Math.SQRT2] }, 16));
    expect(Math.abs(toLinear(dark) - 0.25)).toBeLessThan(0.01);
    expect(row(await shown({ image, scale: [1, 1.3], mipmapFilter: 'nearest' }, 16))[0]).toBe(0);
  });
});

it('reads the second UV set when told to', async () => {
  const options = { image: grey(2, 1, (x) => 200 * x), quality: 'nearest' };
  const uvs1 = [1, 0, 0, 0, 0, 1, 1, 1];
  expect([row(await shown(options, 2, { uvs1 })), row(await shown({ ...options, uvSet: 1 }, 2, { uvs1 }))]).toEqual([
    [0, 200],
    [200, 0],
  ]);
});
