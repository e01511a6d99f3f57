import { Material, Mesh, renderModel } from 'ninua';
import { describe, expect, test } from 'vitest';
import { asGlb, triangle } from '../support/gltf.ts';
import { bytesOf, objOf, prism } from '../support/models.ts';
import { difference, pictureOf, square, testScene } from '../support/pictures.ts';

const PRISM = objOf(prism(6));
const withStray = (corners, group = '') =>
  bytesOf(`${PRISM}${group}\n${corners.map((at) => `v ${at}\n`).join('')}f -3 -2 -1\n`);

describe('framing ignores', () => {
  test.each([
    ['a triangle that is one point', ['300 300 300', '300 300 300', '300 300 300'], ''],
    ['a triangle on one line', ['0 0 0', '100 200 300', '300 600 900'], ''],
    ['a triangle with two corners alike, in a group of its own', ['0 0 0', '300 1 0', '300 1 0'], 'g stray'],
    ['a triangle with one corner that is not a number', ['300 0 0', '0 300 0', 'nan 0 0'], ''],
  ])('%s', async (_, corners, group) => {
    for (const options of [{}, { normalize: true, center: true, ground: true }]) {
      const [ours, plain] = [
        await pictureOf(withStray(corners, group), options),
        await pictureOf(bytesOf(PRISM), options),
      ];
      expect(difference(ours, plain).rms).toBeLessThan(0.3);
    }
  });

  test.each([
    [{ baseColor: [1, 1, 1, 0] }, {}, 1],
    [{ baseColor: [1, 1, 1, 0.2], alphaMode: 'mask' }, {}, 1],
    [{}, { scale: 0 }, 1],
    [{ baseColor: [1, 1, 1, 0], alphaMode: 'opaque' }, {}, 101],
    [{}, { scale: [1, 1, 0] }, 101],
  ])('a far square only if it cannot show: %j, %j', (material, placement, reach) => {
    const scene = testScene();
    square(scene, {});
    square(scene, material, { position: [100, 0, 0], ...placement });
    expect(scene.bounds.max[0]).toBe(reach);
  });
});

test('a long thin triangle and a tiny one both count, and bounds follow a material', () => {
  const scene = testScene();
  expect(new Mesh(scene, { positions: [0, 0, 0, 1024, 0, 0, 1024, 0.001, 0] }).bounds.max[0]).toBe(1024);
  const tiny = new Mesh(scene, { positions: [0, 0, 0, 1e-30, 0, 0, 0, 1e-30, 0], material: new Material(scene) });
  expect(tiny.bounds).not.toBeNull();
  tiny.material.baseColor = [0, 0, 0, 0];
  expect(tiny.bounds).toBeNull();
});

test('a model that still covers almost nothing gets a warning that says why', async () => {
  const stray = withStray(['300 0 0', '300 1 0', '300 0 1']);
  for (const options of [{}, { background: 'white' }])
    expect((await renderModel(stray, { size: '256', ...options })).warnings).toEqual([
      expect.stringMatching(/covers almost none of the picture: most of it is about 2 across.* 301 across/),
    ]);
  await expect(renderModel(stray, { size: '256', strict: true })).rejects.toThrow('covers almost none');
  expect((await renderModel(bytesOf(PRISM), { size: '256' })).warnings).toEqual([]);
});

test('a model with nothing to draw says why', async () => {
  await expect(renderModel(bytesOf('v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n'))).rejects.toThrow('have no area');
});

test('a clip that grows from nothing is framed by its later frames', async () => {
  const growing = triangle((json, accessor) => {
    const samplers = [{ input: accessor([0, 1]), output: accessor([0, 0, 0, 1, 1, 1], 'VEC3') }];
    json.animations = [{ samplers, channels: [{ sampler: 0, target: { node: 0, path: 'scale' } }] }];
  });
  const { outputs } = await renderModel(asGlb(growing), { animation: 0, fps: 3, size: '32', ground: true });
  expect(outputs).toHaveLength(3);
});
