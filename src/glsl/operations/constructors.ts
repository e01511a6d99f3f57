import { type Cell, type Primitive, zeros } from '../lowering/cells.js';
import type { Apply, Operation } from '../semantics/tree.js';
import { arrayType, type Scalar, type Type } from '../semantics/types.js';
import { fail, type Position } from '../syntax/tokens.js';
import * as floats from './floats.js';
import * as integers from './integers.js';
import { and, not } from './logic.js';

const isNotZero: Primitive = (a) => not(integers.equal(a, 0));
const lowestBit: Primitive = (a) => and(a, 1);

/** By the type wanted, then the type given. The others keep their bits. */
const CONVERSIONS: Record<Scalar, Partial<Record<Scalar, Primitive>>> = {
  float: { int: floats.fromInt, uint: floats.fromUint, bool: (a) => and(a, floats.ONE) },
  int: { float: floats.toInt, bool: lowestBit },
  uint: { float: floats.toUint, bool: lowestBit },
  bool: { float: (a) => not(floats.equal(a, floats.ZERO)), int: isNotZero, uint: isNotZero },
};

/** How the converted cells of the arguments fill a scalar, vector or matrix. */
function arrangement(at: Position, type: Type, given: readonly Type[]): (cells: Cell[]) => Cell[] {
  const fill = (pick: (cells: Cell[], row: number, column: number) => Cell) => (cells: Cell[]) => {
    const rows = type.size / type.length;
    return zeros(type.size).map((_, index) => pick(cells, index % rows, Math.floor(index / rows)));
  };
  const first = given[0];
  if (given.length === 1 && first.size === 1) {
    return fill((cells, row, column) => (type.kind !== 'matrix' || row === column ? cells[0] : floats.ZERO));
  }
  if (given.length === 1 && first.kind === 'matrix' && type.kind === 'matrix') {
    const rows = first.size / first.length;
    return fill((cells, row, column) => {
      if (row < rows && column < first.length) return cells[column * rows + row];
      return row === column ? floats.ONE : floats.ZERO;
    });
  }
  const count = given.reduce((total, { size }) => total + size, 0);
  if (count < type.size || count - given[given.length - 1].size >= type.size) {
    fail(at, `${type.name} takes ${type.size} components, not ${count}`);
  }
  return (cells) => cells.slice(0, type.size);
}

export function constructorOf(at: Position, named: Type, given: readonly Type[]): Operation {
  const type = named.kind === 'array' && named.length === 0 ? arrayType(named.element as Type, given.length) : named;
  const refuse = (): never =>
    fail(at, `${type.name} cannot be made from (${given.map(({ name }) => name).join(', ')})`);
  if (type.size === 0 || type.holdsSampler) refuse();
  const { scalar, members } = type;
  if (!scalar) {
    const fits = given.every((part, index) => part === (members?.[index]?.type ?? type.element));
    return fits && given.length === (members ?? type).length
      ? { type, apply: (operands) => operands.flat() }
      : refuse();
  }
  if (given.some((part) => !part.scalar)) refuse();
  const arrange = arrangement(at, type, given);
  const apply: Apply = (operands) => {
    const cells: Cell[] = [];
    for (let index = 0; index < operands.length; index++) {
      const convert = CONVERSIONS[scalar][given[index].scalar as Scalar];
      const operand = operands[index];
      for (let at = 0; at < operand.length; at++) cells.push(convert ? convert(operand[at]) : operand[at]);
    }
    return arrange(cells);
  };
  return { type, apply };
}
