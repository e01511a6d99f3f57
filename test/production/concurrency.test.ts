import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { limits, memoryUsage, renderModel } from 'ninua';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { ridgedTorus, WRITERS } from '../../bench/support/mesh-files.js';
import { folderWith } from '../support/command.js';
import { asGlb, texturedTriangle } from '../support/gltf.js';
import { bytesOf, collada, objOf, prism } from '../support/models.js';
import { describeIf } from '../support/needs.js';
import { flatPng, modelWithImages, plainModel } from '../support/uploads.js';

const defaults = { ...limits };
afterEach(() => void Object.assign(limits, defaults));

const textured = modelWithImages([await flatPng(1024)]);
const needy = asGlb(texturedTriangle('a.png'));
const hex = ({ bytes }) => Buffer.from(bytes).toString('hex');

describe.each([1, 2])('concurrent jobs on %i threads', (threads) => {
  it.each([defaults.heapBudget, 0])('give the bytes of serial ones with a budget of %i', async (heapBudget) => {
    const models = [textured, plainModel(), bytesOf(objOf(prism(9))), bytesOf(collada())];
    const looks = [
      {},
      { shadows: true, ground: true },
      { format: 'jpeg' },
      { trace: 2 },
      { turntable: 2, format: 'gif' },
    ];
    const jobs = models.flatMap((model) =>
      looks.map((look) => (more) => renderModel(model, { size: '48', ...look, ...more })),
    );
    const serial = [];
    for (const job of jobs) serial.push(hex(await job({ threads: 1 })));
    limits.heapBudget = heapBudget;
    expect((await Promise.all(jobs.map((job) => job({ threads })))).map(hex)).toEqual(serial);
  });

  it('do not deadlock when one waits for another behind it', async () => {
    Object.assign(limits, { concurrentJobs: 1, heapBudget: 0 });
    const resolve = async () => (await renderModel(plainModel(), { size: '8', threads })).bytes;
    expect((await renderModel(needy, { size: '8', threads }, { resolve })).warnings).toEqual([]);
  });

  it('can be aborted while they wait, many by one signal', async () => {
    limits.concurrentJobs = 1;
    const [warn, onProgress] = [vi.fn(), vi.fn()];
    process.on('warning', warn);
    onTestFinished(() => void process.off('warning', warn));
    const [first, rest] = [new AbortController(), new AbortController()];
    const long = renderModel(
      plainModel(),
      { size: '64', turntable: 99_999, threads },
      {
        signal: first.signal,
        onProgress: ({ stage, done }) => stage === 'render' && done === 20 && rest.abort('gone'),
      },
    );
    const waiting = Array.from({ length: 30 }, () =>
      renderModel(plainModel(), { threads }, { signal: rest.signal, onProgress }).catch((error) => error),
    );
    expect(new Set(await Promise.all(waiting))).toEqual(new Set(['gone']));
    first.abort('done');
    await expect(long).rejects.toBe('done');
    expect([warn.mock.calls, onProgress.mock.calls]).toEqual([[], []]);
  });
});

it('keeps the heap within the budget and one job', async () => {
  /** The jobs go on until `together` of them are drawing, and then end one by one. */
  const peakOf = async (jobs, heapBudget, together) => {
    Object.assign(limits, { heapBudget, concurrentJobs: 8 });
    const drawing = new Set();
    let peak = 0;
    const run = (controller) => {
      const onProgress = ({ stage, done }) => {
        peak = Math.max(peak, memoryUsage().bytes);
        if (stage === 'encode') drawing.add(controller);
        if (stage === 'encode' && done >= 3 && drawing.size >= together) controller.abort('enough');
      };
      const options = { size: '16', turntable: 99_999, threads: 1 };
      return expect(renderModel(textured, options, { onProgress, signal: controller.signal })).rejects.toBe('enough');
    };
    await Promise.all(Array.from({ length: jobs }, () => run(new AbortController())));
    return peak;
  };
  const one = await peakOf(1, Infinity, 1);
  expect(await peakOf(8, Infinity, 8)).toBeGreaterThan(5 * one);
  expect(await peakOf(8, 2.5 * one, 1)).toBeLessThan(3.5 * one);
});

describeIf(existsSync('/proc/thread-self/stat'), "Linux's /proc")("the caller's thread", () => {
  /** Processor time, which other programs do not lengthen. */
  const ticksOf = (who) => {
    const [user, system] = readFileSync(`/proc/${who}/stat`, 'utf8').split(') ').at(-1).split(' ').slice(11);
    return Number(user) + Number(system);
  };

  it('is idle while jobs parse, decode and encode', async () => {
    const ply = Buffer.concat([...WRITERS['binary.ply'](ridgedTorus(100_000))].map(bytesOf));
    const [own, all] = [ticksOf('thread-self'), ticksOf('self')];
    await Promise.all([ply, textured].map((model) => renderModel(model, { format: 'webp', threads: 2 })));
    expect((ticksOf('thread-self') - own) / (ticksOf('self') - all)).toBeLessThan(0.2);
  });
});

it('takes every kind of source to the job thread', async () => {
  const bytes = plainModel();
  const path = join(folderWith({ 'a.glb': bytes }), 'a.glb');
  const inside = Buffer.concat([Buffer.alloc(3), bytes, Buffer.alloc(3)]).subarray(3, -3);
  const expected = hex(await renderModel(bytes, { size: '8', threads: 1 }));
  for (const source of [path, pathToFileURL(path), inside, new Uint8Array(bytes).buffer, new Blob([bytes])])
    expect(hex(await renderModel(source, { size: '8' }))).toBe(expected);
  await expect(renderModel(new File(['?'], 'odd.glb'))).rejects.toThrow(/^odd\.glb: /);
});
