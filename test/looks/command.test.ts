import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { memoryUsage, renderModel, renderModels } from 'ninua';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { folderWith, ninua } from '../support/command.js';
import { corpus, describeWithShared } from '../support/needs.js';
import { decode, difference, pictureOf } from '../support/pictures.js';

/** A glTF block of the given size, with a colour for each side. */
function block(size = [4, 2, 1]) {
  const [positions, colors] = [[], []];
  for (const [side, color] of Object.values(SIDES).entries()) {
    const [axis, sign] = [side >> 1, side & 1 ? -1 : 1];
    for (const corner of [0, 1, 3, 0, 3, 2]) {
      const place = [sign, sign * (corner & 1 ? 1 : -1), corner & 2 ? 1 : -1];
      positions.push(...size.map((length, at) => (place.at(at - axis) * length) / 2));
      colors.push(...color.map((byte) => byte / 255));
    }
  }
  const data = Buffer.from(Float32Array.from([...positions, ...colors]).buffer);
  const accessor = (byteOffset) => ({ bufferView: 0, byteOffset, componentType: 5126, count: 36, type: 'VEC3' });
  return Buffer.from(
    JSON.stringify({
      asset: { version: '2.0' },
      scenes: [{ nodes: [0] }],
      nodes: [{ name: 'block', mesh: 0 }],
      meshes: [{ primitives: [{ attributes: { POSITION: 0, COLOR_0: 1 }, material: 0 }] }],
      materials: [{ extensions: { KHR_materials_unlit: {} } }],
      accessors: [accessor(0), accessor(432)],
      bufferViews: [{ buffer: 0, byteLength: data.length }],
      buffers: [{ byteLength: data.length, uri: `data:;base64,${data.toString('base64')}` }],
    }),
  );
}

const SIDES = {
  right: [255, 0, 0],
  left: [0, 255, 255],
  top: [0, 255, 0],
  bottom: [255, 0, 255],
  front: [0, 0, 255],
  back: [255, 255, 0],
};

const pixelAt = ({ pixels, width }, x, y) => [...pixels.subarray((y * width + x) * 4).subarray(0, 4)];

/** The box around what is drawn in a square part of a picture. */
function drawnBox(picture, [left, top, side] = [0, 0, picture.width]) {
  const [columns, rows] = [[], []];
  for (let at = 0; at < side * side; at++) {
    if (pixelAt(picture, left + (at % side), top + Math.floor(at / side))[3] === 0) continue;
    columns.push(at % side);
    rows.push(Math.floor(at / side));
  }
  const [x, y] = [Math.min(...columns), Math.min(...rows)];
  const [width, height] = [Math.max(...columns) + 1 - x, Math.max(...rows) + 1 - y];
  return { width, height, margin: Math.min(x, y, side - x - width, side - y - height) };
}

describe('views', () => {
  it.each(Object.keys(SIDES))('%s faces that side', async (view) => {
    const picture = await pictureOf(block(), { view, ortho: true });
    expect(pixelAt(picture, 64, 64)).toEqual([...SIDES[view], 255]);
    const { width, height } = drawnBox(picture);
    expect(width / height).toBeCloseTo({ right: 0.5, left: 0.5, top: 4, bottom: 4, front: 2, back: 2 }[view], 0);
  });

  it('iso shows three sides of a cube equally', async () => {
    const { pixels } = await pictureOf(block([1, 1, 1]), { view: 'iso', ortho: true });
    const totals = [0, 1, 2].map((channel) => pixels.filter((value, at) => at % 4 === channel && value === 255).length);
    expect(Math.max(...totals) / Math.min(...totals)).toBeLessThan(1.04);
  });

  it('a sheet has its views at one scale, and passes that line up with them', async () => {
    const { bytes, outputs } = await renderModel(block(), { sheet: true, ortho: true, size: '256', pass: 'id' });
    const picture = await decode(bytes);
    const [top, front, right] = [
      [0, 0],
      [0, 128],
      [128, 128],
    ].map((corner) => drawnBox(picture, [...corner, 128]));
    expect([top.width, front.height, right.width]).toEqual([front.width, right.height, top.height]);
    const ids = await decode(outputs.find(({ name }) => name.endsWith('id.png')).bytes);
    expect(Math.abs(drawnBox(ids, [128, 128, 128]).width - right.width)).toBeLessThanOrEqual(2);
  });

  it('a sheet centres a short last row', async () => {
    const picture = await pictureOf(block(), { view: ['top', 'left', 'back'], ortho: true });
    expect([10, 64, 118].map((x) => pixelAt(picture, x, 96).join())).toEqual(['0,0,0,0', '255,255,0,255', '0,0,0,0']);
  });

  it('the ground shadow fits in the picture', async () => {
    expect(drawnBox(await pictureOf(block(), { ground: true })).margin).toBeGreaterThan(2);
  });
});

