import { type Block, withScope } from './block.js';
import type { Releasable } from './cache.js';
import type { Slot } from './kernel-table.js';
import { runTask } from './pool.js';
import { kernelTask } from './task.js';

/** A block whose address is known at once, while threads are still filling it from other blocks. */
export class Derived implements Releasable {
  failed = false;
  readonly ready: Promise<void>;

  /**
   * `sources` are pinned until `fill` ends. Without a block of its own it fills part of the first source, which it
   * must not hold: it lives in that block's cache, and would keep it from being collected.
   */
  constructor(
    private readonly own: Block | undefined,
    sources: readonly Block[],
    fill: (address: number, sourceAddresses: number[]) => Promise<unknown>,
  ) {
    this.ready = withScope(async (scope) => {
      await fill(
        scope.pin(own ?? sources[0]),
        sources.map((source) => scope.pin(source)),
      );
    });
    this.ready.catch(() => {
      this.failed = true;
    });
  }

  /** Where the result is, given the block that it was derived from. */
  blockFrom(source: Block): Block {
    return this.own ?? source;
  }

  release(): void {
    this.own?.release();
  }
}

/** Runs a kernel for `items` items. Its parameters are the item, the thread, then `values`. */
export async function runKernel(
  slot: Slot,
  values: number[],
  items: number,
  threads: number,
  signal?: AbortSignal,
): Promise<void> {
  await runTask(kernelTask, { slot, values }, items, threads, signal);
}
