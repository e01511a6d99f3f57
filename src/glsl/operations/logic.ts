/** Operations on the bits of cells, and so on conditions. */
import { Mask } from '../../kernel/index.js';
import { type Cell, FALSE, primitive, TRUE } from '../lowering/cells.js';

const bitAnd = primitive(
  Mask,
  (a, b) => a & b,
  (a, b) => a.and(b),
);
const bitOr = primitive(
  Mask,
  (a, b) => a | b,
  (a, b) => a.or(b),
);
const bitClear = primitive(
  Mask,
  (a, b) => a & ~b,
  (a, b) => a.andNot(b),
);
const bitSelect = primitive(
  Mask,
  (condition, a, b) => (condition ? a : b),
  (condition, a, b) => condition.select(a, b),
);

export const xor = primitive(
  Mask,
  (a, b) => a ^ b,
  (a, b) => a.xor(b),
);
export const not = primitive(
  Mask,
  (a) => ~a,
  (a) => a.not(),
);

export function and(a: Cell, b: Cell): Cell {
  if (a === TRUE || b === FALSE || a === b) return b;
  return b === TRUE || a === FALSE ? a : bitAnd(a, b);
}

export function or(a: Cell, b: Cell): Cell {
  if (a === FALSE || b === TRUE || a === b) return b;
  return b === FALSE || a === TRUE ? a : bitOr(a, b);
}

export function andNot(a: Cell, b: Cell): Cell {
  if (a === FALSE || b === TRUE || a === b) return FALSE;
  if (b === FALSE) return a;
  return a === TRUE ? not(b) : bitClear(a, b);
}

export function select(condition: Cell, whenTrue: Cell, whenFalse: Cell): Cell {
  if (condition === TRUE || whenTrue === whenFalse) return whenTrue;
  if (condition === FALSE) return whenFalse;
  if (whenFalse === FALSE) return and(condition, whenTrue);
  if (whenTrue === FALSE) return andNot(whenFalse, condition);
  return whenTrue === TRUE ? or(condition, whenFalse) : bitSelect(condition, whenTrue, whenFalse);
}