describe('a turntable', () => {
  it('makes numbered frames with one camera that holds them all', async () => {
    const { outputs } = await renderModel(block(), { turntable: 8, view: 'front', ortho: true, size: '128' });
    expect(outputs.map(({ name }) => name)).toEqual([...'01234567'].map((digit) => `render-00${digit}.png`));
    const frames = await Promise.all(outputs.map(({ bytes }) => decode(bytes)));
    const sides = [0, 2, 4, 6].map((index) => pixelAt(frames[index], 64, 64).slice(0, 3));
    expect(sides).toEqual([SIDES.front, SIDES.left, SIDES.back, SIDES.right]);
    const boxes = frames.map((frame) => drawnBox(frame));
    expect(new Set(boxes.map(({ height }) => height)).size).toBe(1);
    expect(Math.min(...boxes.map(({ margin }) => margin))).toBeGreaterThan(4);
  });

  it('makes a looping GIF at the right speed', async () => {
    const { bytes } = await renderModel(block(), { turntable: 6, format: 'gif', fps: 30, size: '32' });
    const { pages, loop, delay } = await sharp(bytes).metadata();
    expect([pages, loop, delay.reduce((a, b) => a + b)]).toEqual([6, 0, 200]);
  });
});

describeWithShared('a GIF of a shaded model', () => {
  it('keeps its background exact and its shades free of bands', async () => {
    const options = { ground: true, background: '#fbfcfd', size: '256' };
    const [png, gif] = await Promise.all(
      ['png', 'gif'].map((format) => pictureOf(corpus('gltf/Duck.glb'), { ...options, format })),
    );
    expect(pixelAt(gif, 0, 0)).toEqual([0xfb, 0xfc, 0xfd, 255]);
    // Dithering averages out over a few pixels, and bands do not.
    const fromAfar = ({ pixels, width, height }) =>
      sharp(pixels, { raw: { width, height, channels: 4 } })
        .resize(64)
        .png()
        .toBuffer()
        .then(decode);
    expect(difference(await fromAfar(png), await fromAfar(gif)).rms).toBeLessThan(0.6);
  });
});

describe('the command', () => {
  const render = (folder, ...flags) => ninua(['render', ...flags, '--size', '40x30'], folder);

  it('picks the format by extension, and writes to standard output', async () => {
    const folder = folderWith({ 'a.gltf': block() });
    for (const [name, format, corner] of [
      ['a.JPG', 'jpeg', new Array(4).fill(expect.closeTo(255, -1))],
      ['a.webp', 'webp', [...new Array(3).fill(expect.any(Number)), 0]],
    ]) {
      render(folder, 'a.gltf', '-o', name);
      const bytes = readFileSync(join(folder, name));
      expect([(await sharp(bytes).metadata()).format, pixelAt(await decode(bytes), 0, 0)]).toEqual([format, corner]);
    }
    const piped = render(folder, 'a.gltf', '-o', '-').bytes;
    expect(piped.equals((await renderModel(block(), { size: '40x30' })).bytes)).toBe(true);
  });

  it('writes each pass as an array and a picture, with a table of ids', () => {
    const folder = folderWith({ 'a.gltf': block() });
    render(folder, 'a.gltf', '--eye', '0,0,5', '--pass', 'depth,normal,id', '-o', 'out/a.png');
    expect(readdirSync(join(folder, 'out')).join(' ')).toBe(
      'a.depth.npy a.depth.png a.id.json a.id.npy a.id.png a.normal.npy a.normal.png a.png',
    );
    const read = (name) => readFileSync(join(folder, 'out', name));
    const [depth, normal, id] = ['depth', 'normal', 'id'].map((pass) => read(`a.${pass}.npy`));
    expect(normal.toString('latin1', 0, 128)).toMatch(
      /^\x93NUMPY..v.\{'descr': '<f4', 'fortran_order': False, 'shape': \(30, 40, 3\), \} +\n$/s,
    );
    const middle = 15 * 40 + 20;
    expect(depth.readFloatLE(128 + middle * 4)).toBeCloseTo(4.5, 4);
    expect(normal.readFloatLE(128 + middle * 12 + 8)).toBeCloseTo(1, 5);
    expect(JSON.parse(read('a.id.json'))[id.readUInt32LE(128 + middle * 4)].name).toBe('block');
  });

  it('renders the rest of a batch after a bad file, and keeps namesakes apart', () => {
    const files = { 'a/part.gltf': block(), 'bad.gltf': '{', 'b/Part.gltf': block([1, 1, 1]), 'part-2.gltf': block() };
    const folder = folderWith(files);
    const { status, stderr } = render(folder, ...Object.keys(files), 'missing.glb', '-o', 'out');
    expect(status).toBe(1);
    expect(stderr.trim().split('\n')).toEqual([
      expect.stringContaining('bad.gltf'),
      expect.stringContaining('missing.glb'),
    ]);
    expect(readdirSync(join(folder, 'out')).sort()).toEqual([
      'Part-3.render.png',
      'part-2.render.png',
      'part.render.png',
    ]);
  });
});

it('gives a batch the pictures of single jobs, and keeps nothing', async () => {
  const [models, options] = [[block(), block([1, 2, 3])], { size: '32', ground: true, shadows: true, style: 'edges' }];
  const start = memoryUsage();
  const entries = await renderModels(models, { ...options, output: folderWith() });
  expect(memoryUsage()).toEqual(start);
  for (const [index, { files }] of entries.entries())
    expect(readFileSync(files[0]).equals((await renderModel(models[index], options)).bytes)).toBe(true);
});
