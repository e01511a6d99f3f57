/**
 * Tracks the heap blocks that the tables point into, so that a frame can pin them. It does not own them: a destroyed
 * node's memory is free at once.
 */
import type { Block, ResourceScope } from '../runtime/block.js';
import type { Derived } from '../runtime/derived.js';

/** The blocks behind one mesh, material or set of shaders. */
export class Sources {
  readonly blocks: Block[] = [];
  /** Those that threads may still be filling, such as mipmaps and tangents. */
  readonly derived: Derived[] = [];

  constructor(readonly threads: number) {}

  /** Notes a block and returns its address. */
  use(block: Block): number {
    this.blocks.push(block);
    return block.address;
  }

  useDerived(derived: Derived, source: Block): number {
    this.derived.push(derived);
    return this.use(derived.blockFrom(source));
  }

  include({ blocks, derived }: Sources): void {
    this.blocks.push(...blocks);
    this.derived.push(...derived);
  }
}

function adjust<T>(counts: Map<T, number>, items: readonly T[], change: number): void {
  for (const item of items) {
    const count = (counts.get(item) ?? 0) + change;
    if (count > 0) counts.set(item, count);
    else counts.delete(item);
  }
}

/** The union of the `Sources` of everything in the tables, by reference counts. */
export class SourceCounts {
  private readonly blocks = new Map<Block, number>();
  private readonly derived = new Map<Derived, number>();

  count({ blocks, derived }: Sources, change: 1 | -1): void {
    if (change < 0) for (const block of blocks) block.settlePins();
    adjust(this.blocks, blocks, change);
    adjust(this.derived, derived, change);
  }

  get failed(): boolean {
    return [...this.derived.keys()].some((derived) => derived.failed);
  }

  /** Pins everything for a frame, and tells when it is all filled. */
  pin(scope: ResourceScope): Promise<unknown> {
    scope.pinAll(this.blocks);
    return Promise.all([...this.derived.keys()].map((derived) => derived.ready));
  }
}
