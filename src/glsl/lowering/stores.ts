/** Where a shader's variables are kept. Indices are clamped before they get here, so no access leaves its variable. */
import { gather, I32x4, LANES, type Pointer } from '../../kernel/index.js';
import { limits } from '../../limits.js';
import { select } from '../operations/logic.js';
import { checkLimitAt, type Position } from '../syntax/tokens.js';
import { forGroups, groupsIn, inGroup } from './bundles.js';
import { type Cell, lanesOf, type Prologue, TRUE, varies } from './cells.js';
import type { Flow, Registers } from './flow.js';

/** The most groups of lanes that a shader runs for at once. */
export const MOST_GROUPS = 2;

/** A thread's memory for shaders: each group's variables from the bottom up, as a stack, and the prologue's tables from the top down. */
export class WorkMemory {
  /** The cells that variables take now. */
  used = 0;
  private tableBytes = 0;
  private readonly settled = new Set<Cell>();
  private sink: Pointer | undefined;

  /** `blamed` follows the part of the shader that is being lowered. */
  constructor(
    private readonly start: Pointer,
    readonly groups: number,
    public blamed: Position,
  ) {}

  static get size(): number {
    return limits.shaderValues * 16 * (MOST_GROUPS + 1);
  }

  /** Its start for each group. */
  variable(cells: number): Pointer[] {
    this.used += cells;
    checkLimitAt(this.blamed, 'shaderValues', this.used, 'the count of numbers in arrays');
    const first = this.used - cells;
    return Array.from({ length: this.groups }, (_, group) =>
      this.start.plus((group * limits.shaderValues + first) * 16),
    );
  }

  /**
   * Has the cells computed by now, by storing them where nobody looks. V8 would move work that only a loop needs into
   * that loop, and leave it there if the loop can end before it.
   */
  settle(cells: readonly Cell[]): void {
    for (const cell of cells) {
      if (!varies(cell) || this.settled.has(cell)) continue;
      this.settled.add(cell);
      this.sink ??= this.table(16);
      for (let group = 0; group < groupsIn([cell]); group++) this.sink.store(lanesOf(inGroup(cell, group)));
    }
  }

  table(bytes: number): Pointer {
    this.tableBytes += bytes;
    checkLimitAt(this.blamed, 'shaderValues', this.tableBytes / 16, 'the size of the constant tables');
    return this.start.plus(WorkMemory.size - this.tableBytes);
  }
}

/** The cell for each of `offsets` lies that far after the `shift`, which can differ between lanes. */
export interface Store {
  read(offsets: readonly number[], shift: Cell): readonly Cell[];
}

export interface WritableStore extends Store {
  /** The `Flow` depth that it was declared at. */
  depth: number;
  write(offsets: readonly number[], shift: Cell, cells: readonly Cell[], lanes: Cell): void;
}

function placesOf(start: Pointer, bytes: I32x4): Pointer[] {
  return LANES.map((lane) => start.plus(bytes.lane(lane)));
}

/** Cells that lie side by side and are the same for all lanes. `cellAt` serves a read that needs no lanes. */
export function tableStore(start: Pointer, cellAt: (offset: number) => Cell): Store {
  return {
    read(offsets, shift) {
      if (typeof shift === 'number') return offsets.map((offset) => cellAt(offset + shift));
      return forGroups(groupsIn([shift]), (group) => {
        const places = placesOf(start, lanesOf(inGroup(shift, group)).shl(2));
        return offsets.map((offset) => gather(places.map((place) => place.plus(offset * 4))));
      });
    },
  };
}

/** Each cell is a vector in memory, so each lane has places of its own. */
export class MemoryStore implements WritableStore {
  private readonly starts: Pointer[];

  constructor(
    memory: WorkMemory,
    size: number,
    initial: readonly Cell[] | undefined,
    public depth = 0,
  ) {
    this.starts = memory.variable(size);
    if (!initial) for (const start of this.starts) start.fill(0, size * 16);
    else this.write([...initial.keys()], 0, initial, TRUE);
  }

  /** One place for a whole vector, or else one for each lane. */
  private columns(shift: Cell, group: number): Pointer[] {
    const start = this.starts[group];
    if (typeof shift === 'number') return [start.plus(shift * 16)];
    return placesOf(start, lanesOf(inGroup(shift, group)).shl(4)).map((place, lane) => place.plus(lane * 4));
  }

  read(offsets: readonly number[], shift: Cell): readonly Cell[] {
    return forGroups(this.starts.length, (group) => {
      const columns = this.columns(shift, group);
      return offsets.map((offset) => {
        const places = columns.map((place) => place.plus(offset * 16));
        return places.length === 1 ? places[0].load(I32x4) : gather(places);
      });
    });
  }

  write(offsets: readonly number[], shift: Cell, cells: readonly Cell[], lanes: Cell): void {
    const old = lanes === TRUE ? cells : this.read(offsets, shift);
    const columns = this.starts.map((_, group) => this.columns(shift, group));
    offsets.forEach((offset, index) => {
      const cell = select(lanes, cells[index], old[index]);
      for (const [group, places] of columns.entries()) {
        const value = lanesOf(inGroup(cell, group));
        if (places.length === 1) places[0].plus(offset * 16).store(value);
        else for (const lane of LANES) places[lane].plus(offset * 16).storeLane(value, lane);
      }
    });
  }
}

/** Values that need no memory. A variable that is written at a varying index must be a `MemoryStore` instead. */
export class RegisterStore implements WritableStore {
  readonly registers: Registers;
  depth: number;

  constructor(
    private readonly room: { flow: Flow; memory: WorkMemory; prologue: Prologue },
    cells: readonly Cell[],
  ) {
    this.registers = room.flow.registers(cells);
    this.depth = room.flow.depth;
  }

  read(offsets: readonly number[], shift: Cell): readonly Cell[] {
    const { cells } = this.registers;
    if (typeof shift === 'number') return offsets.map((offset) => cells[offset + shift]);
    const { memory, prologue } = this.room;
    if (!cells.some(varies)) return tableStore(prologue.table(cells), (offset) => cells[offset]).read(offsets, shift);
    const found = new MemoryStore(memory, cells.length, cells).read(offsets, shift);
    memory.used -= cells.length;
    return found;
  }

  write(offsets: readonly number[], shift: Cell, cells: readonly Cell[], lanes: Cell): void {
    const changed = [...this.registers.cells];
    offsets.forEach((offset, index) => {
      const at = offset + (shift as number);
      changed[at] = select(lanes, cells[index], changed[at]);
    });
    this.room.flow.set(this.registers, changed);
  }
}
