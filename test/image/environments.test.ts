import { readFileSync } from 'node:fs';
import { loadEnvironment, NinuaError } from 'ninua';
import { FloatType } from 'three';
import { EXRLoader } from 'three/examples/jsm/loaders/EXRLoader.js';
import { describe, expect, test } from 'vitest';
import { corpus, describeWithShared } from '../support/needs.js';
import { testScene } from '../support/pictures.js';
import { noise, words } from './support.js';

async function read(bytes) {
  const environment = await loadEnvironment(testScene(), bytes);
  return { width: environment.width, pixels: environment.read() };
}
const reds = ({ pixels }) => [...pixels.filter((_, at) => at % 3 === 0)];

describe('Radiance', () => {
  const radiance = (lines, values) =>
    Buffer.concat([Buffer.from(`#?RADIANCE\n${lines}\n`), Buffer.from(values.flatMap((value) => [value, 8, 8, 136]))]);

  test.each([
    ['-Y 2 +X 3', [1, 2, 3, 4, 5, 6]],
    ['+Y 2 +X 3', [4, 5, 6, 1, 2, 3]],
    ['-Y 2 -X 3', [3, 2, 1, 6, 5, 4]],
    ['+Y 2 -X 3', [6, 5, 4, 3, 2, 1]],
    ['+X 3 -Y 2', [1, 4, 2, 5, 3, 6]],
    ['+X 3 +Y 2', [4, 1, 5, 2, 6, 3]],
    ['-X 3 -Y 2', [3, 6, 2, 5, 1, 4]],
    ['-X 3 +Y 2', [6, 3, 5, 2, 4, 1]],
  ])('in the order %s', async (size, stored) => {
    const picture = await read(radiance(`\n${size}`, stored));
    expect([picture.width, reds(picture)]).toEqual([3, [1, 2, 3, 4, 5, 6]]);
  });

  test('has every exposure and colour correction undone', async () => {
    const lines = 'EXPOSURE=4\nEXPOSURE= 5e-1\r\nEXPOSURE=0\nCOLORCORR=1 2 4\n\n-Y 1 +X 1';
    expect([...(await read(radiance(lines, [8]))).pixels]).toEqual([4, 2, 1]);
  });
});

describe('OpenEXR', () => {
  const attribute = (name, type, ...parts) =>
    Buffer.concat([Buffer.from(`${name}\0${type}\0`), words(Buffer.concat(parts).length), ...parts]);
  /** One column of floats in a lone channel. */
  function column(values, { top = 0, order = 0, right = 0 } = {}) {
    const rows = values.map((value, y) =>
      Buffer.concat([words(top + y, 4), Buffer.from(Float32Array.of(value).buffer)]),
    );
    return Buffer.concat([
      words(20000630, 2),
      attribute('channels', 'chlist', Buffer.from('Y\0'), words(2, 0, 1, 1), Buffer.of(0)),
      attribute('compression', 'compression', Buffer.of(0)),
      attribute('dataWindow', 'box2i', words(0, top, right, top + values.length - 1)),
      attribute('lineOrder', 'lineOrder', Buffer.of(order)),
      Buffer.alloc(1 + values.length * 8),
      ...(order ? rows.toReversed() : rows),
    ]);
  }

  test.each([{}, { top: 5 }, { order: 1 }])(
    'has its top row first, and only values that light can have: %o',
    async (options) => {
      expect(reds(await read(column([2.5, -1, NaN, Infinity], options)))).toEqual([2.5, 0, 0, 65504]);
    },
  );

  test('is refused when it is too large or cut short', async () => {
    await expect(read(column([1], { right: 1e6 }))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    const whole = column([1, 2]);
    for (let length = 1; length < whole.length; length++)
      await expect(read(whole.subarray(0, length))).rejects.toBeInstanceOf(NinuaError);
    for (const [at, byte] of noise(whole.length).entries())
      await read(Buffer.from(whole).fill(byte, at, at + 1)).catch((error) => expect(error).toBeInstanceOf(NinuaError));
  });
});

describeWithShared('OpenEXR in the corpus', () => {
  test.each(['OrientationLatLong', 'example_piz', 'studio_dwab'])('%s is as three.js reads it', async (name) => {
    const bytes = new Uint8Array(readFileSync(corpus(`exr/${name}.exr`)));
    const { data, width, height } = new EXRLoader().setDataType(FloatType).parse(bytes.buffer);
    const worst = (await read(bytes)).pixels.reduce((most, value, at) => {
      const [x, y] = [Math.floor(at / 3) % width, Math.floor(at / 3 / width)];
      const theirs = Math.max(0, data[((height - 1 - y) * width + x) * 4 + (at % 3)]);
      return Math.max(most, Math.abs(value - theirs) / (theirs + 0.01));
    }, 0);
    expect(worst).toBeLessThan(0.01);
  });
});
