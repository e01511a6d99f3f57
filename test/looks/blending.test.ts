import fc from 'fast-check';
import { Camera, Material, Mesh } from 'ninua';
import { describe, expect, it } from 'vitest';
import { draw, square, squareCamera, testScene, toByte } from '../support/pictures.js';

const SIZE = 32;
const xOf = (column) => (2 * column + 1) / SIZE - 1;

describe('crossing sheets of glass', () => {
  const unit = fc.nat(20).map((value) => value / 20);
  const signed = fc.integer({ min: -50, max: 50 }).map((value) => value / 23);
  const sheet = fc.record({ color: fc.tuple(unit, unit, unit, unit), slope: signed, offset: signed });
  const cornersOf = ({ slope, offset }) =>
    [-2, -2, 2, -2, 2, 2, -2, -2, 2, 2, -2, 2].flatMap((value, at, all) =>
      at % 2 ? [all[at - 1], value, offset + slope * all[at - 1]] : [],
    );

  it.each([
    ['several meshes', 4],
    ['one mesh', 4],
    ['one mesh', 1],
  ])('are composited in depth order at each pixel, as %s with %d samples', async (form, samples) => {
    await fc.assert(
      fc.asyncProperty(fc.array(sheet, { minLength: 2, maxLength: 12 }), async (sheets) => {
        const scene = testScene();
        const material = new Material(scene, { unlit: true, alphaMode: 'blend' });
        for (const group of form === 'one mesh' ? [sheets] : sheets.map((one) => [one])) {
          const colors = group.flatMap(({ color }) => new Array(6).fill(color).flat());
          new Mesh(scene, { positions: group.flatMap(cornersOf), colors, material });
        }
        square(scene, { unlit: true, baseColor: [0.2, 0.2, 0.2] }, { position: [0, 0, -1.01] });
        const frame = await draw(scene, squareCamera(scene), SIZE, { samples });
        for (let column = 0; column < SIZE; column++) {
          const [left, right] = [-0.6, 0.6].map((shift) =>
            sheets
              .map((one) => ({ ...one, z: one.offset + one.slope * xOf(column + shift) }))
              .filter(({ z }) => z > -1.01)
              .sort((a, b) => a.z - b.z)
              .map(({ color }) => color),
          );
          if (String(left) !== String(right)) continue;
          const expected = left.reduce(
            (below, color) => below.map((value, at) => value + (color[at] - value) * color[3]),
            [0.2, 0.2, 0.2],
          );
          const pixel = frame.getPixel(column, column);
          expect(Math.max(...expected.map((value, at) => Math.abs(toByte(value) - pixel[at])))).toBeLessThan(1.5);
        }
      }),
      { numRuns: 40 },
    );
  });

  it('leave a clear background partly clear, with straight alpha', async () => {
    const scene = testScene();
    for (const z of [0, 1]) square(scene, { unlit: true, baseColor: [1, 0, 0, 0.5] }, { position: [0, 0, z] });
    expect((await draw(scene, squareCamera(scene), 4)).getPixel(1, 1)).toEqual([255, 0, 0, 191]);
  });
});

describe.each([
  ['linear', { near: 4, far: 12 }, (distance) => Math.min(Math.max((distance - 4) / 8, 0), 1)],
  ['exponential', { density: 0.15 }, (distance) => 1 - Math.exp(-0.15 * distance)],
])('%s fog', (_, fog, shareAt) => {
  it.each([2, 6, 9, 30])('hides its share of a wall %d m away', async (distance) => {
    const scene = testScene({ fog: { color: 'white', ...fog } });
    square(scene, { unlit: true, baseColor: 'black' }, { scale: 99, position: [0, 0, -distance] });
    const frame = await draw(scene, new Camera(scene, { fov: 90 }), SIZE);
    for (const column of [1, 16]) {
      const expected = toByte(shareAt(distance * Math.hypot(1, xOf(column), xOf(16))));
      expect(Math.abs(frame.getPixel(column, 16)[0] - expected)).toBeLessThan(1.5);
    }
  });

  it('fades lit and blended surfaces into a background of its colour', async () => {
    const scene = testScene({ fog: { color: '#8fa3b8', ...fog } });
    square(scene, {}, { scale: 20, position: [-15, 0, -90] });
    square(scene, { baseColor: [1, 0, 0, 0.5] }, { scale: 20, position: [10, 0, -80] });
    const frame = await draw(scene, new Camera(scene), SIZE, { background: '#8fa3b8' });
    const farthest = Math.max(...frame.pixels.map((value, at) => Math.abs(value - [0x8f, 0xa3, 0xb8, 255][at % 4])));
    expect(farthest).toBeLessThanOrEqual(1);
  });
});
