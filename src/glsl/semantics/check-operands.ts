/** Builds the nodes that operate on values and take parts of them, folding constants. */
import { limits } from '../../limits.js';
import { fail, overLimit, type Token, unsupported } from '../syntax/tokens.js';
import { type Node, type NodeOf, node, type Operation, rootOf } from './tree.js';
import { isWhole, type Type, vectorType } from './types.js';

/** Larger constants stay as operations, or a few tokens could make each of many checks slow. */
const LARGEST_FOLDED_OPERAND = 256;

export function constant(at: Token, type: Type, cells: readonly number[]): Node {
  return node(at, type, [], { kind: 'constant', cells });
}

export function expectType({ at, type }: Node, wanted: Type, what: string): void {
  if (type !== wanted) fail(at, `${what} must be ${wanted.name}, not ${type.name}`);
}

function canFold(operand: Node): operand is NodeOf<'constant'> {
  return operand.kind === 'constant' && operand.type.size <= LARGEST_FOLDED_OPERAND;
}

export function operate(at: Token, operation: Operation, operands: readonly Node[]): Node {
  const { type } = operation;
  if (type.size > limits.shaderValues) overLimit(at, 'shaderValues', `a value of ${type.size} numbers`);
  if (operands.every(canFold))
    return constant(at, type, operation.apply(operands.map(({ cells }) => cells)) as number[]);
  return node(at, type, operands, { kind: 'operation', operation });
}

function part(whole: Node, type: Type, start: number, picks?: number[]): Node {
  if (whole.kind !== 'constant' || type.size > LARGEST_FOLDED_OPERAND)
    return node(whole.at, type, [whole], { kind: 'part', start, picks });
  return constant(
    whole.at,
    type,
    picks?.map((pick) => whole.cells[pick]) ?? whole.cells.slice(start, start + type.size),
  );
}

const SWIZZLES = ['xyzw', 'rgba', 'stpq'];

/** A struct's member, or a swizzle. */
export function member(whole: Node, name: Token): Node {
  const { type } = whole;
  const field = type.members?.find((candidate) => candidate.name === name.text);
  if (field) return part(whole, field.type, field.start);
  const { text } = name;
  const letters = SWIZZLES.find((set) => set.includes(text[0])) ?? '';
  const picks = text.split('').map((letter) => letters.indexOf(letter));
  if (type.kind !== 'vector' || !type.scalar || picks.length > 4 || picks.some((pick) => pick < 0 || pick >= type.size))
    fail(name, `${type.name} has no "${text}"`);
  return part(whole, vectorType(type.scalar, picks.length), 0, picks);
}

export function element(whole: Node, index: Node): Node {
  const { element: type, length, name, kind } = whole.type;
  if (!type) fail(index.at, `${name} cannot be indexed`);
  if (index.type.size !== 1 || !isWhole(index.type))
    fail(index.at, `an index must be int or uint, not ${index.type.name}`);
  if (index.kind === 'constant') {
    const [place] = index.cells;
    if (place < 0 || place >= length) fail(index.at, `the index ${place} is out of range for ${name}`);
    return part(whole, type, place * type.size);
  }
  if (type.holdsSampler) unsupported(index.at, 'choosing a sampler with an index that is not constant');
  const root = rootOf(whole);
  if (root && kind === 'array') root.indexed = true;
  return node(whole.at, type, [whole, index], { kind: 'index' });
}

export function checkAssignable(target: Node): void {
  const root = rootOf(target) ?? fail(target.at, 'only a variable that is not constant can be changed');
  if (root.storage === 'uniform' || root.storage === 'input' || root.readOnly || root.type.holdsSampler) {
    fail(target.at, `"${root.name}" is read-only`);
  }
  for (let whole = target; whole.kind !== 'variable'; whole = whole.children[0]) {
    if (whole.kind === 'part' && whole.picks && new Set(whole.picks).size < whole.picks.length) {
      fail(target.at, 'a swizzle that is changed cannot name a component twice');
    }
  }
}
