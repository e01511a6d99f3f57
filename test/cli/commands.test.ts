import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Framebuffer, renderModel } from 'ninua';
import { describe, expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith, ninua } from '../support/command.ts';
import { asGlb, texturedTriangle, triangle } from '../support/gltf.ts';
import { decode } from '../support/pictures.ts';

const model = asGlb(triangle());
const withMaterial = (material) => asGlb(triangle((json) => Object.assign(json, { materials: [material] })));

describe('render', () => {
  it('writes NAME.render.png, 1024 square, with the model filling the middle', async () => {
    const folder = folderWith({ 'models/My Part.GLB': model });
    expect(ninua(['render', 'models/My Part.GLB'], folder)).toMatchObject({
      status: 0,
      stdout: 'My Part.render.png\n',
      stderr: '',
    });
    const { width, height, pixels } = await decode(readFileSync(join(folder, 'My Part.render.png')));
    const box = [Infinity, Infinity, 0, 0];
    for (let pixel = 0; pixel < width * height; pixel++) {
      const [x, y] = [pixel % width, Math.floor(pixel / width)];
      if (pixels[pixel * 4 + 3] > 0)
        box.splice(0, 4, Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), Math.max(box[3], y));
    }
    expect([width, height]).toEqual([1024, 1024]);
    expect(Math.max(box[2] - box[0], box[3] - box[1]) / 1024).toBeCloseTo(0.88, 1);
    expect(Math.max(Math.abs(box[0] + box[2] - 1023), Math.abs(box[1] + box[3] - 1023))).toBeLessThan(24);
  });

  it('gives the bytes of renderModel, with flags in either form and negative numbers', async () => {
    const folder = folderWith({ 'a.glb': model });
    const options = {
      size: '40x30',
      eye: [-1, -0.5, 3],
      target: [0.2, 0.2, 0],
      fov: 30,
      background: '#204060',
      tone: 'aces',
      exposure: 2,
      samples: 1,
    };
    const expected = Buffer.from((await renderModel(model, options)).bytes);
    const flags = Object.entries(options).map(([name, value]) => [`--${name}`, String(value)]);
    for (const args of [flags.flat(), flags.map((pair) => pair.join('='))])
      expect(ninua(['render', 'a.glb', '-o', '-', ...args], folder).bytes).toEqual(expected);
  });

  it('takes colours without their #, and lists with spaces or a last comma', async () => {
    const options = {
      size: '40',
      style: 'edges',
      lineColor: '#ff0000',
      color: 0x2194ce,
      background: '#fff',
      fog: [1, 4],
      view: ['front', 'iso'],
    };
    const args = [
      '--size=40',
      '--style=edges',
      '--line-color=FF0000',
      '--color=0x2194ce',
      '--background= fff',
      '--fog=1 4',
      '--view=front, Iso,',
    ];
    expect(ninua(['render', 'a.glb', '-o', '-', ...args], folderWith({ 'a.glb': model })).bytes).toEqual(
      Buffer.from((await renderModel(model, options)).bytes),
    );
  });

  it('tells where the time went', () => {
    const { stderr } = ninua(['render', 'a.glb', '--size', '8', '--timings'], folderWith({ 'a.glb': model }));
    expect(stderr).toMatch(
      /^ninua: a.glb: read \d+ ms, parse \d+ ms, .*render \d+ ms, encode \d+ ms, write \d+ ms; \d+ ms since/,
    );
  });

  it('puts an orbit where the same eye would be', async () => {
    const common = { size: '32', target: [0.3, 0.3, 0] };
    const [a, b] = await Promise.all(
      [{ orbit: [30, 60, 4] }, { eye: [0.3 + Math.sqrt(3), 2.3, 3] }].map((camera) =>
        renderModel(model, { ...common, ...camera }),
      ),
    );
    expect(a.bytes).toEqual(b.bytes);
  });

  it('never writes over a file that the job read, under any name', async () => {
    const png = Buffer.from(await new Framebuffer(1, 1).encode('png'));
    const folder = folderWith({ 'a.glb': asGlb(texturedTriangle('a.png')), 'a.png': png });
    symlinkSync('a.png', join(folder, 'link.png'));
    for (const output of ['a.png', './link.png']) {
      expect(ninua(['render', 'a.glb', '--size', '8', '-o', output], folder)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('this job reads that file'),
      });
    }
    expect([readFileSync(join(folder, 'a.png')), readdirSync(folder).sort()]).toEqual([
      png,
      ['a.glb', 'a.png', 'link.png'],
    ]);
  });

  it('prints warnings, and fails on them when strict, keeping the old picture', () => {
    const folder = folderWith({ 'a.glb': asGlb(texturedTriangle('gone\u001b[2J\n.png')), 'out.png': 'old' });
    expect(ninua(['render', 'a.glb', '--size', '8', '--strict', '-o', 'out.png'], folder).status).toBe(1);
    expect(readFileSync(join(folder, 'out.png'), 'utf8')).toBe('old');
    const { status, stderr } = ninua(['render', 'a.glb', '--size', '8'], folder);
    expect([status, stderr]).toEqual([0, 'ninua: warning: a.glb: texture "gone\\u001b[2J\\n.png": no such file\n']);
  });
});

