import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Allocator } from '../../src/runtime/allocator.ts';
import { Block, heapUsage } from '../../src/runtime/block.ts';
import { cpuQuota } from '../../src/runtime/cpu-quota.ts';
import { heapArray } from '../../src/runtime/heap.ts';

describe('the allocator', () => {
  it('never overlaps ranges, and gets all its space back', () => {
    const step = fc.oneof(fc.record({ size: fc.oneof(fc.nat(300), fc.nat(1e7)) }), fc.record({ free: fc.nat() }));
    fc.assert(
      fc.property(fc.array(step, { maxLength: 200, size: 'max' }), (steps) => {
        const allocator = new Allocator(64, () => {});
        const live = [];
        for (const { size, free } of steps) {
          if (size !== undefined) live.push({ range: allocator.allocate(size), size });
          else if (live.length > 0) allocator.release(live.splice(free % live.length, 1)[0].range);
        }
        live.sort((a, b) => a.range.address - b.range.address);
        live.forEach(({ range, size }, index) => {
          expect(range.address % 64).toBe(0);
          expect(range.address + size).toBeLessThanOrEqual(live[index + 1]?.range.address ?? allocator.top);
        });
        for (const { range } of live) allocator.release(range);
        expect(allocator.top).toBe(64);
      }),
    );
  });

  it('joins freed neighbours and reuses them', () => {
    const allocator = new Allocator(64, () => {});
    const [a, b, c] = [1024, 1024, 1024, 64].map((size) => allocator.allocate(size));
    for (const range of [a, c, b]) allocator.release(range);
    expect(allocator.allocate(3072).address).toBe(64);
  });
});

describe('blocks', () => {
  it('share storage until one is written', () => {
    const first = Block.from(Int32Array.of(1, 2));
    const second = first.share();
    expect(second.address).toBe(first.address);
    second.beginWrite();
    second.view(Int32Array)[0] = 9;
    expect([[...first.view(Int32Array)], [...second.view(Int32Array)]]).toEqual([
      [1, 2],
      [9, 2],
    ]);
  });

  it('keep pinned contents through a write and a release, then free them', () => {
    const before = heapUsage().bytes;
    const block = Block.from(Int32Array.of(5));
    const [address, pin] = [block.address, block.pin()];
    block.beginWrite();
    block.view(Int32Array)[0] = 6;
    block.release();
    Block.zeroed(4).release();
    expect(heapArray(Int32Array, address, 1)[0]).toBe(5);
    pin.release();
    expect(heapUsage().bytes).toBe(before);
  });

  it('report a full heap, and go on working', () => {
    expect(() => Block.allocate(2 ** 32)).toThrow(expect.objectContaining({ code: 'OUT_OF_MEMORY' }));
    expect(Block.from(Int32Array.of(7)).view(Int32Array)[0]).toBe(7);
  });
});

describe("a container's quota", () => {
  const v2 = '0::/pod/app\n';
  it.each([
    ['no control groups', {}, Infinity],
    ['no quota', { '/proc/self/cgroup': v2, '/sys/fs/cgroup/pod/app/cpu.max': 'max 100000\n' }, Infinity],
    ['version 2 at the root', { '/proc/self/cgroup': '0::/\n', '/sys/fs/cgroup/cpu.max': '150000 100000\n' }, 1.5],
    [
      'a tighter parent',
      {
        '/proc/self/cgroup': v2,
        '/sys/fs/cgroup/pod/cpu.max': '200000 100000',
        '/sys/fs/cgroup/pod/app/cpu.max': '800000 100000',
      },
      2,
    ],
    [
      'version 1',
      {
        '/proc/self/cgroup': '4:cpu,cpuacct:/docker/1\n',
        '/sys/fs/cgroup/cpu/cpu.cfs_quota_us': '300000\n',
        '/sys/fs/cgroup/cpu/cpu.cfs_period_us': '100000\n',
      },
      3,
    ],
    [
      'version 1 with only a joint folder',
      {
        '/proc/self/cgroup': '4:cpuacct,cpu:/docker/1\n',
        '/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us': '50000\n',
        '/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us': '100000\n',
      },
      0.5,
    ],
    [
      'version 1 without a quota',
      {
        '/proc/self/cgroup': '4:cpu:/\n',
        '/sys/fs/cgroup/cpu/cpu.cfs_quota_us': '-1\n',
        '/sys/fs/cgroup/cpu/cpu.cfs_period_us': '100000\n',
      },
      Infinity,
    ],
  ])('%s', (_, files, cores) => {
    expect(cpuQuota((path) => files[path])).toBe(cores);
  });
});
