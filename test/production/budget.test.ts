import { Camera, Framebuffer, limits, loadModel, memoryUsage, render, renderModel, Scene } from 'ninua';
import { afterEach, describe, expect, it } from 'vitest';
import { blackPng, COSTLY, costlyFile } from '../../bench/support/costly-files.js';
import { randomFrom } from '../../bench/support/mutations.js';
import { modelWithImages, plainModel } from '../support/uploads.js';

const defaults = { ...limits };
afterEach(() => void Object.assign(limits, defaults));

/** The message of the refusal, or 'drawn'. */
function outcomeOf({ files, options = {} }, more = {}) {
  const resolve = (name) => files[name];
  return renderModel(files.model, { size: '16', threads: 1, ...options, ...more }, { resolve }).then(
    () => 'drawn',
    ({ code, message }) => `${code}: ${message}`,
  );
}
const REFUSED = /^LIMIT_EXCEEDED: .*"model(Work|Memory)" limit of \d+; raise it with --limit model\1=N/;

/** The least value of a limit, to a hundredth, at which a job is drawn. */
async function needed(name, file, more = {}) {
  let [low, high] = [1e4, defaults[name]];
  while (high > low * 1.01) {
    limits[name] = Math.round(Math.sqrt(low * high));
    if ((await outcomeOf(file, more)) === 'drawn') high = limits[name];
    else low = limits[name];
  }
  limits[name] = defaults[name];
  return { low, high };
}

describe('a file under a megabyte that asks for a great deal', () => {
  // A file is refused when its budget is spent, so a smaller one keeps this quick. The benchmark has the defaults.
  it.each(Object.keys(COSTLY))('is refused for its %s, and leaves nothing behind', async (kind) => {
    const [file, before] = [await costlyFile(kind, COSTLY[kind][0] / 8), memoryUsage()];
    Object.assign(limits, { modelWork: defaults.modelWork / 32, modelMemory: defaults.modelMemory / 32 });
    expect(await outcomeOf(file)).toMatch(REFUSED);
    expect(memoryUsage()).toEqual(before);
  });
});

it.each(['instances', 'blended layers', 'sparse vertices', 'one large texture', 'shared nodes'])(
  'the default limits refuse the file of %s',
  async (kind) => expect(await outcomeOf(await costlyFile(kind))).toMatch(REFUSED),
);

it.each([
  ['modelWork', 'layers of small triangles', 3],
  ['modelMemory', 'layers of lines', 2],
  ['modelMemory', 'small textures', 40],
])('%s refuses %s at the same count on any number of threads', async (name, kind, count) => {
  const [file, size] = [await costlyFile(kind, count), '64'];
  const { low, high } = await needed(name, file, { size });
  const outcomes = [];
  for (const limit of [low >> 2, low, high]) {
    limits[name] = limit;
    outcomes.push(await outcomeOf(file, { size }));
    for (const threads of [2, 5]) expect(await outcomeOf(file, { size, threads })).toBe(outcomes.at(-1));
  }
  expect(outcomes).toEqual([expect.stringMatching(REFUSED), expect.stringMatching(REFUSED), 'drawn']);
});

describe('a budget', () => {
  const random = randomFrom(1);
  const padding = (length) => Buffer.from(Array.from({ length }, () => random(256)));

  it('grows with the bytes that a model holds', async () => {
    // 512x512 texels take 1.4 MB with their smaller levels, and another 1 MB while they are decoded.
    Object.assign(limits, { modelMemory: 1e6, budgetBytes: 10_000 });
    const ofSize = (length) => ({
      files: { model: modelWithImages([Buffer.concat([blackPng(512), padding(length)])]) },
    });
    expect(await outcomeOf(ofSize(15_000))).toMatch(REFUSED);
    expect(await outcomeOf(ofSize(45_000))).toBe('drawn');
  });

  it('grows with each side file, but not with one file under several names', async () => {
    Object.assign(limits, { modelMemory: 1e6, budgetBytes: 10_000 });
    const maps = ['map_Kd', 'map_Ks', 'map_Ke', 'map_Ns'];
    const model = Buffer.from('mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1');
    const library = Buffer.from(`newmtl a\nnorm large.png\n${maps.map((map, at) => `${map} ${at}.png\n`).join('')}`);
    const withImages = (imageOf) => {
      const images = Object.fromEntries(maps.map((_, at) => [`${at}.png`, imageOf()]));
      return { files: { model, 'a.mtl': library, 'large.png': blackPng(512), ...images } };
    };
    const padded = () => Buffer.concat([blackPng(1), padding(12_000)]);
    const same = padded();
    expect(await outcomeOf(withImages(padded))).toBe('drawn');
    expect(await outcomeOf(withImages(() => same))).toMatch(REFUSED);
  });

  it('holds for each frame and view, not for all together', async () => {
    const file = await costlyFile('blended layers', 200);
    limits.modelWork = (await needed('modelWork', file, { size: '32' })).high * 2;
    expect(await outcomeOf(file, { size: '32', turntable: 12 })).toBe('drawn');
  });

  it('does not count what a program does with a model, nor how it draws it', async () => {
    limits.modelWork = 1e6;
    const scene = new Scene();
    const model = await loadModel(scene, plainModel());
    for (let copy = 0; copy < 1000; copy++) model.children[0].copyInstance(model);
    const camera = new Camera(scene, { position: [0.3, 0.3, 2] });
    expect((await render(scene, camera, new Framebuffer(32, 32))).visible).toBe(true);
    scene.destroy();
  });
});

describe('the limit on blended layers', () => {
  it.each([
    [10, 4],
    [10, 1],
    [10, 16],
    [17_000, 4],
  ])('admits %i with %i samples, and refuses one more', async (layers, samples) => {
    const file = await costlyFile('blended layers', layers);
    const options = { size: '8', samples };
    limits.blendedLayers = layers - 1;
    expect(await outcomeOf(file, options)).toContain(`"blendedLayers" limit of ${layers - 1}`);
    limits.blendedLayers = layers;
    expect(await outcomeOf(file, options)).toBe('drawn');
  });
});
