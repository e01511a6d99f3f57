import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { inspectModel, renderModel } from 'ninua';
import { describe, expect, test } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith, ninua } from '../support/command.js';
import { rounded } from '../support/models.js';
import { decode, difference } from '../support/pictures.js';

const fixture = (path) => project('test/fixtures/formats', path);
const cases = JSON.parse(readFileSync(fixture('cases.json'), 'utf8'));

const sizeOf = ({ bounds }) => rounded(bounds.max.map((high, axis) => high - bounds.min[axis]));
const ORBITS = [{ orbit: [30, 60] }, { orbit: [200, 110] }];

/** Each case is a file as people have it, and a plain twin. With a `model`, the two are its environments. */
describe.each(cases)('$name', ({ name, input, clean, model, triangles, options = {}, tolerance = 0.3 }) => {
  test("gives its clean twin's picture, with no warning", async () => {
    for (const view of options.eye || 'camera' in options ? [{}] : [{}, ...(triangles ? ORBITS : [])]) {
      const [ours, theirs] = await Promise.all(
        [input, clean].map((file) =>
          renderModel(fixture(model ?? file), { size: '128x128', env: model && fixture(file), ...options, ...view }),
        ),
      );
      expect(ours.warnings).toEqual(name === 'obj-missing-mtl' ? [expect.stringMatching(/\.mtl": no such file/)] : []);
      expect(difference(await decode(ours.bytes), await decode(theirs.bytes)).rms).toBeLessThan(tolerance);
    }
  });

  if (triangles === undefined) return;

  test("has its twin's triangles and size", async () => {
    const [info, twin] = [await inspectModel(fixture(input)), await inspectModel(fixture(clean))];
    expect([info.triangles, sizeOf(info)]).toEqual([triangles, sizeOf(twin)]);
  });

  test('is known by its bytes, and under any extension in any case', async () => {
    const bytes = readFileSync(fixture(input));
    const names = [`MODEL${extname(input).toUpperCase()}`, 'misnamed.glb', 'misnamed.stl'];
    const folder = folderWith(Object.fromEntries(names.map((each) => [each, bytes])));
    for (const source of [bytes, ...names.map((each) => join(folder, each))])
      expect((await inspectModel(source)).triangles).toBe(triangles);
  });
});

test("info gives the bounds of an STL in the scene's axes, which --up overrides", () => {
  const boundsOf = (...flags) =>
    rounded(
      Object.values(
        JSON.parse(ninua(['info', fixture('stl-multi-solid/clean.stl'), '--json', ...flags]).stdout).bounds,
      ),
    );
  expect(boundsOf()).toEqual([
    [0, 0, -3.75],
    [4.25, 3.25, 0],
  ]);
  expect(boundsOf('--up', 'y')).toEqual([
    [0, 0, 0],
    [4.25, 3.75, 3.25],
  ]);
});

test('center and normalize place a far model', async () => {
  const { bounds } = await inspectModel(fixture('obj-far-from-origin/input.obj'), { center: true, normalize: true });
  expect(rounded(bounds.max)).toEqual(rounded([0.5, 3.75 / 8.5, 3.25 / 8.5]));
  expect(rounded(bounds.min)).toEqual(rounded(bounds.max.map((value) => -value)));
});
