/** Gives each expression its type, and works out those that are constant. */

import { FALSE, TRUE } from '../lowering/cells.js';
import { BUILT_IN_FUNCTIONS } from '../operations/built-in-functions.js';
import { constructorOf } from '../operations/constructors.js';
import { ONE } from '../operations/floats.js';
import { binaryOperation, literal, unaryOperation } from '../operations/operators.js';
import type { Syntax } from '../syntax/syntax.js';
import { checkLimitAt, fail, type Token, unsupported } from '../syntax/tokens.js';
import { checkAssignable, constant, element, expectType, member, operate } from './check-operands.js';
import { resolveOverload } from './overloads.js';
import { type Scope, unknownName } from './scope.js';
import { type Node, node } from './tree.js';
import { arrayType, BOOL, FLOAT, INT, isWhole, signatureOf, type Type, vectorType } from './types.js';

export function checkWholeConstant(scope: Scope, syntax: Syntax, what: string): Node & { cells: readonly number[] } {
  const value = checkExpression(scope, syntax);
  if (value.kind === 'constant' && value.type.size === 1 && isWhole(value.type)) return value;
  return fail(syntax.token, `${what} must be a constant integer`);
}

/** `length` is what stands between the brackets, if anything. */
export function checkArrayType(scope: Scope, at: Token, item: Type, length: Syntax | undefined): Type {
  if (item.kind === 'array') unsupported(at, 'an array of arrays');
  if (item.size === 0) fail(at, 'an array cannot hold void');
  if (!length) return arrayType(item, 0);
  const [count] = checkWholeConstant(scope, length, 'the size of an array').cells;
  if (count < 1) fail(length.token, `the size of an array must be above 0, not ${count}`);
  checkLimitAt(length.token, 'shaderValues', count * item.size, `an array of ${count * item.size} numbers`);
  return arrayType(item, count);
}

/** Undefined if the syntax does not name a type. */
export function findType(scope: Scope, { kind, token, children }: Syntax): Type | undefined {
  if (kind === 'Name') return scope.find(token.text)?.type;
  const item = kind === 'Index' ? findType(scope, children[0]) : undefined;
  return item && checkArrayType(scope, token, item, children[1]);
}

function checkName(scope: Scope, token: Token): Node {
  if (token.text === 'true' || token.text === 'false')
    return constant(token, BOOL, [token.text === 'true' ? TRUE : FALSE]);
  const variable = scope.find(token.text)?.variable ?? unknownName(scope, token, 'a variable');
  if (variable.cells) return constant(token, variable.type, variable.cells);
  return node(token, variable.type, [], { kind: 'variable', variable });
}

function checkCall(scope: Scope, { token, children }: Syntax): Node {
  const callee = children[0];
  const rest = children.slice(1);
  if (callee.kind === 'Member' && callee.token.text === 'length' && rest.length === 0) {
    const { type } = checkExpression(scope, callee.children[0]);
    return type.element ? constant(token, INT, [type.length]) : fail(token, `${type.name} has no length()`);
  }
  const given = rest.length === 1 && rest[0].kind === 'Name' && rest[0].token.text === 'void' ? [] : rest;
  const operands = given.map((operand) => checkExpression(scope, operand));
  const types = operands.map(({ type }) => type);
  const made = findType(scope, callee);
  if (made) return operate(token, constructorOf(token, made, types), operands);
  if (callee.kind !== 'Name') fail(token, 'this is not a function');

  const routines = scope.find(token.text)?.routines;
  const routine = routines?.get(signatureOf(types));
  if (routine) {
    for (let index = 0; index < operands.length; index++) {
      if (routine.parameters[index].copiedOut) checkAssignable(operands[index]);
    }
    return node(token, routine.result, operands, { kind: 'call', routine });
  }
  const overloads = BUILT_IN_FUNCTIONS.get(token.text);
  if (!routines && !overloads) unknownName(scope, token, 'a function');
  const operation =
    (overloads && resolveOverload(overloads, types)) ??
    fail(token, `no form of "${token.text}" takes (${types.map(({ name }) => name).join(', ')})`);
  if (operation.derives && token.source.stage === 'vertex' && types[0].scalar) {
    fail(token, `"${token.text}" works only in a fragment shader`);
  }
  if (operation.writesLast) checkAssignable(operands[operands.length - 1]);
  return operate(token, operation, operands);
}

