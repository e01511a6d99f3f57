import * as integers from '../operations/integers.js';
import { and, select } from '../operations/logic.js';
import type { Type } from '../semantics/types.js';
import { type Cell, FALSE, TRUE } from './cells.js';
import type { Flow } from './flow.js';
import type { Store, WritableStore } from './stores.js';

/** One of the parts that a varying index into a vector or matrix can mean, and the lanes that mean it. */
interface Candidate {
  readonly lanes: Cell;
  readonly start: number;
}

/** A part of a variable or value: what an expression made of names, members, swizzles and indices stands for. */
export class Place {
  constructor(
    private readonly store: Store,
    private readonly size: number,
    private readonly candidates: readonly Candidate[] = [{ lanes: TRUE, start: 0 }],
    /** What indices into arrays add to each candidate's start. */
    private readonly shift: Cell = 0,
    /** After a swizzle, where each cell is from the start. */
    private readonly picks?: readonly number[],
  ) {}

  private offsetOf(cell: number): number {
    return this.picks?.[cell] ?? cell;
  }

  private offsetsOf({ start }: Candidate): number[] {
    const offsets: number[] = [];
    for (let cell = 0; cell < this.size; cell++) offsets.push(start + this.offsetOf(cell));
    return offsets;
  }

  swizzle(picks: readonly number[]): Place {
    const offsets = picks.map((pick) => this.offsetOf(pick));
    return new Place(this.store, picks.length, this.candidates, this.shift, offsets);
  }

  part(first: number, size: number): Place {
    const candidates = this.candidates.map(({ lanes, start }) => ({ lanes, start: start + this.offsetOf(first) }));
    return new Place(this.store, size, candidates, this.shift);
  }

  /** An index out of range means the nearest element, as it does in browsers. */
  element({ kind, length, size: total }: Type, index: Cell, unsigned: boolean): Place {
    const size = total / length;
    const last = length - 1;
    const clamped = unsigned ? integers.minUnsigned(index, last) : integers.min(integers.max(index, 0), last);
    if (kind === 'array') {
      return new Place(this.store, size, this.candidates, integers.add(this.shift, integers.mul(clamped, size)));
    }
    const candidates = Array.from({ length }, (_, choice) => {
      const chosen = integers.equal(clamped, choice);
      return this.part(choice * size, size).candidates.map(({ lanes, start }) => ({
        lanes: and(lanes, chosen),
        start,
      }));
    });
    const possible = candidates.flat().filter(({ lanes }) => lanes !== FALSE);
    return new Place(this.store, size, possible, this.shift);
  }

  read(): readonly Cell[] {
    let found: readonly Cell[] | undefined;
    for (const candidate of this.candidates) {
      const cells = this.store.read(this.offsetsOf(candidate), this.shift);
      found = found?.map((other, at) => select(candidate.lanes, cells[at], other)) ?? cells;
    }
    return found ?? [];
  }

  write(flow: Flow, cells: readonly Cell[]): void {
    const store = this.store as WritableStore;
    for (const candidate of this.candidates) {
      store.write(this.offsetsOf(candidate), this.shift, cells, and(flow.writers(store.depth), candidate.lanes));
    }
  }
}
