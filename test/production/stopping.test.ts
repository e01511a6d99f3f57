import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Framebuffer, memoryUsage, render, renderModel, renderModels } from 'ninua';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith, ninua } from '../support/command.js';
import { asGlb, texturedTriangle } from '../support/gltf.js';
import { square, squareCamera, testScene } from '../support/pictures.js';
import { instancedModel, plainModel } from '../support/uploads.js';

const reason = new Error('no longer wanted');

describe('an abort', () => {
  it.each([1, 2])('stops a frame on %i threads between tiles, and leaves the picture as it was', async (threads) => {
    const scene = testScene();
    const [camera, frame] = [squareCamera(scene), new Framebuffer(4096, 4096)];
    const layer = square(scene, { alphaMode: 'blend', baseColor: [1, 0, 0, 0.01] });
    for (let index = 1; index < 200; index++) layer.copyInstance(scene).position = [0, 0, index / 100];
    const workOf = async (job) => {
      const start = process.cpuUsage();
      await job();
      const { user, system } = process.cpuUsage(start);
      return user + system;
    };
    const whole = 256 * (await workOf(() => render(scene, camera, new Framebuffer(256, 256), { threads })));
    const [blank, before, signal] = [Buffer.from(frame.pixels), memoryUsage(), AbortSignal.timeout(100)];
    const spent = await workOf(() =>
      expect(render(scene, camera, frame, { threads, signal })).rejects.toMatchObject({ name: 'TimeoutError' }),
    );
    expect(spent).toBeLessThan(whole / 10);
    expect(memoryUsage()).toEqual(before);
    expect(Buffer.from(frame.pixels).equals(blank)).toBe(true);
    expect((await render(scene, camera, new Framebuffer(8, 8), { threads })).visible).toBe(true);
  });

  describe.each([1, 2])('of a job on %i threads', (threads) => {
    it.each(['read', 'parse', 'render', 'write'])(
      'at the %s stage gives its reason, and leaves nothing',
      async (at) => {
        const [folder, controller, before] = [folderWith(), new AbortController(), memoryUsage()];
        const hooks = {
          signal: controller.signal,
          onProgress: ({ stage }) => stage === at && controller.abort(reason),
        };
        const options = { size: '16', turntable: 3, threads, output: join(folder, 'a.png') };
        await expect(renderModel(plainModel(), options, hooks)).rejects.toBe(reason);
        expect(readdirSync(folder)).toEqual([]);
        const usageAfterJob = () => renderModel(plainModel(), { size: '8', threads }).then(memoryUsage);
        await expect.poll(usageAfterJob).toEqual(before);
      },
    );

    it('ends a wait for a side file that never comes', async () => {
      const controller = new AbortController();
      const hooks = {
        signal: controller.signal,
        resolve: () => new Promise(() => setTimeout(() => controller.abort(reason))),
      };
      await expect(renderModel(asGlb(texturedTriangle('a.png')), { threads }, hooks)).rejects.toBe(reason);
    });

    it('is heeded before the start, and so is an error in onProgress', async () => {
      await expect(renderModel(plainModel(), { threads }, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
      const onProgress = () => {
        throw reason;
      };
      await expect(renderModel(plainModel(), { threads }, { onProgress })).rejects.toBe(reason);
    });
  });
});

describe('a timeout', () => {
  it('counts for each model of a batch, and the rest are still drawn', async () => {
    const output = folderWith();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    // Each model takes 1.5 s to draw, and the one with a side file waits for 2 s.
    const onProgress = ({ stage, done }) => stage === 'render' && done === 0 && vi.advanceTimersByTime(1500);
    const resolve = () => new Promise(() => vi.advanceTimersByTime(2000));
    const models = [plainModel(), asGlb(texturedTriangle('never.png')), plainModel()];
    const entries = await renderModels(models, { output, size: '8', timeout: 2, threads: 1 }, { resolve, onProgress });
    expect(entries.map(({ error }) => error?.code)).toEqual([undefined, 'TIMEOUT', undefined]);
    expect(readdirSync(output)).toHaveLength(2);
  });

  it('ends a command that is in one long step, and writes nothing', () => {
    const folder = folderWith({ 'a.glb': instancedModel(9_000_000) });
    const unbounded = ['--limit=modelMemory=Infinity', '--limit=modelWork=Infinity'];
    const { status, stderr } = ninua(['render', 'a.glb', '--timeout', '0.5', ...unbounded], folder);
    expect([status, stderr]).toEqual([1, 'ninua: a.glb: the job took longer than its timeout of 0.5 s\n']);
    expect(readdirSync(folder)).toEqual(['a.glb']);
  });

  it('does not keep the process alive after the job', () => {
    const folder = folderWith({ 'a.glb': plainModel() });
    expect(ninua(['render', 'a.glb', '--size', '8', '--timeout', '9999'], folder).status).toBe(0);
  });
});

describe.each(['SIGINT', 'SIGTERM'] as const)('%s', (signal) => {
  function start(folder, ...flags) {
    const child = spawn(process.execPath, [project('dist/cli.js'), 'render', 'a.glb', '-o', 'a.png', ...flags], {
      cwd: folder,
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    return { child, exit: once(child, 'exit') };
  }
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

  it('ends a command while it draws', async () => {
    const folder = folderWith({ 'a.glb': plainModel() });
    const { child, exit } = start(folder, '--turntable', '19000');
    await pause(500);
    child.kill(signal);
    expect([await exit, readdirSync(folder)]).toEqual([[null, signal], ['a.glb']]);
  });

  it('removes the drafts while it writes, and keeps the old files', async () => {
    const folder = folderWith({ 'a.glb': plainModel(), 'a-000.png': 'old' });
    // Writing the second frame waits for a reader, while the others are drafts.
    execFileSync('mkfifo', [join(folder, 'a-001.png')]);
    const { child, exit } = start(folder, '--turntable', '3', '--size', '8');
    await expect.poll(() => readdirSync(folder)).toHaveLength(5);
    child.kill(signal);
    await pause(200);
    const reader = openSync(join(folder, 'a-001.png'), constants.O_RDONLY | constants.O_NONBLOCK);
    onTestFinished(() => closeSync(reader));
    expect(await exit).toEqual([null, signal]);
    expect(readdirSync(folder).sort()).toEqual(['a-000.png', 'a-001.png', 'a.glb']);
    expect(readFileSync(join(folder, 'a-000.png'), 'utf8')).toBe('old');
  });
});
