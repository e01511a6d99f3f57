/** Literals and operators: their typing rules, and what they compute. */
import { type Cell, FALSE, float, type Primitive, TRUE } from '../lowering/cells.js';
import type { Apply, Operation } from '../semantics/tree.js';
import { BOOL, FLOAT, INT, isWhole, type Scalar, scalarsOf, type Type, UINT } from '../semantics/types.js';
import { fail, type Position, type Token } from '../syntax/tokens.js';
import * as floats from './floats.js';
import * as integers from './integers.js';
import { and, not, or, xor } from './logic.js';
import { matrixProduct } from './matrices.js';

export function literal(token: Token): { type: Type; cells: number[] } {
  const { text } = token;
  if (/^(?:(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+)f?$/i.test(text)) {
    return { type: FLOAT, cells: [float(Number.parseFloat(text))] };
  }
  const [, digits, suffix] =
    /^(0x[\da-f]+|0[0-7]*|[1-9]\d*)(u?)$/i.exec(text) ?? fail(token, `"${text}" is not a number`);
  const value = Number(digits.replace(/^0(?=\d)/, '0o'));
  if (value >= 2 ** 32) fail(token, `${text} does not fit in 32 bits`);
  return { type: suffix ? UINT : INT, cells: [value | 0] };
}

/** Applies `operation` to each component. A scalar operand goes with every component of the others. */
export function componentwise(operation: Primitive): Apply {
  return (operands) => {
    const a = operands[0];
    const b = operands.length > 1 ? operands[1] : a;
    const c = operands.length > 2 ? operands[2] : a;
    const cells = new Array<Cell>(Math.max(a.length, b.length, c.length));
    for (let at = 0; at < cells.length; at++) {
      const x = a[at % a.length];
      if (operands.length === 1) cells[at] = operation(x);
      else if (operands.length === 2) cells[at] = operation(x, b[at % b.length]);
      else cells[at] = operation(x, b[at % b.length], c[at % c.length]);
    }
    return cells;
  };
}

type ByScalar = Partial<Record<Scalar, Primitive>>;

const whole = (operation: Primitive): ByScalar => ({ int: operation, uint: operation });
const each = (table: ByScalar, change: (operation: Primitive) => Primitive): ByScalar =>
  Object.fromEntries(Object.entries(table).map(([scalar, operation]) => [scalar, change(operation)]));
const swapped = (table: ByScalar): ByScalar => each(table, (operation) => (a, b) => operation(b, a));
const negated = (table: ByScalar): ByScalar => each(table, (operation) => (a, b) => not(operation(a, b)));

const ARITHMETIC: Record<string, ByScalar> = {
  '+': { float: floats.add, ...whole(integers.add) },
  '-': { float: floats.sub, ...whole(integers.sub) },
  '*': { float: floats.mul, ...whole(integers.mul) },
  '/': { float: floats.div, int: integers.div, uint: integers.divUnsigned },
  '%': { int: integers.remainder, uint: integers.remainderUnsigned },
  '&': whole(and),
  '|': whole(or),
  '^': whole(xor),
  '<<': whole(integers.shiftLeft),
  '>>': { int: integers.shiftRight, uint: integers.shiftRightUnsigned },
};

const LESS = { float: floats.less, int: integers.less, uint: integers.lessUnsigned };
const AT_MOST = { ...negated(swapped(LESS)), float: floats.lessOrEqual };
const EQUAL = { float: floats.equal, int: integers.equal, uint: integers.equal, bool: integers.equal };

export const COMPARISONS: Record<string, ByScalar> = {
  '<': LESS,
  '>': swapped(LESS),
  '<=': AT_MOST,
  '>=': swapped(AT_MOST),
  '==': EQUAL,
  '!=': negated(EQUAL),
};

function equality(type: Type, differs: boolean): Operation {
  const apply: Apply = ([a, b]) => {
    const same = scalarsOf(type).reduce(
      (all: Cell, scalar, at) => and(all, EQUAL[scalar as Scalar](a[at], b[at])),
      TRUE,
    );
    return [xor(same, differs ? TRUE : FALSE)];
  };
  return { type: BOOL, apply, cost: 2 * type.size };
}

function findBinary(operator: string, left: Type, right: Type): Operation | undefined {
  if (operator === '==' || operator === '!=') {
    return left === right && left.size > 0 && !left.holdsSampler ? equality(left, operator === '!=') : undefined;
  }
  if (!left.scalar || !right.scalar) return undefined;
  if (operator === '^^') return left === BOOL && right === BOOL ? { type: BOOL, apply: componentwise(xor) } : undefined;
  const operation = (COMPARISONS[operator] ?? ARITHMETIC[operator])[left.scalar];
  if (!operation) return undefined;
  const apply = componentwise(operation);
  if (operator in COMPARISONS) return left === right && left.kind === 'scalar' ? { type: BOOL, apply } : undefined;
  if (operator === '<<' || operator === '>>') {
    return isWhole(right) && (right.size === 1 || right.size === left.size) ? { type: left, apply } : undefined;
  }
  if (left.scalar !== right.scalar) return undefined;
  const hasMatrix = left.kind === 'matrix' || right.kind === 'matrix';
  if (operator === '*' && hasMatrix && left.size > 1 && right.size > 1) return matrixProduct(left, right);
  if (left !== right && left.size > 1 && right.size > 1) return undefined;
  const type = left.size > 1 ? left : right;
  return { type, apply, cost: type.size * (isWhole(type) && '/%'.includes(operator) ? 25 : 1) };
}

/** For all but `&&` and `||`, which choose whether their right side runs. */
export function binaryOperation(at: Position, operator: string, left: Type, right: Type): Operation {
  return findBinary(operator, left, right) ?? fail(at, `"${operator}" cannot take ${left.name} and ${right.name}`);
}

const same: Primitive = (a) => a;

const UNARY: Record<string, ByScalar | undefined> = {
  '+': { float: same, ...whole(same) },
  '-': { float: floats.neg, ...whole((a) => integers.sub(0, a)) },
  '~': whole(not),
  '!': { bool: not },
};

export function unaryOperation(operator: Token, type: Type): Operation {
  const operation = type.scalar && (operator.text !== '!' || type === BOOL) && UNARY[operator.text]?.[type.scalar];
  return operation
    ? { type, apply: componentwise(operation) }
    : fail(operator, `"${operator.text}" cannot take ${type.name}`);
}
