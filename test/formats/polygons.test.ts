import fc from 'fast-check';
import { expect, test } from 'vitest';
import { areaVectors, collada, load, objOf, VERTEX_INPUT } from '../support/models.js';

const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const box = (x, y, width, height) => [
  [x, y],
  [x + width, y],
  [x + width, y + height],
  [x, y + height],
];
const circle = (corners, radiusAt) =>
  times(corners, (at) => [Math.cos, Math.sin].map((part) => radiusAt(at) * part((at / corners) * 2 * Math.PI)));
const ringArea = (ring) =>
  Math.abs(ring.reduce((sum, [x, y], at) => sum + x * ring.at(at - 1)[1] - y * ring.at(at - 1)[0], 0)) / 2;

/** Triangles that all face one way and add up to a polygon's area have no room to overlap or to cover a hole. */
async function expectCovered([outline, ...holes]) {
  let next = 0;
  const lists = [outline, ...holes].map((ring, at) => {
    const tag = at === 0 ? 'p' : 'h';
    return `<${tag}>${ring.map(() => next++).join(' ')}</${tag}>`;
  });
  const { mesh } = await load(
    collada({
      positions: [outline, ...holes].flat().flatMap(([x, y]) => [x, y, 0]),
      primitives: `<polygons count="1">${VERTEX_INPUT}<ph>${lists.join('')}</ph></polygons>`,
    }),
  );
  const areas = areaVectors(mesh).map(([, , z]) => z);
  const expected = holes.reduce((rest, hole) => rest - ringArea(hole), ringArea(outline));
  expect(areas).toHaveLength(next + 2 * holes.length - 2);
  expect(areas.filter((area) => area < -1e-6 * expected)).toEqual([]);
  expect(areas.reduce((sum, area) => sum + Math.abs(area)) / expected).toBeCloseTo(1, 4);
}

test.each([
  [
    'a grid of holes',
    [box(0, 0, 200, 200), ...times(10_000, (at) => box((at % 100) * 2 + 0.5, Math.floor(at / 100) * 2 + 0.5, 1, 1))],
  ],
  ['a column of holes', [box(0, 0, 3, 20_001), ...times(10_000, (at) => box(1, at * 2 + 1, 1, 1))]],
  ['a row of holes', [box(0, 0, 20_001, 3), ...times(10_000, (at) => box(at * 2 + 1, 1, 1, 1))]],
  ['a star with a hole', [circle(40_000, (at) => 1 + (at & 1)), circle(5, () => 0.5)]],
])('covers a large polygon: %s', (_, rings) => expectCovered(rings));

test('covers polygons whose holes touch each other and the outline, in any direction', async () => {
  const diamond = (x, y) => [
    [x, y + 1],
    [x + 1, y],
    [x + 2, y + 1],
    [x + 1, y + 2],
  ];
  const shapes = [(x, y) => box(x, y, 2, 2), (x, y) => box(x, y, 1, 2), (x, y) => box(x + 1, y, 1, 1), diamond];
  const cell = fc.tuple(fc.nat(shapes.length - 1), fc.boolean());
  await fc.assert(
    fc.asyncProperty(
      fc.array(cell, { minLength: 32, maxLength: 32 }),
      fc.integer({ min: -2, max: 2 }),
      (cells, shear) => {
        // On the black squares of a chessboard.
        const holes = cells.map(([shape, backwards], at) => {
          const ring = shapes[shape]((at % 4) * 4 + ((at >> 2) & 1) * 2, (at >> 2) * 2);
          return backwards ? ring.toReversed() : ring;
        });
        return expectCovered([box(0, 0, 16, 16), ...holes].map((ring) => ring.map(([x, y]) => [x + shear * y, y])));
      },
    ),
    { numRuns: 100 },
  );
});

test('a small tangle spoils only its own part of a large polygon', async () => {
  const ring = circle(20_000, (at) => 1 + 0.3 * Math.sin((at / 20_000) * 40 * Math.PI));
  const area = ringArea(ring);
  for (let at = 0; at < ring.length; at += 250) [ring[at], ring[at + 2]] = [ring[at + 2], ring[at]];
  const { mesh } = await load(objOf({ positions: ring.map((at) => [...at, 0]), faces: [[...ring.keys()]] }));
  expect(areaVectors(mesh).reduce((sum, [, , z]) => sum + Math.abs(z), 0) / area).toBeCloseTo(1, 2);
});
