/** A shader after type checking: what lowering reads. */
import type { Cell } from '../lowering/cells.js';
import type { Samplers } from '../lowering/samplers.js';
import type { Token } from '../syntax/tokens.js';
import type { Type } from './types.js';

/** An input or output of a vertex shader is an attribute or a varying; of a fragment shader, a varying or a colour. */
export type Storage = 'local' | 'global' | 'uniform' | 'input' | 'output';

export interface Variable {
  readonly name: string;
  readonly type: Type;
  readonly storage: Storage;
  /** Undefined for one that is built in. */
  readonly at?: Token;
  readonly readOnly?: boolean;
  readonly interpolation?: 'flat' | 'centroid';
  /** The value of a constant. */
  readonly cells?: readonly number[];
  /** Whether an array in it is indexed with a value that is not constant. */
  indexed?: boolean;
}

export interface Parameter {
  readonly variable: Variable;
  readonly copiedIn: boolean;
  readonly copiedOut: boolean;
}

/** One of the shader's own functions. A prototype's parameters give way to those of its definition. */
export interface Routine {
  readonly name: string;
  readonly result: Type;
  parameters: readonly Parameter[];
  body?: Node;
}

export type Apply = (operands: readonly (readonly Cell[])[], samplers?: Samplers) => readonly Cell[];

/** An operator, constructor or built-in function, for operands of known types. */
export interface Operation {
  readonly type: Type;
  readonly apply: Apply;
  /** Roughly how many machine operations it takes, if that is not one for each cell of its result. */
  readonly cost?: number;
  /** It looks at neighbouring pixels, in a fragment shader. */
  readonly derives?: boolean;
  /** Its last operand is written, with the cells that `apply` returns after those of its result. */
  readonly writesLast?: boolean;
}

/** Each kind of node, with its children named in the comment. */
export type Detail =
  | { readonly kind: 'constant'; readonly cells: readonly number[] }
  | { readonly kind: 'variable'; readonly variable: Variable }
  /** The whole. Its cells from `start` on, or those that a swizzle picks. */
  | { readonly kind: 'part'; readonly start: number; readonly picks?: readonly number[] }
  /** The whole, and an index that is not constant. */
  | { readonly kind: 'index' }
  /** The operands. */
  | { readonly kind: 'operation'; readonly operation: Operation }
  | { readonly kind: 'call'; readonly routine: Routine }
  /** The target and the value. */
  | { readonly kind: 'assign'; readonly combine?: Operation; readonly givesOld?: boolean }
  /** The test, then what is done if it holds and if it does not. It is both `if` and `?:`. */
  | { readonly kind: 'branch' }
  /** The initializer, if any. */
  | { readonly kind: 'declare'; readonly variable: Variable }
  /** The statements. */
  | { readonly kind: 'block' }
  /** The test, the body and the step. `counters` are the variables that a `for` declares. */
  | { readonly kind: 'loop'; readonly testFirst: boolean; readonly counters: readonly Variable[] }
  /** The selector, then a block for each label. The default label is undefined. */
  | { readonly kind: 'switch'; readonly labels: readonly (number | undefined)[] }
  /** The returned value, if any. */
  | { readonly kind: 'break' | 'continue' | 'discard' | 'return' };

export type Node = Detail & {
  readonly at: Token;
  /** Void for a statement. */
  readonly type: Type;
  readonly children: readonly Node[];
  /** Set by `measure`. */
  cost: number;
};

export type NodeOf<Kind extends Node['kind']> = Node & { readonly kind: Kind };

export function node(at: Token, type: Type, children: readonly Node[], detail: Detail): Node {
  return { at, type, children, cost: 0, ...detail };
}

/** The variable that an expression is a part of, if there is one. */
export function rootOf(expression: Node): Variable | undefined {
  let whole = expression;
  while (whole.kind === 'part' || whole.kind === 'index') whole = whole.children[0];
  return whole.kind === 'variable' ? whole.variable : undefined;
}
