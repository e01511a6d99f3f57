import { Camera, createSphere, Framebuffer, render, Texture } from 'ninua';
import { expect, it } from 'vitest';
import { decode, draw, square, squareCamera, testScene } from '../support/pictures.js';

it('starts white, and is white again after resize or reset', () => {
  const frame = new Framebuffer(3, 2);
  const bytes = () => [frame.pixels.length, ...new Set(frame.pixels)];
  expect(frame.pixels).toBeInstanceOf(Uint8ClampedArray);
  expect(frame.pixels.buffer).toBeInstanceOf(ArrayBuffer);
  expect(bytes()).toEqual([24, 255]);
  expect(frame.reset('#102030').getPixel(2, 1)).toEqual([16, 32, 48, 255]);
  frame.resize(5, 1);
  expect(bytes()).toEqual([20, 255]);
  frame.setPixel(0, 0).reset();
  expect(bytes()).toEqual([20, 255]);
});

it('sets and gets pixels from either origin, and ignores those outside', () => {
  const frame = new Framebuffer(2, 2).reset('black');
  frame.color = 'red';
  frame.setPixel(0.9, 0).setPixel(2, 0).setPixel(-0.1, 1);
  frame.flipped = true;
  frame.setPixel(1, 0, [1, 2, 3, 4]);
  expect([...frame.toRGB()]).toEqual([255, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3]);
  expect([frame.getPixel(1, 0), frame.getPixel(5, 5)].flat()).toEqual([1, 2, 3, 4, 0, 0, 0, 0]);
});

it.each([Number.NaN, Infinity, '3', undefined])('refuses the coordinate %s and keeps its path', (bad) => {
  const frame = new Framebuffer(4, 4).moveTo(0, 0);
  for (const method of ['moveTo', 'lineTo', 'setPixel', 'getPixel'])
    expect(() => frame[method](1, bad)).toThrow(/y must be a finite number/);
  expect(frame.lineTo(3, 3).stroke().getPixel(2, 2)).toEqual([0, 0, 0, 255]);
});

it.each([
  ['perspective', false],
  ['perspective', true],
  ['orthographic', false],
])('projects a point to where it is drawn (%s, flipped: %s)', async (projection, flipped) => {
  const scene = testScene();
  const position = [0.6, 0.4, -0.3];
  createSphere(scene, { radius: 0.05, position });
  const camera = new Camera(scene, { projection, position: [1, 1, 3] }).lookAt([0, 0, 0]);
  const frame = Object.assign(new Framebuffer(120, 80), { flipped });
  await render(scene, camera, frame);
  const [x, y] = camera.project(position, frame);
  expect([0, 4, -4].map((offset) => frame.getPixel(x, y + offset)[3])).toEqual([255, 0, 0]);
  expect(camera.project([2, 2, 6], frame)).toBe(null);
});

it.each([1, 4])('layers a render over drawing and other renders with clear: false (%d samples)', async (samples) => {
  const [back, front] = [testScene(), testScene()];
  square(back, { unlit: true, baseColor: 'red' }, { scale: 0.5, position: [0, 0, 5] });
  square(front, { unlit: true, baseColor: 'blue' }, { scale: 0.25 });
  const frame = new Framebuffer(70, 70).reset([10, 20, 30, 40]);
  for (const scene of [back, front]) await render(scene, squareCamera(scene), frame, { clear: false, samples });
  frame.setPixel(35, 36, 'lime');
  const seen = [frame.getPixel(2, 35), frame.getPixel(22, 35), frame.getPixel(35, 35), frame.getPixel(35, 36)];
  expect(seen.map(String)).toEqual(['10,20,30,40', '255,0,0,255', '0,0,255,255', '0,255,0,255']);
});

it('becomes a texture, as it is at that moment', async () => {
  const scene = testScene();
  const image = new Framebuffer(8, 8);
  image.color = 'tomato';
  image.moveTo(0, 0).lineTo(8, 0).lineTo(0, 5).fill();
  const { material } = square(scene, { unlit: true });
  material.baseColorMap = new Texture(material, { image, quality: 'nearest' });
  const before = image.pixels.slice();
  image.reset();
  expect((await draw(scene, squareCamera(scene), 8)).pixels).toEqual(before);
});

it('encodes JPEG over white or a background, and WebP with alpha', async () => {
  const frame = new Framebuffer(16, 16).reset([0, 0, 255, 128]);
  const first = async (...given) => [...(await decode(await frame.encode(...given))).pixels.subarray(0, 4)];
  const about = (values) => values.map((value) => expect.closeTo(value, -0.8));
  expect(await first('jpeg')).toEqual(about([127, 127, 255, 255]));
  expect(await first('jpeg', { background: 'black' })).toEqual(about([0, 0, 128, 255]));
  expect(await first('webp', { quality: 100 })).toEqual([0, 0, 255, 128]);
});
