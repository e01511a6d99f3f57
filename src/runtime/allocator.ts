/** A segregated-fit allocator with immediate coalescing, after Masmano et al., "TLSF" (2004). */

/** Every range starts on a cache line, so that threads writing different blocks never share one. */
export const ALIGNMENT = 64;
const SUBCLASS_BITS = 3;

export class Range {
  free = false;
  /** Neighbours in memory. */
  before: Range | undefined;
  after: Range | undefined;
  /** Neighbours in the free list of its size class. */
  previousFree: Range | undefined;
  nextFree: Range | undefined;

  constructor(
    readonly address: number,
    public size: number,
  ) {}
}

/** Classes are exact for small sizes, then eight to each power of two. */
function sizeClass(size: number): number {
  const units = size / ALIGNMENT;
  const shift = Math.max(0, 31 - Math.clz32(units) - SUBCLASS_BITS);
  return (shift << SUBCLASS_BITS) + (units >>> shift);
}

/** Hands out ranges of an address space. It keeps its books outside that space, so no kernel can damage them. */
export class Allocator {
  private readonly freeLists: (Range | undefined)[] = new Array(sizeClass(2 ** 32) + 1).fill(undefined);
  private last: Range | undefined;

  /** `reserve` must make the addresses below its argument usable, or throw. */
  constructor(
    private readonly start: number,
    private readonly reserve: (end: number) => void,
  ) {}

  /** The end of the highest range in use. */
  get top(): number {
    return this.last ? this.last.address + this.last.size : this.start;
  }

  /** The ranges in use, from the highest down. */
  used(): Range[] {
    const ranges: Range[] = [];
    for (let range = this.last; range; range = range.before) if (!range.free) ranges.push(range);
    return ranges;
  }

  allocate(bytes: number): Range {
    const size = Math.max(1, Math.ceil(bytes / ALIGNMENT)) * ALIGNMENT;
    const range = this.findFree(size);
    if (!range) return this.extend(size);
    this.unlist(range);
    if (range.size > size) {
      const rest = new Range(range.address + size, range.size - size);
      range.size = size;
      this.link(rest, range.after);
      this.link(range, rest);
      this.list(rest);
    }
    return range;
  }

  release(range: Range): void {
    let merged = range;
    if (range.before?.free) {
      merged = range.before;
      this.unlist(merged);
      this.absorb(merged, range);
    }
    const { after } = merged;
    if (after?.free) {
      this.unlist(after);
      this.absorb(merged, after);
    }
    if (merged.after) this.list(merged);
    else this.link(merged.before, undefined);
  }

  private findFree(size: number): Range | undefined {
    // Only the first range of the size's own class may be too small; every higher class fits.
    for (let index = sizeClass(size); index < this.freeLists.length; index++) {
      const range = this.freeLists[index];
      if (range && range.size >= size) return range;
    }
    return undefined;
  }

  private extend(size: number): Range {
    const range = new Range(this.top, size);
    this.reserve(range.address + size);
    this.link(this.last, range);
    this.last = range;
    return range;
  }

  private absorb(range: Range, next: Range): void {
    range.size += next.size;
    this.link(range, next.after);
  }

  private link(first: Range | undefined, second: Range | undefined): void {
    if (first) first.after = second;
    if (second) second.before = first;
    else this.last = first;
  }

  private list(range: Range): void {
    const index = sizeClass(range.size);
    range.free = true;
    range.previousFree = undefined;
    range.nextFree = this.freeLists[index];
    if (range.nextFree) range.nextFree.previousFree = range;
    this.freeLists[index] = range;
  }

  private unlist(range: Range): void {
    range.free = false;
    if (range.nextFree) range.nextFree.previousFree = range.previousFree;
    if (range.previousFree) range.previousFree.nextFree = range.nextFree;
    else this.freeLists[sizeClass(range.size)] = range.nextFree;
  }
}
