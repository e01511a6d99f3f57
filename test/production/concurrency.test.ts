import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { limits, memoryUsage, renderModel } from 'ninua';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { ridgedTorus, WRITERS } from '../../bench/support/mesh-files.js';
import { folderWith } from '../support/command.js';
import { asGlb, texturedTriangle } from '../support/gltf.js';
import { bytesOf, collada, objOf, prism } from '../support/models.js';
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
  }, 20_000);

  it('can be aborted while they wait, many by one signal', async () => {
    limits.concurrentJobs = 1;
    const [warn, onProgress] = [vi.fn(), vi.fn()];
    process.on('warning', warn);
    onTestFinished(() => void process.off('warning', warn));
    const [first, rest] = [new AbortController(), new AbortController()];
    const long = renderModel(plainModel(), { size: '64', turntable: 99_999, threads }, { signal: first.signal });
    const waiting = Array.from({ length: 30 }, () =>
      renderModel(plainModel(), { threads }, { signal: rest.signal, onProgress }).catch((error) => error),
    );
    setTimeout(() => rest.abort('gone'), 300);
    expect(new Set(await Promise.all(waiting))).toEqual(new Set(['gone']));
    first.abort('done');
    await expect(long).rejects.toBe('done');
    expect([warn.mock.calls, onProgress.mock.calls]).toEqual([[], []]);
  });
});

it('keeps the heap within the budget and one job', async () => {
  const peakOf = async (jobs, heapBudget) => {
    Object.assign(limits, { heapBudget, concurrentJobs: 8 });
    let peak = 0;
    const onProgress = () => {
      peak = Math.max(peak, memoryUsage().bytes);
    };
    await Promise.all(
      Array.from({ length: jobs }, () =>
        renderModel(textured, { size: '16', turntable: 4, threads: 1 }, { onProgress }),
      ),
    );
    return peak;
  };
  const one = await peakOf(1, Infinity);
  expect(await peakOf(8, Infinity)).toBeGreaterThan(5 * one);
  expect(await peakOf(8, 2.5 * one)).toBeLessThan(3.5 * one);
});

it("leaves the caller's thread idle while it parses, decodes and encodes", async () => {
  const ply = Buffer.concat([...WRITERS['binary.ply'](ridgedTorus(100_000))].map(bytesOf));
  const start = performance.eventLoopUtilization();
  await Promise.all([ply, textured].map((model) => renderModel(model, { format: 'webp', threads: 2 })));
  expect(performance.eventLoopUtilization(start).utilization).toBeLessThan(0.25);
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
