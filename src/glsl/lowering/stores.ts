/** Where a shader's variables are kept. Indices are clamped before they get here, so no access leaves its variable. */
import { gather, I32x4, LANES, type Pointer } from '../../kernel/index.js';
import { limits } from '../../limits.js';
import { select } from '../operations/logic.js';
import { checkLimitAt, type Position } from '../syntax/tokens.js';
import { type Cell, lanesOf, type Prologue, TRUE, varies } from './cells.js';
import type { Flow, Registers } from './flow.js';

/** A thread's memory for shaders: variables from the bottom up, as a stack, and the prologue's tables from the top down. */
export class WorkMemory {
  /** The cells that variables take now. */
  used = 0;
  private tableBytes = 0;

  /** `blamed` follows the part of the shader that is being lowered. */
  constructor(
    private readonly start: Pointer,
    public blamed: Position,
  ) {}

  static get size(): number {
    return limits.shaderValues * 32;
  }

  variable(cells: number): Pointer {
    this.used += cells;
    checkLimitAt(this.blamed, 'shaderValues', this.used, 'the count of numbers in arrays');
    return this.start.plus((this.used - cells) * 16);
  }

  table(bytes: number): Pointer {
    this.tableBytes += bytes;
    checkLimitAt(this.blamed, 'shaderValues', this.tableBytes / 16, 'the size of the constant tables');
    return this.start.plus(WorkMemory.size - this.tableBytes);
  }
}

/** The cell for each of `offsets` lies that far after the `shift`, which can differ between lanes. */
export interface Store {
  read(offsets: readonly number[], shift: Cell): Cell[];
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
      const places = placesOf(start, lanesOf(shift).shl(2));
      return offsets.map((offset) => gather(places.map((place) => place.plus(offset * 4))));
    },
  };
}

/** Each cell is a vector in memory, so each lane has places of its own. */
export class MemoryStore implements WritableStore {
  private readonly start: Pointer;

  constructor(
    memory: WorkMemory,
    size: number,
    initial: readonly Cell[] | undefined,
    public depth = 0,
  ) {
    this.start = memory.variable(size);
    if (!initial) this.start.fill(0, size * 16);
    else this.write([...initial.keys()], 0, initial, TRUE);
  }

  private columns(shift: Cell): Pointer[] {
    return placesOf(this.start, lanesOf(shift).shl(4)).map((place, lane) => place.plus(lane * 4));
  }

  read(offsets: readonly number[], shift: Cell): Cell[] {
    if (typeof shift === 'number') return offsets.map((offset) => this.start.plus((offset + shift) * 16).load(I32x4));
    const places = this.columns(shift);
    return offsets.map((offset) => gather(places.map((place) => place.plus(offset * 16))));
  }

  write(offsets: readonly number[], shift: Cell, cells: readonly Cell[], lanes: Cell): void {
    const old = lanes === TRUE ? cells : this.read(offsets, shift);
    const places = typeof shift === 'number' ? [this.start.plus(shift * 16)] : this.columns(shift);
    offsets.forEach((offset, index) => {
      const value = lanesOf(select(lanes, cells[index], old[index]));
      if (places.length === 1) places[0].plus(offset * 16).store(value);
      else for (const lane of LANES) places[lane].plus(offset * 16).storeLane(value, lane);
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

  read(offsets: readonly number[], shift: Cell): Cell[] {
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
