import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { atan2, exp, log, pow, sinCos } from '../../src/math/elementary.ts';

const range = (min, max) => fc.double({ min, max, noNaN: true });
const radians = Math.PI / 180;

it.each([
  ['sin', [range(-720, 720)], (x) => sinCos(x)[0], (x) => Math.sin(x * radians)],
  ['cos', [range(-720, 720)], (x) => sinCos(x)[1], (x) => Math.cos(x * radians)],
  ['atan2', [range(1e-9, 9), range(-9, 9)], atan2, (y, x) => Math.atan2(y, x) / radians],
  ['log', [range(1e-30, 1e30)], log, Math.log],
  ['exp', [range(-50, 50)], exp, Math.exp],
  ['pow', [range(1e-3, 100), range(-5, 5)], pow, Math.pow],
])('%s agrees with the engine to 13 digits', (_, ranges, ours, engine) => {
  fc.assert(
    fc.property(
      ...ranges,
      (...x) => Math.abs(ours(...x) - engine(...x)) <= 1e-13 * Math.max(1, Math.abs(engine(...x))),
    ),
    { numRuns: 1000 },
  );
});

it('is exact at right angles', () => {
  expect([0, 90, 180, 270, -90].map(sinCos)).toEqual([
    [0, 1],
    [1, 0],
    [0, -1],
    [-1, 0],
    [-1, 0],
  ]);
});

it('stands in for every function that engines may round differently, on the way to a pixel', () => {
  const inexact = /Math\.(?:a?(?:sin|cos|tan)h?|atan2|cbrt|exp|expm1|hypot|log|log1p|log2|log10|pow|random)\(/;
  const sources = readdirSync(project('src'), { recursive: true }).filter(
    (path) => path.endsWith('.ts') && !path.startsWith('view'),
  );
  expect(sources.filter((path) => inexact.test(readFileSync(project('src', path), 'utf8')))).toEqual([]);
});
