import { Framebuffer, renderModel } from 'ninua';
import { expect, test } from 'vitest';
import { binaryStlOf } from '../support/models.js';
import { decode, pictureOf } from '../support/pictures.js';
import { box, trianglesOf, tube } from './solids.js';

const PLATE = binaryStlOf(trianglesOf(box([0, 0, 0], [203.2, 304.8, 12.7])));
const ALL = ['labels', 'axes', 'dimensions', 'grid'];

/** The best correlation of `words` at `size` with any place in a picture on white. */
async function matchOf({ width, height, pixels }, words, size, rotation = 0) {
  let best = 0;
  for (const shift of [0, 0.25, 0.5, 0.75]) {
    const pattern = new Framebuffer(120, 120);
    await pattern.fillText(words, 60 + shift, 60 + (rotation ? shift : 0), { size, rotation, align: 'center' });
    const all = Array.from({ length: 14_400 }, (_, at) => [
      (at % 120) - 60,
      Math.floor(at / 120) - 60,
      255 - pattern.pixels[at * 4],
    ]);
    const inked = all.filter(([, , ink]) => ink > 0);
    const within = (point, axis) =>
      inked.some((other) => other[axis] <= point[axis]) && inked.some((other) => other[axis] >= point[axis]);
    const points = all.filter((point) => within(point, 0) && within(point, 1));
    const [darkX, darkY] = inked.reduce((most, point) => (point[2] > most[2] ? point : most));
    const norm = Math.hypot(...points.map(([, , ink]) => ink));
    for (let at = 0; at < width * height; at++) {
      if (pixels[(at + darkY * width + darkX) * 4] > 150) continue;
      let [product, squares] = [0, 0];
      for (const [x, y, ink] of points) {
        const seen = 255 - pixels[(at + y * width + x) * 4];
        product += seen * ink;
        squares += seen * seen;
      }
      if (product / norm / Math.sqrt(squares) > best) best = product / norm / Math.sqrt(squares);
    }
  }
  return best;
}

test("a view has its name, its sizes in the file's axes, and the spacing of its grid", async () => {
  const picture = await pictureOf(PLATE, {
    size: '400',
    view: 'front',
    ortho: true,
    style: 'drawing',
    background: 'white',
    annotate: ALL,
  });
  expect(await matchOf(picture, 'Front', 14 * 1.15)).toBeGreaterThan(0.93);
  expect(await matchOf(picture, 'Grid 50', 14 * 0.9)).toBeGreaterThan(0.93);
  expect(await matchOf(picture, '203.2', 14)).toBeGreaterThan(0.93);
  expect(await matchOf(picture, '12.7', 14, -90)).toBeGreaterThan(0.85);
  expect(await matchOf(picture, '304.8', 14)).toBeLessThan(0.85);
});

test.each([
  [{ sheet: true, ortho: true }],
  [{ sheet: true }],
  [{ orbit: [200, 120] }],
  [{ eye: [0, 14, 9] }],
  [{ turntable: 4, sheet: true, size: '200' }],
])('no mark covers the part, with %j', async (options) => {
  // The part is pure white, which no mark is.
  const white = {
    size: '400',
    style: 'drawing',
    lineColor: 'white',
    background: 'black',
    pass: 'mask',
    samples: 1,
    annotate: ALL,
  };
  const { bytes, outputs } = await renderModel(binaryStlOf(trianglesOf(tube(3, 5, 6))), { ...white, ...options });
  const [{ pixels }, mask] = await Promise.all(
    [bytes, outputs.find(({ name }) => name.endsWith('mask.png')).bytes].map(decode),
  );
  let [covered, marked] = [0, 0];
  for (let at = 0; at < pixels.length; at += 4) {
    if (mask.pixels[at]) covered += Number(pixels[at + 1] < 255);
    else marked += Number(pixels[at + 1] > 100 && pixels[at + 1] < 255);
  }
  expect(covered).toBe(0);
  expect(marked).toBeGreaterThan(30);
});

test('annotations write no mask unasked, and a wrong name is refused', async () => {
  expect((await renderModel(PLATE, { size: '16', annotate: ALL })).outputs.map(({ name }) => name)).toEqual([
    'render.png',
  ]);
  await expect(renderModel(PLATE, { annotate: 'sizes' })).rejects.toThrow('dimensions');
});
