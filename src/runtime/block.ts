/** Copy-on-write blocks of the heap, and the scopes that keep them alive for a frame. */
import { ALIGNMENT, Allocator, type Range } from './allocator.js';
import { Cache, type Releasable } from './cache.js';
import { type ArrayType, heapArray, reserveHeap } from './heap.js';

/** Kernels load whole vectors, so they may read this far past the last element. */
const OVERREAD_BYTES = 16;

// Address 0 stands for "none", so the first cache line is never handed out.
// After it come the tables whose addresses prebuilt kernels hold.
export const FIXED_TABLES = { address: ALIGNMENT, size: 18 * 1024 };
const allocator = new Allocator(FIXED_TABLES.address + FIXED_TABLES.size, reserveHeap);
let bytesInUse = 0;
let lastVersion = 0;

/** A range of the heap that lives while a block holds it or a frame has it pinned. */
class Allocation {
  readonly range: Range;
  version = ++lastVersion;
  holders = 0;
  pins = 0;
  cache: Cache | undefined;

  constructor(readonly size: number) {
    this.range = allocator.allocate(size + OVERREAD_BYTES);
    bytesInUse += this.range.size;
  }

  drop(kind: 'holders' | 'pins'): void {
    this[kind]--;
    if (this.holders > 0 || this.pins > 0) return;
    this.cache?.release();
    bytesInUse -= this.range.size;
    allocator.release(this.range);
  }
}

/** A block's claim on its allocation, apart from the block so that the finalizer can end it. */
interface Claim {
  allocation: Allocation | undefined;
}

function endClaim(claim: Claim): void {
  claim.allocation?.drop('holders');
  claim.allocation = undefined;
}

const droppedBlocks = new FinalizationRegistry<Claim>(endClaim);

/** A set of blocks that a scope reads, and those of them that it has had to pin so far. */
interface LazyPins {
  readonly blocks: { has(block: Block): boolean };
  readonly pinned: Map<Block, Releasable>;
}

const lazyPins = new Set<LazyPins>();

/** Heap memory with value semantics: shared until written, and freed when released or collected. */
export class Block implements Releasable {
  private readonly claim: Claim;

  private constructor(allocation: Allocation) {
    allocation.holders++;
    this.claim = { allocation };
    droppedBlocks.register(this, this.claim);
  }

  /** The contents are whatever was there before. */
  static allocate(size: number): Block {
    return new Block(new Allocation(size));
  }

  static zeroed(size: number): Block {
    const block = Block.allocate(size);
    // Shared memory is filled one element at a time, so wide ones are quicker.
    heapArray(Float64Array, block.address, Math.ceil(size / 8)).fill(0);
    return block;
  }

  static from(values: ArrayBufferView): Block {
    const block = Block.allocate(values.byteLength);
    block.view(Uint8Array).set(new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
    return block;
  }

  /** For the engine's own tables, which are never freed and which `memoryUsage` leaves out. */
  static permanent(size: number): number {
    return allocator.allocate(size + OVERREAD_BYTES).address;
  }

  private get allocation(): Allocation {
    if (!this.claim.allocation) throw new Error('A heap block was used after its release.');
    return this.claim.allocation;
  }

  get address(): number {
    return this.allocation.range.address;
  }
  get size(): number {
    return this.allocation.size;
  }
  /** Differs between any two contents that the heap has ever held. */
  get version(): number {
    return this.allocation.version;
  }

  /** Results derived from the contents. Sharers use the same ones, and a write drops them. */
  get cache(): Cache {
    this.allocation.cache ??= new Cache();
    return this.allocation.cache;
  }

  /** Good only until the next allocation. */
  view<T>(type: ArrayType<T>): T {
    return heapArray(type, this.address, Math.floor(this.size / type.BYTES_PER_ELEMENT));
  }

  /** A second block with the same contents, which costs nothing until one of the two is written. */
  share(): Block {
    return new Block(this.allocation);
  }

  /** Call before changing the contents. Moves this block to a copy if a frame or another block reads them. */
  beginWrite(): void {
    this.settlePins();
    const old = this.allocation;
    if (old.holders === 1 && old.pins === 0) {
      old.cache?.release();
      old.version = ++lastVersion;
      return;
    }
    const fresh = new Allocation(old.size);
    fresh.holders++;
    this.claim.allocation = fresh;
    this.view(Uint8Array).set(heapArray(Uint8Array, old.range.address, old.size));
    old.drop('holders');
  }

  /** Keeps today's contents at today's address until the result is released. */
  pin(): Releasable {
    const { allocation } = this;
    allocation.pins++;
    return { release: () => allocation.drop('pins') };
  }

  /** Pins it for the scopes that read it through `pinAll`. */
  settlePins(): void {
    if (lazyPins.size === 0 || !this.claim.allocation) return;
    for (const { blocks, pinned } of lazyPins) if (blocks.has(this) && !pinned.has(this)) pinned.set(this, this.pin());
  }

  release(): void {
    this.settlePins();
    endClaim(this.claim);
  }
}

/** The blocks that one frame or job reads or has allocated, let go together when it ends. */
export class ResourceScope implements Releasable {
  private held: Releasable[] = [];

  /** Pins a block and returns its address. */
  pin(block: Block): number {
    this.held.push(block.pin());
    return block.address;
  }

  /**
   * Pins a whole set in constant time: a block is really pinned only when it is about to be written or released.
   * Whoever takes a block out of the set must call its `settlePins` first.
   */
  pinAll(blocks: LazyPins['blocks']): void {
    const pins: LazyPins = { blocks, pinned: new Map() };
    lazyPins.add(pins);
    this.own({
      release() {
        lazyPins.delete(pins);
        for (const pin of pins.pinned.values()) pin.release();
      },
    });
  }

  own<T extends Releasable>(value: T): T {
    this.held.push(value);
    return value;
  }

  /** Returns the address of memory that lasts until `release`. */
  allocate(size: number): number {
    return this.own(Block.allocate(size)).address;
  }

  release(): void {
    for (const value of this.held) value.release();
    this.held = [];
  }
}

let openScopes = 0;

/** True while a frame or a load is under way. */
export function isHeapBusy(): boolean {
  return openScopes > 0;
}

export function usedRanges(): Pick<Range, 'address' | 'size'>[] {
  return [...allocator.used(), FIXED_TABLES];
}

/** Runs `work` with a scope that is released however it ends. */
export async function withScope<T>(work: (scope: ResourceScope) => Promise<T>): Promise<T> {
  const scope = new ResourceScope();
  openScopes++;
  try {
    return await work(scope);
  } finally {
    openScopes--;
    scope.release();
  }
}

/** `withScope` for work that does not wait. */
export function withScopeSync<T>(work: (scope: ResourceScope) => T): T {
  const scope = new ResourceScope();
  try {
    return work(scope);
  } finally {
    scope.release();
  }
}

/** Bytes in blocks now, and the highest address in use. */
export function heapUsage(): { bytes: number; top: number } {
  return { bytes: bytesInUse, top: allocator.top };
}
