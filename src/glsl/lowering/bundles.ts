/**
 * A shader can run for several groups of four lanes at once. In a loop whose rounds wait on each other, as a ray marcher's
 * do, one group leaves most of the processor idle, and a second is nearly free.
 */
import type { Lanes } from '../../kernel/index.js';
import type { Cell, Uniform } from './cells.js';

/** What a cell is for one group. */
export type GroupCell = number | Uniform | Lanes;

/** A cell that differs between the groups. Any other cell is the same for all of them. */
export class Bundle {
  constructor(readonly groups: readonly GroupCell[]) {}
}

export function inGroup(cell: Cell, group: number): GroupCell {
  return cell instanceof Bundle ? cell.groups[group] : cell;
}

export function bundled(groups: readonly Cell[]): Cell {
  return groups.every((cell) => cell === groups[0]) ? groups[0] : new Bundle(groups as GroupCell[]);
}

/** Joins the lists of cells that `make` gives for each group. */
export function forGroups(count: number, make: (group: number) => readonly Cell[]): readonly Cell[] {
  if (count === 1) return make(0);
  const lists = Array.from({ length: count }, (_, group) => make(group));
  return lists[0].map((_, at) => bundled(lists.map((list) => list[at])));
}

/** How many groups must be told apart for these cells. */
export function groupsIn(cells: readonly Cell[]): number {
  return cells.find((cell) => cell instanceof Bundle)?.groups.length ?? 1;
}
