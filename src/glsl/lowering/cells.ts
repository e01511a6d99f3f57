/**
 * A cell is 32 bits of a shader's value, for four vertices or fragments. Each operation happens as early as its
 * operands allow: on constants while compiling, on uniforms once for each call of the kernel, otherwise in every lane.
 */

import { F32x4, forRange, I32x4, Lanes, type Pointer, type ValueType, when } from '../../kernel/index.js';
import { bitsOf } from '../../math/float-bits.js';
import { Bundle, bundled, type GroupCell, inGroup } from './bundles.js';

/** A number is the bits of a constant. True has all bits set. Lanes keep the class that their operation gave them. */
export type Cell = GroupCell | Bundle;
export type Primitive = (...operands: Cell[]) => Cell;

export const [TRUE, FALSE] = [-1, 0];

export function zeros(count: number): Cell[] {
  return new Array<Cell>(count).fill(0);
}

/** Processors disagree on the bits of a NaN that they make. */
export const NAN_BITS = 0x7fc00000;

/** The cell that holds a float. */
export function float(value: number): number {
  return Number.isNaN(value) ? NAN_BITS : bitsOf(value);
}

/** A cell that is the same in every lane for a whole call. */
export class Uniform {
  /** Where it waits, once some lane needs it. */
  place: Pointer | undefined;
  /** Only for the prologue's use. */
  value: Lanes | undefined;

  constructor(
    readonly prologue: Prologue,
    readonly id: number,
    readonly compute: () => Lanes,
  ) {}
}

/** The lanes of the constants that the current kernel has used. */
const constants = new Map<number, Lanes>();

/** The work on uniforms, taken out of a kernel's loops. Each distinct operation is done once. */
export class Prologue {
  private readonly uniforms = new Map<string, Uniform>();
  private readonly stored: [Pointer, Cell][] = [];
  private readonly tables = new Map<string, Pointer>();

  private constructor(private readonly reserve: (bytes: number) => Pointer) {}

  /** Records `body`, and before it whatever it turns out to need. `reserve` gives memory of the thread's own. */
  static around(reserve: (bytes: number) => Pointer, body: (prologue: Prologue) => void): void {
    const prologue = new Prologue(reserve);
    constants.clear();
    // Two rounds of a loop let the code that is written last run first.
    forRange(0, 2, 1, (round) =>
      when(
        round,
        () => body(prologue),
        () => prologue.write(),
      ),
    );
  }

  private write(): void {
    for (const uniform of this.uniforms.values()) uniform.value = uniform.compute();
    for (const [place, cell] of this.stored) place.storeLane(early(cell, I32x4), 0);
  }

  uniform(key: string, compute: () => Lanes): Uniform {
    const uniform = this.uniforms.get(key) ?? new Uniform(this, this.uniforms.size, compute);
    this.uniforms.set(key, uniform);
    return uniform;
  }

  /** The cell at a place that does not change during the call. */
  load(key: string, place: Pointer): Uniform {
    const uniform = this.uniform(key, () => place.splat(I32x4));
    uniform.place = place;
    return uniform;
  }

  /** Lays constant and uniform cells side by side in memory. */
  table(cells: readonly Cell[]): Pointer {
    const key = cells.map(keyOf).join();
    let table = this.tables.get(key);
    if (!table) {
      table = this.reserve(cells.length * 4);
      for (const [index, cell] of cells.entries()) this.stored.push([table.plus(index * 4), cell]);
      this.tables.set(key, table);
    }
    return table;
  }
}

function keyOf(cell: Cell): string | number {
  return cell instanceof Uniform ? `u${cell.id}` : (cell as number);
}

/** The value of a constant or uniform cell, within the prologue. */
function early<T extends Lanes>(cell: Cell, type: ValueType<T>): T {
  return lanesAs(cell instanceof Uniform ? (cell.value as Lanes) : cell, type);
}

export function varies(cell: Cell): cell is Lanes | Bundle {
  return cell instanceof Lanes || cell instanceof Bundle;
}

/** For the cell of one group. */
export function lanesAs<T extends Lanes>(cell: Cell, type: ValueType<T>): T {
  if (typeof cell === 'number') {
    if (!constants.has(cell)) constants.set(cell, I32x4.of(cell).as(type));
    return lanesAs(constants.get(cell) as Lanes, type);
  }
  if (cell.constructor === type) return cell as T;
  if (!(cell instanceof Uniform)) return (cell as Lanes).as(type);
  cell.place ??= cell.prologue.table([cell]);
  return cell.place.splat(type);
}

export const lanesOf = (cell: Cell): I32x4 => lanesAs(cell, I32x4);
export const floatsOf = (cell: Cell): F32x4 => lanesAs(cell, F32x4);

/** So that the groups of a bundle share one load. */
const loaded = (cell: Cell): Cell => (cell instanceof Uniform ? lanesOf(cell) : cell);

let primitives = 0;

/** An operation on up to three cells, from its two forms: on the bits of constants, and on lanes of a `type`. */
export function primitive<T extends Lanes>(
  type: ValueType<T>,
  fold: (a: number, b: number, c: number) => number,
  emit: (a: T, b: T, c: T) => Lanes,
): Primitive {
  const id = primitives++;
  const hoist = (a: Cell, b: Cell = 0, c: Cell = 0): Cell => {
    const uniform = a instanceof Uniform ? a : b instanceof Uniform ? b : c;
    if (!(uniform instanceof Uniform)) return fold(a as number, b as number, c as number) | 0;
    const key = `${id} ${keyOf(a)} ${keyOf(b)} ${keyOf(c)}`;
    return uniform.prologue.uniform(key, () => emit(early(a, type), early(b, type), early(c, type)));
  };
  // Most of a shader's compile time is spent here, before the JavaScript engine has optimised anything.
  const operate: Primitive = (a, b, c) => {
    const bundle = a instanceof Bundle ? a : b instanceof Bundle ? b : c;
    if (bundle instanceof Bundle) {
      const [x, y, z] = [loaded(a), loaded(b), loaded(c)];
      return bundled(bundle.groups.map((_, group) => operate(inGroup(x, group), inGroup(y, group), inGroup(z, group))));
    }
    if (!(a instanceof Lanes || b instanceof Lanes || c instanceof Lanes)) return hoist(a, b, c);
    const first = lanesAs(a, type);
    return emit(first, b === undefined ? first : lanesAs(b, type), c === undefined ? first : lanesAs(c, type));
  };
  return operate;
}
