/**
 * Control flow for four lanes that may each go their own way. All of them go through both sides of a branch, and a
 * mask says which are active. Values are followed from one assignment to the next, so constants and uniforms stay
 * what they are; only those that change in a loop or in code that can be skipped pass through kernel variables.
 */
import {
  type I32,
  type I32x4,
  type Jump,
  LANES,
  loop,
  Mask,
  type Variable,
  variable,
  when,
} from '../../kernel/index.js';
import { and, andNot, or } from '../operations/logic.js';
import { checkLimitAt, type Position } from '../syntax/tokens.js';
import { Bundle, bundled, inGroup } from './bundles.js';
import { type Cell, FALSE, lanesAs, lanesOf, TRUE } from './cells.js';

/** Code that costs less than this is run for idle lanes too: asking whether any is active would not pay. */
export const WORTH_SKIPPING = 24;
/** Skippable code is nested no deeper than this, which bounds the compiler's own stack. */
const DEEPEST_SKIP = 24;

export interface Registers {
  cells: readonly Cell[];
  readonly born: number;
}

/** A place that lanes jump forward to. */
export interface Target {
  readonly arrived: Registers;
  readonly level: number;
}

/** Takes a cell out of a branch or round a loop, in a kernel variable for each group. */
class Holder {
  private readonly variables: Variable<I32x4>[];

  constructor(groups: number, cell: Cell) {
    this.variables = Array.from({ length: groups }, (_, group) => variable(lanesOf(inGroup(cell, group))));
  }

  get(): Cell {
    return bundled(this.variables.map((held) => held.get()));
  }

  set(cell: Cell): void {
    const all = this.variables.map((_, group) => lanesOf(inGroup(cell, group)));
    // V8 lays out the work for one value after that for another. A shuffle that takes nothing from the next group ties
    // the two together, so that their steps alternate, and is then dropped.
    const tied = (group: number): I32x4 => all[group].shuffle(LANES, all[(group + 1) % all.length]);
    for (const [group, held] of this.variables.entries()) held.set(cell instanceof Bundle ? tied(group) : all[group]);
  }
}

export class Flow {
  /** How many constructs around this point may have idled lanes that will run again. */
  depth = 0;
  private registersMade = 0;
  private readonly mask = this.registers([TRUE]);
  private level = 0;
  /** The level of the outermost target that the code being lowered has jumped to. */
  private escape = Infinity;
  /** For each skippable region around this point, what the registers from before it held. */
  private readonly skips: { since: number; before: Map<Registers, readonly Cell[]> }[] = [];
  private readonly spare: Holder[] = [];
  private cellsHeld = 0;

  constructor(
    private readonly groups: number,
    private readonly blamed: () => Position,
  ) {}

  get active(): Cell {
    return this.mask.cells[0];
  }
  set active(lanes: Cell) {
    this.set(this.mask, [lanes]);
  }

  registers(cells: readonly Cell[]): Registers {
    return { cells, born: this.registersMade++ };
  }

  set(registers: Registers, cells: readonly Cell[]): void {
    const skip = this.skips.at(-1);
    if (skip && registers.born < skip.since && !skip.before.has(registers)) skip.before.set(registers, registers.cells);
    registers.cells = cells;
  }

  /** The lanes that may write a variable declared at `depth`. At its own depth, idle lanes never read it again. */
  writers(depth: number): Cell {
    return depth === this.depth ? TRUE : this.active;
  }

  deeper(body: () => void): void {
    this.depth++;
    body();
    this.depth--;
  }

  /** Runs `body` with a target at its end. */
  until(body: (end: Target) => void): void {
    const end = { arrived: this.registers([FALSE]), level: ++this.level };
    const { active: entering, escape: earlier } = this;
    this.escape = Infinity;
    body(end);
    const escaped = this.escape < end.level;
    this.active = escaped ? or(this.active, end.arrived.cells[0]) : entering;
    this.escape = escaped ? Math.min(earlier, this.escape) : earlier;
    this.level--;
  }

  /** Sends the active lanes to `target`, except those where `unless` holds. */
  jump(target: Target, unless: Cell = FALSE): void {
    this.set(target.arrived, [or(target.arrived.cells[0], andNot(this.active, unless))]);
    this.active = and(this.active, unless);
    this.escape = Math.min(this.escape, target.level);
  }

  private anyActive(): I32 {
    const masks = Array.from({ length: this.groups }, (_, group) => inGroup(this.active, group));
    return lanesAs(
      masks.reduce<Cell>((a, b) => or(a, b), FALSE),
      Mask,
    ).any();
  }

  private hold(cell: Cell): Holder {
    // Loading, changing and storing a value takes a few operations at each level that it passes through.
    checkLimitAt(this.blamed(), 'shaderOperations', 4 * ++this.cellsHeld, 'the work of keeping variables up to date');
    const holder = this.spare.pop();
    holder?.set(cell);
    return holder ?? new Holder(this.groups, cell);
  }

  private release(holder: Holder): Cell {
    this.spare.push(holder);
    return holder.get();
  }

  worthSkipping(cost: number): boolean {
    return cost >= WORTH_SKIPPING && typeof this.active !== 'number' && this.skips.length < DEEPEST_SKIP;
  }

  /** Runs `body` unless no lane is active. */
  ifActive(cost: number, body: () => void): void {
    if (!this.worthSkipping(cost)) {
      if (this.active !== FALSE) body();
      return;
    }
    const before = new Map<Registers, readonly Cell[]>();
    const held = new Map<Registers, (Holder | undefined)[]>();
    let allLeft = false;
    const run = (): void => {
      this.skips.push({ since: this.registersMade, before });
      body();
      this.skips.pop();
      allLeft = this.active === FALSE;
      for (const [registers, old] of before) {
        const holders = registers.cells.map((cell, index) => (cell === old[index] ? undefined : this.hold(cell)));
        held.set(registers, holders);
        registers.cells = old;
      }
    };
    when(this.anyActive(), run, () => {
      for (const [{ cells }, holders] of held) for (const [at, holder] of holders.entries()) holder?.set(cells[at]);
    });
    for (const [registers, holders] of held) {
      const cells = holders.map((holder, index) => (holder ? this.release(holder) : registers.cells[index]));
      this.set(registers, cells);
    }
    if (allLeft) this.active = FALSE;
  }

  /**
   * Repeats `round`, which may change the `carried` registers. It must call `checkpoint` once: that ends the loop
   * if no lane is active, and returns a way to end it for another reason.
   */
  repeat(carried: readonly Registers[], round: (checkpoint: () => Jump) => void): void {
    const held = [this.mask, ...carried].map((registers) => ({
      registers,
      holders: registers.cells.map((cell) => this.hold(cell)),
    }));
    const load = (read: (holder: Holder) => Cell): void => {
      for (const { registers, holders } of held) this.set(registers, holders.map(read));
    };
    loop((leave) => {
      load((holder) => holder.get());
      const stored = held.map(({ registers }) => registers.cells);
      const store = (): void => {
        held.forEach(({ registers: { cells }, holders }, index) => {
          for (const [at, cell] of cells.entries()) if (cell !== stored[index][at]) holders[at].set(cell);
          stored[index] = cells;
        });
      };
      round(() => {
        store();
        leave(this.anyActive().not());
        return leave;
      });
      store();
    });
    load((holder) => this.release(holder));
  }
}
