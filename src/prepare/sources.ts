import type { Block, ResourceScope } from '../runtime/block.js';
import type { Derived } from '../runtime/derived.js';

/** The blocks that some tables point into. It does not own them, so a destroyed node's memory is free at once. */
export class Sources {
  private readonly blocks = new Set<Block>();
  private readonly derived = new Set<Derived>();

  constructor(readonly threads: number) {}

  /** Notes a block and returns its address. */
  use(block: Block): number {
    this.blocks.add(block);
    return block.address;
  }

  useDerived(derived: Derived, source: Block): number {
    this.derived.add(derived);
    return this.use(derived.blockFrom(source));
  }

  get failed(): boolean {
    return [...this.derived].some((derived) => derived.failed);
  }

  /** Pins everything for a frame, and tells when it is all filled. */
  pin(scope: ResourceScope): Promise<unknown> {
    for (const block of this.blocks) scope.pin(block);
    return Promise.all([...this.derived].map((derived) => derived.ready));
  }
}
