/** Linear algebra on cells. A matrix is its columns, one after another. */
import type { Cell } from '../lowering/cells.js';
import type { Operation } from '../semantics/tree.js';
import { matrixType, type Type, vectorType } from '../semantics/types.js';
import { add, div, dot, mul, neg, ONE } from './floats.js';

type Cells = readonly Cell[];

export function transposed(matrix: Cells, rows: number): Cell[] {
  const columns = matrix.length / rows;
  return matrix.map((_, index) => matrix[(index % columns) * rows + Math.floor(index / columns)]);
}

/** `inner` is the number of the left side's columns and of the right side's rows. */
export function multiplied(left: Cells, right: Cells, inner: number): Cell[] {
  const rows = left.length / inner;
  const byRows = transposed(left, rows);
  const line = (cells: Cells, index: number): Cells => cells.slice(index * inner, (index + 1) * inner);
  return Array.from({ length: (rows * right.length) / inner }, (_, index) =>
    dot(line(byRows, index % rows), line(right, Math.floor(index / rows))),
  );
}

/** A vector on the left is a row, and on the right a column. Undefined if the shapes do not fit. */
export function matrixProduct(left: Type, right: Type): Operation | undefined {
  const inner = left.length;
  if (inner !== (right.kind === 'matrix' ? right.element?.size : right.size)) return undefined;
  const [rows, columns] = [left.size / inner, right.size / inner];
  const type = rows > 1 && columns > 1 ? matrixType(columns, rows) : vectorType('float', rows * columns);
  return { type, apply: ([a, b]) => multiplied(a, b, inner), cost: 2 * inner * type.size };
}

function cofactor(matrix: Cells, index: number): Cell {
  const side = Math.sqrt(matrix.length);
  const [column, row] = [Math.floor(index / side), index % side];
  const minor = determinant(matrix.filter((_, other) => Math.floor(other / side) !== column && other % side !== row));
  return (column + row) % 2 === 0 ? minor : neg(minor);
}

export function determinant(matrix: Cells): Cell {
  if (matrix.length === 1) return matrix[0];
  const terms = matrix.slice(0, Math.sqrt(matrix.length)).map((cell, row) => mul(cell, cofactor(matrix, row)));
  return terms.reduce((a, b) => add(a, b));
}

export function inverse(matrix: Cells): Cell[] {
  const side = Math.sqrt(matrix.length);
  const cofactors = matrix.map((_, index) => cofactor(matrix, index));
  const scale = div(ONE, dot(matrix.slice(0, side), cofactors));
  return transposed(cofactors, side).map((cell) => mul(cell, scale));
}
