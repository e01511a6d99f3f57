import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { inspectModel, limits, loadModel, Mesh, renderModel } from 'ninua';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { atCorners, load, rounded } from '../support/models.js';
import { corpus, describeWithShared } from '../support/needs.js';
import { draw, square, squareCamera, testScene, toByte } from '../support/pictures.js';

/** In millimetres, of the exact surfaces, by `bounding -optimal -noTriangulation` in Open CASCADE 7.6's native DRAW. */
const BOUNDS = {
  'cube-in.step': [0, 0, 0, 1000, 1000, 1000],
  'screw.step': [-27.8197, -10.8263, -34.5637, -7.9765, 9.1737, 7.7315],
  'io1-cm-214.stp': [0, -44, -44, 31, 44, 44],
  'STS3215_03a.step': [-22.7, -12.4, -19.4, 22.7, 12.4, 20.2],
  'as1-oc-214.stp': [-10, 0, -4, 190, 150, 80],
  'dm1-id-214.stp': [0, -27, 0, 50, 60, 100],
  'hammer.iges': [-10939.27, 17053.24, -13714.2, 2239.52, 21342.96, 24717.18],
};
const bytesOf = (name) => readFileSync(corpus('step', name));

describeWithShared('STEP and IGES', () => {
  test.each(Object.entries(BOUNDS))('%s has the bounds of its surfaces', async (name, expected) => {
    const { bounds, format, warnings } = await inspectModel(bytesOf(name), { up: 'y' });
    const size = Math.max(...[0, 1, 2].map((axis) => expected[axis + 3] - expected[axis]));
    const gaps = [...bounds.min, ...bounds.max].map((metres, at) => Math.abs(metres * 1000 - expected[at]));
    expect([format, warnings]).toEqual([name.endsWith('iges') ? 'iges' : 'step', []]);
    expect(Math.max(...gaps) / size).toBeLessThan(1e-3);
  });

  test('an assembly has its names and colours, and shares its parts', async () => {
    const { model, meshes } = await load(gzipSync(bytesOf('as1-oc-214.stp')));
    const nuts = meshes.filter(({ name }) => name === 'nut');
    expect([meshes.length, new Set(meshes.map(({ positions }) => positions)).size, nuts.length]).toEqual([18, 5, 8]);
    expect(nuts.map(({ material }) => material.baseColor.slice(0, 3))).toEqual(Array(8).fill([1, 0, 0]));
    expect(new Set(nuts.map((nut) => String(rounded(nut.parents[0].bounds.min)) + rounded(nut.bounds.min))).size).toBe(
      8,
    );
    expect(model.findAll(({ name }) => name === 'l-bracket-assembly')).toHaveLength(2);
  });

  test('a cube has its twelve edges and its sRGB colour, with Windows line ends and a byte order mark', async () => {
    const { mesh, material } = await load(`\ufeff${bytesOf('cube-in.step').toString().replace(/\r?\n/g, '\r\n')}`);
    expect([mesh.edges.length / 2, Math.round(toByte(material.baseColor[0]))]).toEqual([12, 204]);
  });

  test("a flange's rim stays within 0.3 of 1024 pixels of its circle", async () => {
    const { mesh } = await load(bytesOf('io1-cm-214.stp'));
    const rim = atCorners(mesh, 'positions').filter(([, y, z]) => Math.abs(Math.hypot(y, z) - 44) < 1e-3);
    const angles = rim.map(([, y, z]) => Math.atan2(y, z)).sort((a, b) => a - b);
    const widest = Math.max(...angles.slice(1).map((angle, at) => angle - angles[at]));
    expect(rim.length).toBeGreaterThan(100);
    expect((44 * (1 - Math.cos(widest / 2))) / 88).toBeLessThan(0.3 / 1024);
  });

  test.each([
    ['SURFACE_STYLE_TRANSPARENT(0.4)', 'its transparent surfaces are drawn opaque'],
    ["GEOMETRIC_CURVE_SET('',(#12))", 'its curves and points are left out'],
    ["DOCUMENT_FILE('lid; 2.stp','','',$,'',$)", 'the part in the file "lid; 2.stp" is left out'],
  ])('%s is a warning', async (entity, warning) => {
    const text = bytesOf('cube-in.step').toString().replace('DATA;', `$& /* it's; */ #9999 = ${entity};`);
    expect((await load(text)).warnings.join()).toContain(warning);
  });

  test('a broken file names its line, and a broken entity is a warning', async () => {
    const text = bytesOf('cube-in.step').toString();
    await expect(load(text.slice(0, 3000))).rejects.toMatchObject({
      code: 'INVALID_FILE',
      message: expect.stringMatching(/line \d+: /),
    });
    await expect(load(text.replace(/(CARTESIAN_POINT\('',\()0\./, '$1 1.E+308'))).rejects.toThrow(/too large in "#\d+/);
    expect((await load(text.replace(/#30 = .*\r?\n/, ''))).warnings.join()).toMatch(/Unresolved Reference/);
  });

  test('a large file is read from an archive too', async () => {
    const defaults = { ...limits };
    onTestFinished(() => void Object.assign(limits, defaults));
    // As much for each byte as a file of many megabytes has.
    for (const name of ['budgetBytes', 'modelWork', 'modelMemory']) limits[name] /= 100;
    expect((await load(gzipSync(bytesOf('as1-oc-214.stp')))).meshes).toHaveLength(18);
  });

  test('Open CASCADE is stopped after a minute', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const outcome = load(bytesOf('Handle_SO101.step')).catch(({ message }) => message);
    while (vi.getTimerCount() === 0) await new Promise(setImmediate);
    vi.advanceTimersByTime(60_000);
    expect(await outcome).toMatch(/has not finished after 60 s.*modelWork/);
  });

  test('it obeys a timeout, a signal and the limit on memory', async () => {
    const slow = corpus('step/Handle_SO101.step');
    await expect(renderModel(slow, { timeout: 0.5, size: '64x64' })).rejects.toMatchObject({ code: 'TIMEOUT' });
    await expect(loadModel(testScene(), slow, { signal: AbortSignal.timeout(300) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
    const { modelMemory, modelWork } = limits;
    onTestFinished(() => void Object.assign(limits, { modelMemory, modelWork }));
    limits.modelWork = 1e8;
    await expect(load(bytesOf('Handle_SO101.step'))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    limits.modelWork = modelWork;
    limits.modelMemory = 5e7;
    await expect(load(bytesOf('SW_Kailh_Choc_V1.stp'))).rejects.toThrow(/decoder memory.*modelMemory/);
  });
});

describe("a mesh's own edges", () => {
  test('are what the edges style draws', async () => {
    const scene = testScene();
    square(scene, { baseColor: 'white', unlit: true }, { edges: [0, 2] }).scale = 0.5;
    const { pixels } = await draw(scene, squareCamera(scene), 64, {
      style: 'edges',
      background: 'white',
      lineWidth: 3,
    });
    expect([pixels[(32 * 64 + 32) * 4] < 100, pixels[(16 * 64 + 32) * 4] < 100]).toEqual([true, false]);
  });

  test('must be pairs of its vertices', () => {
    expect(() => new Mesh(testScene(), { positions: Array(9).fill(0), edges: [0, 3] })).toThrow(/edges/);
  });
});
