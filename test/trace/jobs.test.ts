import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadEnvironment, renderModel } from 'ninua';
import { describe, expect, it } from 'vitest';
import { folderWith, ninua } from '../support/command.js';
import { describeWithProgram } from '../support/needs.js';
import { decode, difference, pictureOf, testScene } from '../support/pictures.js';

const TETRAHEDRON = 'v -1 0 1\nv 1 0 1\nv 0 0 -1\nv 0 1.5 0\nf 1 2 4\nf 2 3 4\nf 3 1 4\nf 1 3 2\n';
/** One texel of (4, 2, 0.5). */
const SKY = Buffer.concat([Buffer.from('#?RADIANCE\n\n-Y 1 +X 1\n'), Buffer.from([128, 64, 16, 131])]);
const files = () => folderWith({ 'model.obj': TETRAHEDRON, 'wire.obj': 'v 0 0 0\nv 1 1 1\nl 1 2\n', 'sky.hdr': SKY });
const HDR_JOB = [
  'render',
  'model.obj',
  '--trace',
  '2',
  '--size',
  '9x5',
  '--env',
  'sky.hdr',
  '--skybox',
  '--exposure',
  '3',
  '-o',
  'out.hdr',
];

describe('a traced job', () => {
  it('is the same from the command line, with and without the denoiser', async () => {
    const folder = files();
    const pictures = [];
    for (const denoise of [true, false]) {
      const flags = ['--trace', '4', '--bounces', '2', '--size', '48', '-o', '-', ...(denoise ? [] : ['--no-denoise'])];
      pictures.push(await decode(ninua(['render', 'model.obj', ...flags], folder).bytes));
      const fromLibrary = await pictureOf(join(folder, 'model.obj'), { trace: 4, bounces: 2, size: '48x48', denoise });
      expect(difference(pictures.at(-1), fromLibrary).largest).toBe(0);
    }
    expect(difference(pictures[0], pictures[1]).rms).toBeGreaterThan(0.5);
  });

  it("has the rasterizer's transparent background and ground shadow", async () => {
    const model = join(files(), 'model.obj');
    const [traced, drawn] = [
      await pictureOf(model, { ground: true, trace: 16 }),
      await pictureOf(model, { ground: true }),
    ];
    const alphas = ({ pixels }) => pixels.filter((_, at) => at % 4 === 3);
    const gaps = Array.from(alphas(drawn), (alpha, at) => Math.abs(alpha - traced.pixels[at * 4 + 3]));
    expect(alphas(traced).filter((alpha) => alpha > 10 && alpha < 200).length).toBeGreaterThan(500);
    expect(gaps.reduce((a, b) => a + b) / gaps.length).toBeLessThan(1);
  });

  it('keeps linear light in an .hdr file', async () => {
    const folder = files();
    expect(ninua(HDR_JOB, folder).status).toBe(0);
    const picture = await loadEnvironment(testScene(), join(folder, 'out.hdr'));
    expect([picture.width, picture.height, ...picture.read().subarray(0, 3)]).toEqual([9, 5, 12, 6, 1.5]);
  });

  it('makes sheets, turntables and data passes, and counts all their samples', async () => {
    const steps = [];
    const onProgress = ({ stage, done, total }) => stage === 'trace' && steps.push(`${done}/${total}`);
    const options = { trace: 1, size: '32x16', view: ['front', 'top'], turntable: 2, pass: 'depth', format: 'hdr' };
    const { outputs } = await renderModel(join(files(), 'model.obj'), options, { onProgress });
    expect(outputs.map(({ name }) => name).slice(0, 3)).toEqual([
      'render-000.hdr',
      'render-000.depth.npy',
      'render-000.depth.png',
    ]);
    expect(steps).toEqual(['1/4', '2/4', '3/4', '4/4']);
  });

  it('focuses on the middle of the picture unless told otherwise', async () => {
    const model = join(files(), 'model.obj');
    const blurOf = async (lens) => {
      const { pixels } = await pictureOf(model, { trace: 16, size: '64x64', view: 'front', ...lens });
      return pixels.filter((alpha, at) => at % 4 === 3 && alpha > 0 && alpha < 255).length;
    };
    const [sharp, focused, unfocused] = [
      await blurOf({}),
      await blurOf({ aperture: 0.3 }),
      await blurOf({ aperture: 0.3, focus: 1 }),
    ];
    expect(focused).toBeGreaterThan(sharp);
    expect(unfocused).toBeGreaterThan(3 * focused);
  });

  it.each([
    [{ format: 'hdr' }, 'the hdr format is for traced pictures'],
    [{ bounces: 2 }, 'bounces is for traced pictures'],
    [{ trace: 4, samples: 4 }, 'leave samples out'],
    [{ trace: 4, style: 'edges' }, 'the edges style cannot be traced'],
    [{ trace: 0.5 }, 'trace must be a whole number above 0'],
  ])('refuses %j', (options, message) => expect(renderModel('unread.glb', options)).rejects.toThrow(message));

  it('draws a model of lines as the rasterizer does', async () => {
    const [wire, options] = [join(files(), 'wire.obj'), { size: '48x48', lineWidth: 3 }];
    expect(
      difference(await pictureOf(wire, { ...options, trace: 64 }), await pictureOf(wire, options)).rms,
    ).toBeLessThan(2);
  });
});

describeWithProgram('convert')('ImageMagick', () => {
  it('reads the same light from an .hdr file', () => {
    const folder = files();
    ninua([...HDR_JOB, '--exposure', '0.125'], folder);
    const format = '%w %h %[fx:p{0,0}.r] %[fx:p{0,0}.g] %[fx:p{0,0}.b]';
    const { stdout } = spawnSync('convert', ['hdr:-', '-format', format, 'info:'], {
      input: readFileSync(join(folder, 'out.hdr')),
    });
    expect(
      stdout
        .toString()
        .split(' ')
        .map((value) => Number(Number(value).toFixed(3))),
    ).toEqual([9, 5, 0.5, 0.25, 0.063]);
  });
});
