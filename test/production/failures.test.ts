import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadTexture, renderModel } from 'ninua';
import { expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith, runNode, runScript } from '../support/command.js';
import { asGlb, asText, triangle } from '../support/gltf.js';
import { testScene } from '../support/pictures.js';
import { flatPng, instancedModel, modelWithImages, plainModel } from '../support/uploads.js';

/** Runs a program that has `workers`, `small` and `large`, and returns what it prints. It must end by itself. */
function outcomeOf(body, flags = []) {
  const folder = folderWith({ small: plainModel(), large: instancedModel(9_000_000) });
  const { status, stdout, stderr } = runScript(
    `import * as ninua from 'ninua';
    const workers = [];
    process.on('worker', (worker) => workers.push(worker));
    const [small, large] = ${JSON.stringify([join(folder, 'small'), join(folder, 'large')])};
    const codeOf = (job) => job.then(() => 'drawn', (error) => error.code);
    const print = (...values) => console.log(JSON.stringify(values));
    ${body}`,
    flags,
  );
  expect([status, stderr]).toEqual([0, '']);
  return JSON.parse(stdout);
}

it.each([2, 4])('fails the frame of a worker that dies, and draws the next alike on %i threads', (threads) => {
  const outcome = outcomeOf(`
    const scene = new ninua.Scene();
    const layer = ninua.createSphere(scene, { segments: 8 });
    layer.material = new ninua.Material(layer, { alphaMode: 'blend', baseColor: [1, 0, 0, 0.01] });
    for (let count = 0; count < 200; count++) layer.copyInstance(scene);
    const camera = new ninua.Camera(scene, { position: [0, 0, 1] });
    const draw = async (side) => {
      const frame = new ninua.Framebuffer(side, side);
      await ninua.render(scene, camera, frame, { threads: ${threads} });
      return Buffer.from(frame.pixels);
    };
    const [first, before] = [await draw(128), ninua.memoryUsage().bytes];
    // It dies over the tiles, which would take many minutes.
    const send = workers[0].postMessage.bind(workers[0]);
    workers[0].postMessage = (order) => {
      send(order);
      if (order.dispatch.items > 1000) setTimeout(() => workers[0].terminate(), 100);
    };
    const code = await codeOf(draw(8192));
    const [leaked, next] = [ninua.memoryUsage().bytes - before, await draw(128)];
    setImmediate(() => print(code, leaked, first.equals(next), workers.length));`);
  expect(outcome).toEqual(['WORKER_FAILED', 0, true, threads]);
});

it('fails the job whose thread dies, and does those that waited', () => {
  const outcome = outcomeOf(`
    ninua.limits.concurrentJobs = 1;
    const onProgress = ({ stage }) => stage === 'render' && workers[0].terminate();
    const jobs = [ninua.renderModel(small, { turntable: 9999 }, { onProgress }), ninua.renderModel(small, { size: '8' })];
    print(...(await Promise.all(jobs.map(codeOf))), workers.length);`);
  expect(outcome).toEqual(['WORKER_FAILED', 'drawn', 2]);
});

it('outlives a job that fills the JavaScript heap', () => {
  const outcome = outcomeOf(
    `const limits = { modelMemory: Infinity, modelWork: Infinity };
    print(await codeOf(ninua.renderModel(large, { limits })), await codeOf(ninua.renderModel(small, { size: '8' })));`,
    ['--max-old-space-size=128'],
  );
  expect(outcome).toEqual(['OUT_OF_MEMORY', 'drawn']);
});

it('ends a job thread that is stuck in a job whose time is up', () => {
  // The first thread hangs for good once it has begun its job, which is when the clock starts.
  const hang = `const { postMessage } = MessagePort.prototype;
    MessagePort.prototype.postMessage = function (message, ...rest) {
      postMessage.call(this, message, ...rest);
      if (message.kind === 'begin') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0);
    };`;
  const outcome = outcomeOf(`
    const [{ default: threads }, modules] = [await import('node:worker_threads'), await import('node:module')];
    const execArgv = ['--require', ${JSON.stringify(join(folderWith({ 'hang.cjs': hang }), 'hang.cjs'))}];
    threads.Worker = class extends threads.Worker {
      constructor(file, options) { super(file, workers.length === 0 ? { ...options, execArgv } : options); }
    };
    modules.syncBuiltinESMExports();
    const stuck = await codeOf(ninua.renderModel(small, { timeout: 0.1 }));
    print(stuck, await codeOf(ninua.renderModel(small, { size: '8' })), workers.length);`);
  expect(outcome).toEqual(['TIMEOUT', 'drawn', 2]);
});

it('needs to write nothing but its output', async () => {
  const folder = folderWith({ 'a.glb': modelWithImages([await flatPng(8)]), 'out/old.png': '' });
  const permission = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  // One thread does it all, because workers are not bound by these flags.
  const run = (output, ...grants) =>
    runNode(
      [
        permission,
        '--allow-fs-read=*',
        ...grants,
        project('dist/cli.js'),
        'render',
        'a.glb',
        '--size=32',
        '--threads=1',
        '-o',
        output,
      ],
      { cwd: folder },
    );
  expect(run('-').bytes.subarray(1, 4).toString()).toBe('PNG');
  expect(run('out/a.png', `--allow-fs-write=${join(folder, 'out')}/*`).status).toBe(0);
  expect(readdirSync(join(folder, 'out'))).toEqual(['a.png', 'old.png']);
  expect(run('b.png')).toMatchObject({ status: 1, stderr: expect.stringContaining('cannot write b.png') });
  expect(existsSync(join(folder, 'b.png'))).toBe(false);
});

it('leaves no rejection unhandled when two arrays of one node are broken', () => {
  const model = triangle((json, accessor) => {
    const attributes = { TRANSLATION: accessor([0, 0, 0], 'VEC3', { count: 9 }), SCALE: 99 };
    json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes } };
  });
  const load = `ninua.loadModel(new ninua.Scene(), Buffer.from(${JSON.stringify(asText(model))}))`;
  expect(outcomeOf(`print(await codeOf(${load}));`)).toEqual(['INVALID_FILE']);
});

it('traces a skin one of whose matrices is not a number', async () => {
  const model = triangle((json, accessor) => {
    const identity = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    Object.assign(json.meshes[0].primitives[0].attributes, {
      JOINTS_0: accessor(new Uint16Array(12), 'VEC4'),
      WEIGHTS_0: accessor([1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0], 'VEC4'),
    });
    json.nodes = [{ mesh: 0, skin: 0 }, {}, {}];
    json.skins = [{ joints: [1, 2], inverseBindMatrices: accessor([...identity, ...identity.map(() => NaN)], 'MAT4') }];
  });
  const draw = async (bytes) => (await renderModel(bytes, { size: '16', trace: 1 })).bytes;
  expect(await draw(asGlb(model))).toEqual(await draw(plainModel()));
});

it('still decodes a PNG after thousands that are cut short', async () => {
  const [scene, png] = [testScene(), await flatPng(8)];
  for (let count = 0; count < 2000; count++)
    await expect(loadTexture(scene, png.subarray(0, -24))).rejects.toThrow('cut short');
  expect((await loadTexture(scene, png)).image.width).toBe(8);
});
