import { renderModel, Splats } from 'ninua';
import { expect, test } from 'vitest';
import { seeded, splatTorus } from '../../bench/support/splat-files.js';
import { decode, difference, pictureOf, testScene } from '../support/pictures.js';

/** Each part is `[count, place, size, opacity]`, and `place` turns a point of a cube into a splat's centre. */
function sizeOf(...parts) {
  const random = seeded();
  const all = parts.flatMap(([count, place, size = 0.005, opacity = 0.9]) =>
    Array.from({ length: count }, () => ({ position: place([random(), random(), random()]), size, opacity })),
  );
  const { min, max } = new Splats(testScene(), {
    positions: all.flatMap(({ position }) => position),
    scales: all.flatMap(({ size }) => [size, size, size]),
    rotations: all.flatMap(() => [0, 0, 0, 1]),
    colors: all.flatMap(({ opacity }) => [1, 1, 1, opacity]),
  }).bounds;
  return max.map((high, axis) => Math.round(5 * (high - min[axis])) / 5);
}
const CUBE = [3000, (point) => point];
const sphere = (radius) => (point) => point.map((part) => (radius * part) / Math.hypot(...point));

test.each([
  ['faint ones nearby', [2000, sphere(2), 0.005, 0.02]],
  ['a few opaque ones far away', [10, sphere(6)]],
  ['a sky', [500, sphere(200), 10]],
  ['one as large as the sky', [1, () => [0, 0, 0], 50]],
  ['ones that are not finite', [100, () => [NaN, Infinity, 0]]],
])('bounds leave out %s', (_, strays) => {
  expect(sizeOf(CUBE, strays)).toEqual([2, 2, 2]);
});

test('bounds keep all of a subject that is long, in two parts, faint, or one splat', () => {
  expect(sizeOf(CUBE, [150, ([, y]) => [0, 3 + 2 * y, 0]])).toEqual([2, 6, 2]);
  expect(sizeOf(CUBE, [1200, ([x, y, z]) => [x + 20, y, z]])).toEqual([22, 2, 2]);
  expect(sizeOf([...CUBE, 0.005, 0.02])).toEqual([2, 2, 2]);
  expect(sizeOf([1, () => [7, 7, 7], 0.5])).toEqual([2, 2, 2]);
});

const TORUS = Buffer.concat([...splatTorus(3000, 1)]);

test('the default picture is the draft, since samples and occlusion do nothing for splats', async () => {
  expect(difference(await pictureOf(TORUS), await pictureOf(TORUS, { draft: true })).largest).toBe(0);
});

test('every frame of a turntable and every pose holds the subject, and fills most of the picture', async () => {
  for (const options of [{ turntable: 3 }, { poses: 3 }, { turntable: 3, ortho: true }]) {
    const { outputs } = await renderModel(TORUS, { size: '64', ...options });
    const frames = await Promise.all(
      outputs.filter(({ name }) => name.endsWith('.png')).map(({ bytes }) => decode(bytes)),
    );
    expect(frames).toHaveLength(3);
    for (const { pixels } of frames) {
      const solid = Array.from({ length: 64 * 64 }, (_, at) => at).filter((at) => pixels[4 * at + 3] > 64);
      const places = solid.flatMap((at) => [at % 64, at >> 6]);
      expect([
        Math.min(...places) > 0,
        Math.max(...places) < 63,
        Math.max(...places) - Math.min(...places) > 40,
      ]).toEqual([true, true, true]);
    }
  }
});

test('they cast a ground shadow', async () => {
  const { pixels } = await pictureOf(TORUS, { ground: true });
  const isShadow = (at) => pixels[at] + pixels[at + 1] + pixels[at + 2] < 30 && pixels[at + 3] > 20;
  expect(Array.from({ length: pixels.length / 4 }, (_, at) => 4 * at).filter(isShadow).length).toBeGreaterThan(200);
});
