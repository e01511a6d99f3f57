import { readFileSync } from 'node:fs';
import { createCanvas, GlobalFonts } from '@napi-rs/canvas';
import { expect, test } from 'vitest';
import { Framebuffer } from '../../dist/index.js';

const inter = (name) => readFileSync(`node_modules/@fontsource/inter/files/inter-${name}-normal.woff`);
const inkOf = (pixels) => Array.from({ length: pixels.length / 4 }, (_, at) => 1 - pixels[at * 4] / 255);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const area = (frame) => sum(inkOf(frame.pixels));
const blank = () => new Framebuffer(200, 100);
const smooth = { antialias: true };

test('smooth fills and strokes cover their analytic areas', () => {
  expect(area(blank().arc(100.3, 50.6, 40).fill(smooth)) / (Math.PI * 1600)).toBeCloseTo(1, 2);
  const ring = blank().arc(100, 50, 40).moveTo(120, 50).arc(100, 50, 20);
  expect(area(ring.fill({ ...smooth, rule: 'evenodd' })) / (Math.PI * 1200)).toBeCloseTo(1, 2);
  // Archimedes: a parabola's segment is two thirds of the triangle of its control points.
  expect(area(blank().moveTo(10, 90).quadraticCurveTo(70, 0, 190, 90).fill(smooth)) / 5400).toBeCloseTo(1, 2);
  expect(area(blank().moveTo(10, 0).bezierCurveTo(10, 100, 110, 100, 110, 0).fill(smooth)) / 6000).toBeCloseTo(1, 2);
  for (const width of [0.5, 3, 12]) {
    const line = blank()
      .moveTo(20, 20)
      .lineTo(100, 80)
      .stroke({ ...smooth, width });
    expect(area(line) / (100 * width + (Math.PI * width * width) / 4)).toBeCloseTo(1, 2);
  }
});

test('a stroke is laid on once where it crosses itself, and is clipped to the picture', () => {
  const frame = blank();
  frame.color = [0, 0, 0, 128];
  frame
    .moveTo(-1e9, 50)
    .lineTo(1e9, 50)
    .moveTo(100, -50)
    .lineTo(100, 500)
    .stroke({ ...smooth, width: 6 });
  for (const [x, y] of [
    [100, 50],
    [0, 50],
    [199, 50],
    [100, 99],
  ])
    expect(frame.getPixel(x, y)[0]).toBe(127);
  expect(new Set(blank().arc(100, 50, 30).stroke({ width: 5 }).pixels)).toEqual(new Set([0, 255]));
});

test.each([
  ['latin-400', 'Ø12°±0.5×3µm', false],
  ['greek-400', 'Ωδλξ', false],
  ['cyrillic-400', 'ЖЩюя', false],
  ['latin-700', 'Bold8', true],
])('text in %s agrees with Skia', async (name, text, isPassed) => {
  GlobalFonts.register(inter(name), name);
  const context = createCanvas(1100, 120).getContext('2d');
  Object.assign(context, { fillStyle: 'white', font: `80px "${name}"`, fontKerning: 'none' }).fillRect(0, 0, 1100, 120);
  context.fillStyle = 'black';
  const [frame, options] = [new Framebuffer(1100, 120), { size: 80, font: isPassed ? inter(name) : undefined }];
  // One at a time, because Skia rounds each advance to whole pixels.
  for (const [index, character] of [...text].entries()) {
    context.fillText(character, 10 + 90 * index, 90);
    await frame.fillText(character, 10 + 90 * index, 90, options);
  }
  const [ours, theirs] = [frame.pixels, context.getImageData(0, 0, 1100, 120).data].map(inkOf);
  expect(sum(ours.map((value, at) => Math.abs(value - theirs[at]))) / sum(theirs)).toBeLessThan(0.12);
  expect((await frame.measureText(text, options)).width / context.measureText(text).width).toBeCloseTo(1, 1);
});

test('text is aligned, stays upright in a flipped frame, and keeps the colour of its call', async () => {
  const [left, right, flipped] = [blank(), blank(), Object.assign(blank(), { flipped: true })];
  const { width } = await left.measureText('Top');
  await left.fillText('Top', 150 - width, 30);
  const pending = right.fillText('Top', 150, 30, { align: 'right' });
  right.color = 'white';
  await Promise.all([pending, flipped.fillText('Top', 150 - width, 70)]);
  expect(area(left)).toBeGreaterThan(30);
  for (const other of [right, flipped])
    expect(
      Math.max(...inkOf(other.pixels).map((value, at) => Math.abs(value - 1 + left.pixels[at * 4] / 255))),
    ).toBeLessThan(0.1);
});

test('line ends of any kind start a line, and a bad font or option is refused', async () => {
  const frame = blank();
  const one = await frame.measureText('é');
  expect(await frame.measureText('e\u0301\r\ne\re\ne')).toEqual({ ...one, height: one.height * 4 });
  await expect(frame.fillText('a', 0, 0, { font: new Uint8Array(40) })).rejects.toMatchObject({ code: 'INVALID_FILE' });
  await expect(frame.fillText('a', 0, 0, { size: -1 })).rejects.toThrow('size must be');
});
