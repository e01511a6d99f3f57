import { expect, it } from 'vitest';
import { median } from '../../bench/support/measure.js';
import { project } from '../../bench/support/places.js';
import { runNode } from '../support/command.js';
import { describeWithShared } from '../support/needs.js';

describeWithShared('damaged files', () => {
  it('end in a picture or a NinuaError, 2,000 times', () => {
    const { status, stdout, stderr } = runNode([project('bench/fuzz.js'), '--count=2000', '--processes=1']);
    expect([status, stderr], stdout).toEqual([0, '']);
    const rows = [...stdout.matchAll(/^\| \S+ \| (\d+) \| (\d+) \|/gm)];
    const [pictures, refusals] = [1, 2].map((column) => rows.reduce((sum, row) => sum + Number(row[column]), 0));
    expect(pictures + refusals).toBe(2000);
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
