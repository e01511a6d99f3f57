import { readFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { limits, memoryUsage, renderModel } from 'ninua';
import { afterEach, describe, expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith, ninua, runScript } from '../support/command.js';
import { asGlb, triangle } from '../support/gltf.js';
import { BOUND_GEOMETRY, binaryStlOf, bytesOf, collada, objOf, prism } from '../support/models.js';
import { flatPng, instancedModel, modelWithImages, plainModel, pngStating } from '../support/uploads.js';

const defaults = { ...limits };
afterEach(() => void Object.assign(limits, defaults));

const facet = [
  [0, 0, 0],
  [1, 0, 0],
  [0, 0, 1],
];
const chain = (length, children) =>
  asGlb(
    triangle((json) => {
      json.nodes = [...Array.from({ length }, (_, index) => ({ children: children(index + 1) })), { mesh: 0 }];
    }),
  );
const zeros = (count, copies) =>
  asGlb(
    triangle((json, accessor) => {
      for (let copy = 0; copy < copies; copy++) {
        const POSITION = accessor([0, 0, 0], 'VEC3', { count, bufferView: undefined });
        json.meshes[0].primitives.push({ attributes: { POSITION } });
      }
    }),
  );
const refusal = (name) => ({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining(`"${name}" limit`) });

describe('a limit admits its own value, and refuses one more', async () => {
  const textured = modelWithImages([await flatPng(8), await flatPng(4)]);
  const ply = `ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z
element face 2\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 0 2 1\n`;
  const nested = collada({ nodes: '<node>'.repeat(20) + BOUND_GEOMETRY + '</node>'.repeat(20) });
  const instanced = collada({ nodes: `<node>${BOUND_GEOMETRY}</node>`.repeat(5) });
  it.each([
    ['fileBytes', 'a file', plainModel().length, plainModel()],
    ['triangles', 'STL', 3, binaryStlOf([facet, facet, facet])],
    ['triangles', 'OBJ', 20, objOf(prism(6))],
    ['triangles', 'PLY', 2, ply],
    ['triangles', 'glTF instances', 50, instancedModel(50)],
    ['triangles', 'COLLADA instances', 10, instanced],
    ['nesting', 'glTF', 31, chain(30, (next) => [next])],
    ['nesting', 'XML', 27, nested],
    ['imageSide', 'a texture', 8, textured],
    ['imagePixels', 'all textures', 80, textured],
    ['unpackedBytes', 'all arrays', 3 * 30 * 12, zeros(30, 3)],
    ['unpackedBytes', 'an archive', collada().length, zipSync({ 'a.dae': bytesOf(collada()) })],
    ['pictureSide', 'a picture', 24, plainModel()],
    ['picturePixels', 'a picture', 24 * 16, plainModel()],
    ['frames', 'a turntable', 3, plainModel()],
    ['outputPixels', 'a turntable', 24 * 16 * 3, plainModel()],
  ])('%s of %s', async (name, _, value, file) => {
    const [job, before] = [() => renderModel(bytesOf(file), { size: '24x16', turntable: 3 }), memoryUsage()];
    limits[name] = value - 1;
    await expect(job()).rejects.toMatchObject(refusal(name));
    expect(memoryUsage()).toEqual(before);
    limits[name] = value;
    expect((await job()).outputs).toHaveLength(3);
  });
});

it('refuses small files that ask for gigabytes, by default and in little memory', async () => {
  const large = await pngStating(16_000, 16_000);
  const files = {
    imageSide: modelWithImages([await pngStating(60_000, 60_000)]),
    imagePixels: modelWithImages([large, large, large]),
    unpackedBytes: zeros(300_000_000, 1),
    triangles: zeros(9_000_000_000, 1),
    instances: instancedModel(11_000_000),
    nesting: collada({ nodes: '<node>'.repeat(100_001) }),
  };
  const doubling = chain(60, (next) => (next < 60 ? [next, next + 1] : [next]));
  const folder = folderWith({ ...files, doubling });
  const { stdout, stderr } = runScript(`
    import { renderModel } from 'ninua';
    const errors = [];
    for (const name of ${JSON.stringify([...Object.keys(files), 'doubling'])})
      errors.push(await renderModel(${JSON.stringify(folder)} + '/' + name, { timeout: 300, threads: 2 }).catch(({ code, message }) => ({ code, message })));
    console.log(JSON.stringify({ errors, megabytes: process.resourceUsage().maxRSS / 1024 }));`);
  expect(stderr).toBe('');
  const { errors, megabytes } = JSON.parse(stdout);
  expect(errors).toEqual([...Object.keys(files), 'triangles'].map(refusal));
  expect(megabytes).toBeLessThan(300);
});

it('reports a full heap, frees it, and does the next job', async () => {
  const [before, large] = [memoryUsage(), await pngStating(16_384, 16_384)];
  Object.assign(limits, { imagePixels: Infinity, modelMemory: Infinity, modelWork: Infinity });
  const { bytes } = await renderModel(plainModel(), { size: '16' });
  await expect(renderModel(modelWithImages([large, large, large, large]))).rejects.toMatchObject({
    code: 'OUT_OF_MEMORY',
    message: expect.stringContaining('the heap is full'),
  });
  expect(memoryUsage()).toEqual(before);
  expect((await renderModel(plainModel(), { size: '16' })).bytes).toEqual(bytes);
});

it('refuses a transform that overflows', async () => {
  const model = asGlb(triangle((json) => Object.assign(json.nodes[0], { scale: [1, 1e308, 1] })));
  await expect(renderModel(model, { size: '8', ground: true })).rejects.toMatchObject({ code: 'INVALID_MESH' });
});

it('takes limits on the command line, and no misspelt one anywhere', () => {
  const folder = folderWith({ 'a.glb': instancedModel(5) });
  const run = (...args) => ninua([...args, 'a.glb'], folder);
  for (const command of ['render', 'info']) {
    const { status, stderr } = run(command, '--limit', 'triangles=4', '--limit=file-bytes=1e6');
    expect([status, stderr]).toEqual([1, expect.stringContaining('is 5, over the "triangles" limit of 4')]);
  }
  expect(run('info', '--limit', 'triangles=5').status).toBe(0);
  expect(run('info', '--limit', 'triangle=5')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"triangles"'),
  });
  expect(run('info', '--limit', 'triangles').status).toBe(2);
  expect(() => Object.assign(limits, { triangle: 5 })).toThrow(TypeError);
});

it('has every limit and error code in the manual', () => {
  const page = readFileSync(project('docs/production.md'), 'utf8').replace(/ +/g, ' ');
  for (const [name, value] of Object.entries(defaults))
    expect(page).toContain(`| \`${name}\` | ${value.toLocaleString('en')} |`);
  const codes = readFileSync(project('src/errors.ts'), 'utf8').match(/(?<=\| ')\w+/g);
  for (const code of codes) expect(page).toContain(`| \`${code}\` |`);
});
