import { Framebuffer, Material, render } from 'ninua';
import { expect, it } from 'vitest';
import { draw, square, squareCamera, testScene, toLinear } from '../support/pictures.js';

const linear = (bytes, alpha = 1) => [...bytes.map(toLinear), alpha];
const flat = (scene, bytes, z, material = {}, mesh = {}) =>
  square(
    scene,
    { unlit: true, baseColor: linear(bytes.slice(0, 3), bytes[3]), ...material },
    { position: [0, 0, z], ...mesh },
  );
const middle = async (scene, options = {}) => (await draw(scene, squareCamera(scene), 8, options)).getPixel(3, 4);
const [RED, GREEN, BLUE] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];
const KEEP = ['zero', 'add', 'one'];

it.each([
  ['opaque', (s) => s],
  ['normal', (s, d) => s * 0.4 + d * 0.6],
  ['add', (s, d) => Math.min(s * 0.4 + d, 255)],
  ['subtract', (s, d) => d * (1 - (s * 0.4) / 255)],
  ['multiply', (s, d) => d * ((s * 0.4) / 255 + 0.6)],
  [{ color: ['src-alpha', 'reverse-subtract', 'one'], alpha: KEEP }, (s, d) => Math.max(d - s * 0.4, 0)],
  [{ color: ['one', 'max', 'one'], alpha: KEEP }, Math.max],
])('the blend mode %j combines sRGB bytes by its formula', async (blendMode, formula) => {
  const [source, below] = [
    [200, 100, 30],
    [40, 120, 250],
  ];
  const scene = testScene();
  flat(scene, [...source, 0.4], 1, { blendMode });
  flat(scene, below, 0);
  for (const samples of [1, 4, 16]) {
    const pixel = await middle(scene, { samples });
    for (const channel of [0, 1, 2])
      expect(Math.abs(pixel[channel] - formula(source[channel], below[channel]))).toBeLessThan(0.8);
    expect(pixel[3]).toBe(255);
  }
});

it('blends over a transparent background as over any other', async () => {
  const scene = testScene();
  flat(scene, [...RED, 0.5], 0, { blendMode: 'normal' });
  flat(scene, [...BLUE, 0.5], 1, { blendMode: 'normal' });
  expect((await middle(scene)).map((byte) => Math.round(byte / 5) * 5)).toEqual([85, 0, 170, 190]);
});

it('draws in the order of renderOrder, and follows a change to it', async () => {
  const scene = testScene();
  const [far] = [
    flat(scene, RED, -1, { depthTest: false }, { renderOrder: 2 }),
    flat(scene, GREEN, 1, { depthTest: false }, { renderOrder: 1 }),
  ];
  flat(scene, BLUE, 2);
  expect(await middle(scene)).toEqual([...RED, 255]);
  far.renderOrder = 0.5;
  expect(await middle(scene)).toEqual([...GREEN, 255]);
});

it.each([
  ['a backdrop that writes no depth is covered by what comes later', { depthWrite: false }, -1, 1, BLUE],
  ['but not by what came before', { depthWrite: false }, 1, 1, RED],
  ['what is behind shows with "behind"', { depthTest: 'behind' }, 1, -1, RED],
  ['and what is in front does not', { depthTest: 'behind' }, 1, 1, BLUE],
  ['a bias away loses a tie', { depthBias: [1, 1] }, 1, 0, BLUE],
  ['a bias towards the camera wins one', { depthBias: [-1, -1] }, -1, 0, RED],
  ['a masked surface is still cut out', { depthTest: false, alphaMode: 'mask', alphaCutoff: 2 }, 1, 1, BLUE],
])('%s', async (_, material, renderOrder, z, expected) => {
  const scene = testScene();
  flat(scene, RED, z, material, { renderOrder });
  flat(scene, BLUE, 0);
  expect(await middle(scene)).toEqual([...expected, 255]);
});

it('refuses a blend function that is not whole', () => {
  const scene = testScene();
  for (const blendMode of ['screen', null, { color: KEEP }, { color: ['one', 'add', 'two'], alpha: KEEP }])
    expect(() => new Material(scene, { blendMode })).toThrow(/must be/);
});

it('takes the scene at the call, and the frame only after `after`', async () => {
  const scene = testScene();
  const [mesh, frame] = [flat(scene, RED, 0, {}, { scale: 0.5 }), new Framebuffer(8, 8)];
  const after = Promise.resolve().then(() => frame.reset('blue'));
  const drawn = render(scene, squareCamera(scene), frame, { clear: false, after });
  mesh.destroy();
  await drawn;
  expect([frame.getPixel(4, 4), frame.getPixel(0, 0)]).toEqual([
    [...RED, 255],
    [...BLUE, 255],
  ]);
});
