import { memoryUsage, NinuaError, renderModel } from 'ninua';
import { expect, it } from 'vitest';
import { median } from '../../bench/support/measure.js';
import { jobFor, mutate, randomFrom, seedModels } from '../../bench/support/mutations.js';
import { project } from '../../bench/support/places.js';
import { runNode } from '../support/command.js';
import { describeWithShared } from '../support/needs.js';

/** These stand for a hang, a trap and a runaway allocation. */
const FAULTS = ['TIMEOUT', 'WORKER_FAILED', 'OUT_OF_MEMORY'];

describeWithShared('damaged files', () => {
  it('end in a picture or a NinuaError, 2,000 times', async () => {
    const [models, before] = [await seedModels(), memoryUsage()];
    const faults = [];
    let pictures = 0;
    for (let seed = 0; seed < 2000; seed++) {
      const random = randomFrom(seed);
      const [file, options, hooks] = jobFor(mutate(models[seed % models.length], random), random);
      try {
        await renderModel(file, { ...options, timeout: 300 }, hooks);
        pictures++;
      } catch (error) {
        if (!(error instanceof NinuaError) || FAULTS.includes(error.code)) faults.push(`seed ${seed}: ${error.stack}`);
      }
    }
    expect(faults).toEqual([]);
    expect(memoryUsage()).toEqual(before);
    // The damage must be neither so slight that all pass, nor so gross that none reaches the renderer.
    expect(pictures).toBeGreaterThan(500);
    expect(pictures).toBeLessThan(1500);
  });

  it('leave memory flat in a soak of 2,000 jobs, among good and aborted ones', () => {
    // Left to itself, V8 resizes each thread's young generation by 16 MB now and then.
    const { status, stdout, stderr } = runNode([
      '--expose-gc',
      '--max-semi-space-size=2',
      project('test/production/soak.js'),
    ]);
    expect([status, stderr]).toEqual([0, '']);
    const { outcomes, megabytes, usage } = JSON.parse(stdout);
    expect(Object.keys(outcomes).sort()).toEqual(['aborted', 'drawn', 'refused']);
    expect(Math.min(...Object.values<number>(outcomes))).toBeGreaterThan(100);
    expect(usage).toEqual({ nodes: 0, bytes: 0 });
    // The first round compiles kernels and grows the heaps; the second needs nothing new.
    // Jobs under way add to single readings, so each 500 jobs count by their lowest, which a leak raises too.
    const floors = [15, 20, 25, 30, 35].map((start) => Math.min(...megabytes.slice(start, start + 5)));
    const growths = floors.slice(1).map((floor, index) => floor - floors[index]);
    expect(median(growths), `${megabytes}`).toBeLessThan(8);
    expect(floors.at(-1) - floors[0], `${megabytes}`).toBeLessThan(40);
  });
});
