import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { inspect } from 'node:util';
import { limits, renderModel } from 'ninua';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { project } from '../../bench/support/places.js';
import { deadlineFor } from '../../src/jobs/deadline.ts';
import { folderWith, ninua, runNode, runScript } from '../support/command.js';
import { asGlb, texturedTriangle } from '../support/gltf.js';
import { describeIf } from '../support/needs.js';
import { flatPng, instancedModel, plainModel } from '../support/uploads.js';

it('draws small jobs beside one that never ends and is larger than the budget', async () => {
  const { heapBudget } = limits;
  onTestFinished(() => void Object.assign(limits, { heapBudget }));
  limits.heapBudget = 1e6;
  const controller = new AbortController();
  let slow: Promise<unknown>;
  await new Promise((isDrawing) => {
    const hooks = { signal: controller.signal, onProgress: ({ stage }) => stage === 'trace' && isDrawing() };
    slow = renderModel(plainModel(), { size: '600', trace: 65_536 }, hooks);
  });
  await Promise.all([1, 2, 3].map(() => renderModel(plainModel(), { size: '8' })));
  controller.abort('still going');
  await expect(slow).rejects.toBe('still going');
});

it("stops a job's clock while it waits for others", async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { start, signal } = deadlineFor('a.glb', 2, undefined);
  vi.advanceTimersByTime(9000);
  const place = start({ reserve: async () => void vi.advanceTimersByTime(9000), stall() {} });
  vi.advanceTimersByTime(1500);
  await place.reserve(1);
  vi.advanceTimersByTime(499);
  expect(signal.aborted).toBe(false);
  vi.advanceTimersByTime(1);
  expect(signal.reason.code).toBe('TIMEOUT');
});

it('keeps the limits of one call from the others', async () => {
  const [model, before] = [instancedModel(50), { ...limits }];
  const outcomeOf = (options) =>
    renderModel(model, { size: '8', ...options }).then(
      () => 'drawn',
      ({ message }) => message,
    );
  const calls = [
    { limits: { triangles: 49 } },
    {},
    { limits: { triangles: 50 } },
    { limits: { triangles: 9 }, threads: 1 },
    { threads: 1 },
    { limits: { pictureSide: 7 } },
    { limits: { frames: 200_000 }, turntable: 150_000, timeout: 0.001 },
    { limits: { triangle: 5 } },
    { limits: { concurrentJobs: 5 } },
  ];
  const expected = [
    /limit of 49/,
    /drawn/,
    /drawn/,
    /limit of 9/,
    /drawn/,
    /limit of 7/,
    /timeout/,
    /unknown/,
    /unknown/,
  ];
  expect(await Promise.all(calls.map(outcomeOf))).toEqual(expected.map((each) => expect.stringMatching(each)));
  expect(limits).toEqual(before);
});

it.each([
  ['a job thread', 'renderModel(model, { size: String(side), samples: 1 }).then(({ bytes }) => bytes)'],
  ['the calling thread', 'frameOf(side)'],
])('gives the memory of a large picture on %s back, and draws on as before', (_, picture) => {
  const { status, stdout, stderr } = runScript(`
    import { Camera, Framebuffer, loadModel, render, renderModel, Scene } from 'ninua';
    const [wait, repeat] = [setTimeout, setInterval];
    globalThis.setTimeout = (call, delay) => wait(call, delay === 10_000 ? 10 : delay);
    globalThis.setInterval = (call) => repeat(call, 10);
    const [model, scene] = [Buffer.from('v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nf 1 2 3'), new Scene()];
    await loadModel(scene, model);
    async function frameOf(side) {
      const frame = new Framebuffer(side, side);
      const part = await loadModel(scene, model, { center: true, normalize: true });
      await render(scene, new Camera(scene, { position: [0, 0, 3] }), frame, { samples: 1, threads: 2 });
      part.destroy();
      return frame.pixels;
    }
    const draw = async (side) => Buffer.from((await ${picture}).slice(0, 1e5));
    const [first, before] = [await draw(64), process.memoryUsage.rss()];
    await draw(7500);
    const peak = process.resourceUsage().maxRSS * 1024;
    while (process.memoryUsage.rss() > before + 100e6) await new Promise((resume) => wait(resume, 20));
    console.log(peak > before + 300e6, Buffer.compare(first, await draw(64)));`);
  expect([status, stdout, stderr]).toEqual([0, 'true 0\n', '']);
});

describe('a command that lacks memory says so in one line', () => {
  it.each(['render', 'info'])("%s, when JavaScript's is full", (command) => {
    const cwd = folderWith({ 'a.gltf': `{"asset":{"version":"2.0"},"extras":[${'[{}],'.repeat(7e5)}0]}` });
    const { status, stderr } = runNode(['--max-old-space-size=24', project('dist/cli.js'), command, 'a.gltf'], { cwd });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^ninua: a\.gltf: .*--max-old-space-size.*\n$/)]);
  });

  describeIf(process.platform === 'linux', 'Linux')('under ulimit -v', () => {
    it.each([[[]], [['--timeout=99']]])('with the flags %j', (flags) => {
      const cwd = folderWith({ 'a.glb': plainModel() });
      const command = [process.execPath, project('dist/cli.js'), 'render', 'a.glb', ...flags];
      const { status, stderr } = spawnSync('sh', ['-c', 'ulimit -v 3000000; exec "$@"', 'sh', ...command], { cwd });
      expect([status, String(stderr)]).toEqual([1, expect.stringMatching(/^ninua: .*address space.*ulimit -v.*\n$/)]);
      expect(readdirSync(cwd)).toEqual(['a.glb']);
    });
  });
});

describe('an address with secrets', () => {
  it('logs in, for side files too, and shows none of them when it fails', async () => {
    const files = { '/a.glb?key=secret': asGlb(texturedTriangle('a.png')), '/a.png': await flatPng(2) };
    const server = createServer(({ url, headers }, response) => {
      if (url.startsWith('/moved')) return response.writeHead(302, { location: 'http://[' }).end();
      const isKnown = headers.authorization === `Basic ${Buffer.from('user:secret@é').toString('base64')}`;
      response.writeHead(isKnown ? 200 : 401).end(isKnown ? files[url] : '');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const at = (password, path) =>
      new URL(`http://user:${password}@127.0.0.1:${server.address().port}${path}?key=secret`);
    expect((await renderModel(at('secret%40é', '/a.glb'), { size: '8' })).warnings).toEqual([]);
    const failing = [
      [at('wrong-secret', '/a.glb'), /answered 401/],
      [at('secret', '/moved'), /download failed/],
      [at('secret', '/a.glb').href, /a\.glb: no such file/],
    ];
    for (const [source, message] of failing) {
      const error = await renderModel(source, { threads: 1 }).catch((thrown) => thrown);
      expect(error.message).toMatch(message);
      expect(source instanceof URL ? inspect(error, { depth: 9 }) : error.message).not.toContain('secret');
    }
  });

  it.each(['http://user:secret@127.0.0.1/a.png?key=secret', 'a.png?key=secret'])(
    'is not shown in a warning: %s',
    (uri) => {
      const { stderr } = ninua(['render', 'a.glb', '--size=8'], folderWith({ 'a.glb': asGlb(texturedTriangle(uri)) }));
      expect([/warning.*a\.png/.test(stderr), stderr.includes('secret')]).toEqual([true, false]);
    },
  );
});