describe('bad input gives one line and no picture', () => {
  const files = {
    'a.glb': model,
    'empty.glb': '',
    'short.glb': model.subarray(0, 100),
    'notes.txt': 'hello\n',
    'bare.gltf': '{"asset":{"version":"2.0"}}',
    'clear.glb': withMaterial({ alphaMode: 'BLEND', pbrMetallicRoughness: { baseColorFactor: [1, 1, 1, 0] } }),
    'folder.glb/x': '',
  };
  it.each([
    ['missing.glb', 'missing.glb: no such file'],
    ['folder.glb', 'folder.glb: it is a folder'],
    ['empty.glb', 'empty.glb: the file is empty'],
    ['short.glb', 'short.glb: the file is truncated'],
    ['notes.txt', 'notes.txt: not a model in a known format'],
    ['bare.gltf', 'bare.gltf: there is nothing to draw'],
    ['clear.glb --size 32', 'wholly transparent'],
    ['a.glb --size 32 --view back', 'point away from the camera'],
    ['a.glb --size 32 --eye 0,0,5 --target 0,0,9 --skybox', 'behind the camera'],
    ['a.glb --size 32 --eye 50,0,5 --target 50,0,0', "outside the camera's view"],
    ['a.glb --env a.glb', 'a.glb: not a Radiance'],
    ['a.glb --colour red', 'unknown flag "--colour"'],
    ['a.glb --size', '--size needs a value'],
    ['a.glb --size big', 'size must be like 800x600'],
    ['a.glb --size 99999x5', 'over the "pictureSide" limit'],
    ['a.glb --fov wide', '--fov must be a number'],
    ['a.glb --samples 2', 'samples must be one of 1, 4'],
    ['a.glb --eye 1,2', 'eye must be 3 finite numbers'],
    ['a.glb --background blurple', 'must be a CSS colour'],
    ['a.glb --fog 4,1', 'fog must be a near distance and then a farther one, not [4, 1]'],
    ['a.glb --sheet --size 1', '1x1 is too small for 4 views'],
    ['a.glb -o a.tiff', 'output must be named'],
    ['a.glb --size 8 -o a.glb/x.png', 'cannot write a.glb/x.png'],
  ])('%s', (args, message) => {
    const folder = folderWith(files);
    const { status, stdout, stderr } = ninua(['render', ...args.split(' ')], folder);
    expect([status > 0, stdout, stderr.split('\n')]).toEqual([true, '', [expect.stringContaining(message), '']]);
    expect(readdirSync(folder)).toHaveLength(Object.keys(files).length);
  });
});

it('info prints JSON or a table', () => {
  const folder = folderWith({
    'a.glb': asGlb(triangle((json) => json.nodes.push({ mesh: 0, translation: [0, 0, -2] }))),
  });
  expect(JSON.parse(ninua(['info', 'a.glb', '--json'], folder).stdout)).toMatchObject({
    triangles: 2,
    vertices: 6,
    bounds: { min: [0, 0, -2], max: [1, 1, 0] },
    warnings: [],
  });
  expect(ninua(['info', 'a.glb', '--up', 'z'], folder).stdout).toMatch(
    /^size +1 x 1 x 2 m\nup +z\nunit +m\narea +1 m²\nclosed +no\n/,
  );
  expect(existsSync(join(folder, 'a.render.png'))).toBe(false);
});

it('has a version, and help with examples', () => {
  expect(ninua(['--version']).stdout.trim()).toBe(JSON.parse(readFileSync(project('package.json'), 'utf8')).version);
  for (const args of [['--help'], ['render', '-h']])
    expect(ninua(args)).toMatchObject({ status: 0, stdout: expect.stringContaining('Examples:\n  ninua render') });
  expect(ninua(['draw'])).toMatchObject({ status: 2, stderr: expect.stringContaining('unknown command "draw"') });
});