function choice(at: Token, test: Node, whenTrue: Node, whenFalse: Node): Node {
  expectType(test, BOOL, 'the condition');
  expectType(whenFalse, whenTrue.type, 'the second choice, like the first,');
  if (whenTrue.type.holdsSampler) fail(at, '"?:" cannot choose a sampler');
  const chosen = test.kind === 'constant' && (test.cells[0] ? whenTrue : whenFalse);
  if (chosen && chosen.kind === 'constant') return chosen;
  return node(at, whenTrue.type, [test, whenTrue, whenFalse], { kind: 'branch' });
}

/** The factors of the nodes that multiply two matrices. */
const matrixFactors = new WeakMap<Node, [Node, Node]>();

function binary(operator: Token, left: Node, right: Node): Node {
  const { text } = operator;
  if (text === '&&' || text === '||') {
    for (const side of [left, right]) expectType(side, BOOL, `each side of "${text}"`);
    const decided = constant(left.at, BOOL, [text === '&&' ? FALSE : TRUE]);
    return text === '&&' ? choice(left.at, left, right, decided) : choice(left.at, left, decided, right);
  }
  const operation = binaryOperation(operator, text, left.type, right.type);
  // (A * B) * v as A * (B * v) is less work, and rounds less.
  const factors = text === '*' && right.type.kind === 'vector' && matrixFactors.get(left);
  if (factors) return binary(operator, factors[0], binary(operator, factors[1], right));
  const result = operate(left.at, operation, [left, right]);
  const multipliesMatrices = text === '*' && left.type.kind === 'matrix' && right.type.kind === 'matrix';
  if (multipliesMatrices && result.kind !== 'constant') matrixFactors.set(result, [left, right]);
  return result;
}

/** `combining` is the operator of a compound assignment, or empty. */
function assignment(at: Token, target: Node, value: Node, combining = '', givesOld = false): Node {
  checkAssignable(target);
  const combine = combining ? binaryOperation(at, combining, target.type, value.type) : undefined;
  const { type } = combine ?? value;
  if (type !== target.type) fail(at, `cannot assign ${type.name} to ${target.type.name}`);
  return node(target.at, type, [target, value], { kind: 'assign', combine, givesOld });
}

function step(operator: Token, target: Node, givesOld: boolean): Node {
  const { scalar } = target.type;
  const one =
    scalar && scalar !== 'float' ? constant(operator, vectorType(scalar, 1), [1]) : constant(operator, FLOAT, [ONE]);
  return assignment(operator, target, one, operator.text[0], givesOld);
}

export function checkExpression(scope: Scope, syntax: Syntax): Node {
  const { kind, token, children } = syntax;
  const child = (index: number): Node => checkExpression(scope, children[index]);
  switch (kind) {
    case 'Name':
      return checkName(scope, token);
    case 'Number': {
      const { type, cells } = literal(token);
      return constant(token, type, cells);
    }
    case 'Group':
      return child(0);
    case 'Call':
      return checkCall(scope, syntax);
    case 'Member':
      return member(child(0), token);
    case 'Index':
      return element(child(0), children[1] ? child(1) : fail(token, 'expected an index between the brackets'));
    case 'Postfix':
      return step(token, child(0), true);
    case 'Prefix': {
      const operand = child(0);
      if (token.text.length === 2) return step(token, operand, false);
      return operate(token, unaryOperation(token, operand.type), [operand]);
    }
    case 'Binary':
      return binary(token, child(0), child(1));
    case 'Choice':
      return choice(token, child(0), child(1), child(2));
    case 'Assignment':
      return assignment(token, child(0), child(1), token.text.slice(0, -1));
    default: {
      const sequence = children.map((_, index) => child(index));
      const { type } = sequence[sequence.length - 1];
      return operate(token, { type, apply: (operands) => operands[operands.length - 1] }, sequence);
    }
  }
}
