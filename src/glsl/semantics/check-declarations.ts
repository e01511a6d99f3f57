/** Variables, structs and the headings of functions. */

import type { Syntax } from '../syntax/syntax.js';
import { checkLimitAt, fail, type Token, unsupported } from '../syntax/tokens.js';
import { checkArrayType, checkExpression, findType } from './check-expressions.js';
import { type Scope, unknownName } from './scope.js';
import { type Node, node, type Parameter, type Routine, type Storage, type Variable } from './tree.js';
import { signatureOf, structType, type Type, VOID } from './types.js';

const PRECISIONS = ['highp', 'mediump', 'lowp'];
const GLOBAL_QUALIFIERS = [
  'const',
  'uniform',
  'attribute',
  'varying',
  'in',
  'out',
  'flat',
  'smooth',
  'centroid',
  'invariant',
  'layout',
];

interface Qualified {
  readonly qualifiers: readonly string[];
  readonly type: Syntax;
  readonly rest: readonly Syntax[];
}

/** Splits a declaration at its type. Every float has 32 bits, so precisions are allowed anywhere. */
function qualified({ children }: Syntax, allowed: readonly string[]): Qualified {
  const qualifiers: string[] = [];
  while (children[qualifiers.length].kind === 'Qualifier') {
    const { token } = children[qualifiers.length];
    if (!allowed.includes(token.text) && !PRECISIONS.includes(token.text))
      fail(token, `"${token.text}" cannot be used here`);
    qualifiers.push(token.text);
  }
  return { qualifiers, type: children[qualifiers.length], rest: children.slice(qualifiers.length + 1) };
}

/** The type that a declarator gives its name, and its initializer. */
function declaratorType(scope: Scope, base: Type, { token, children }: Syntax): { type: Type; initializer?: Syntax } {
  if (base === VOID) fail(token, `"${token.text}" cannot be void`);
  let type = base;
  let next = 0;
  for (; children[next]?.kind === 'Size'; next++) {
    type = checkArrayType(scope, children[next].token, type, children[next].children[0]);
  }
  return { type, initializer: children[next] };
}

function plainType(scope: Scope, base: Type, declarator: Syntax): Type {
  const { type, initializer } = declaratorType(scope, base, declarator);
  if (initializer) fail(initializer.token, `"${declarator.token.text}" cannot have an initializer`);
  return type.size > 0 ? type : fail(declarator.token, `the array "${declarator.token.text}" needs a size`);
}

const nestingOf = new WeakMap<Type, number>();

function checkStruct(scope: Scope, { token, children }: Syntax): Type {
  const name = children[0].kind === 'Name' ? children[0].token : undefined;
  const fields = new Map<string, { name: string; type: Type }>();
  let nesting = 1;
  for (const declaration of children.slice(name ? 1 : 0)) {
    const { type: syntax, rest: declarators } = qualified(declaration, []);
    const base = checkType(scope, syntax);
    nesting = Math.max(nesting, 1 + (nestingOf.get(base.element ?? base) ?? 0));
    for (const declarator of declarators) {
      const { text } = declarator.token;
      if (fields.has(text)) fail(declarator.token, `the struct already has a member "${text}"`);
      fields.set(text, { name: text, type: plainType(scope, base, declarator) });
    }
  }
  const type = structType(name?.text ?? 'struct', [...fields.values()]);
  if (type.size === 0) fail(token, 'a struct needs a member');
  checkLimitAt(token, 'shaderValues', type.size, `a struct of ${type.size} numbers`);
  checkLimitAt(token, 'shaderNesting', nesting, 'the nesting of structs');
  nestingOf.set(type, nesting);
  if (name) scope.declare(name, { type });
  return type;
}

function checkType(scope: Scope, syntax: Syntax): Type {
  if (syntax.kind === 'Struct') return checkStruct(scope, syntax);
  return findType(scope, syntax) ?? unknownName(scope, syntax.token, 'a type');
}

function storageOf(qualifiers: readonly string[], at: Token): Storage {
  const inVertex = at.source.stage === 'vertex';
  const has = (name: string): boolean => qualifiers.includes(name);
  if (has('attribute') && !inVertex) fail(at, 'only a vertex shader has attributes');
  if (has('uniform')) return 'uniform';
  if (has('out') || (has('varying') && inVertex)) return 'output';
  return has('in') || has('varying') || has('attribute') ? 'input' : 'global';
}

function checkInterface(at: Token, storage: Storage, type: Type): void {
  if (type.holdsSampler && storage !== 'uniform') fail(at, 'a sampler must be a uniform or a parameter');
  const isAttribute = storage === 'input' && at.source.stage === 'vertex';
  const isColor = storage === 'output' && at.source.stage === 'fragment';
  if (isAttribute && (!type.scalar || type.scalar === 'bool')) fail(at, `an attribute cannot be ${type.name}`);
  if (isColor && (type.scalar !== 'float' || type.kind === 'matrix')) unsupported(at, `an output of type ${type.name}`);
}

/** Declares the names of a declaration in `scope`, and returns a node for each that takes room. */
export function checkDeclaration(scope: Scope, syntax: Syntax, isGlobal: boolean): Node[] {
  if (syntax.token.text === 'precision') return [];
  const {
    qualifiers,
    type: typeSyntax,
    rest: declarators,
  } = qualified(syntax, isGlobal ? GLOBAL_QUALIFIERS : ['const']);
  if (qualifiers.join() === 'invariant' && declarators.length === 0) return [];
  const base = checkType(scope, typeSyntax);
  const storage = isGlobal ? storageOf(qualifiers, syntax.token) : 'local';
  const readOnly = qualifiers.includes('const');
  const interpolation = (['flat', 'centroid'] as const).find((name) => qualifiers.includes(name));

  return declarators.flatMap((declarator) => {
    const at = declarator.token;
    const { type: stated, initializer } = declaratorType(scope, base, declarator);
    const value = initializer && (storage === 'local' || storage === 'global') && checkExpression(scope, initializer);
    if (readOnly && !value) fail(at, `the constant "${at.text}" needs a value`);
    const type = value ? value.type : plainType(scope, base, declarator);
    const takesItsSize = stated.size === 0 && type.kind === 'array' && type.element === stated.element;
    if (type !== stated && !takesItsSize) fail(at, `cannot assign ${type.name} to ${stated.name}`);
    checkInterface(at, storage, type);
    const cells = readOnly && value && value.kind === 'constant' ? value.cells : undefined;
    const variable: Variable = { name: at.text, type, storage, at, readOnly, interpolation, cells };
    scope.declare(at, { variable });
    return cells ? [] : [node(at, VOID, value ? [value] : [], { kind: 'declare', variable })];
  });
}

function checkParameter(scope: Scope, inner: Scope, syntax: Syntax): Parameter[] {
  const { qualifiers, type: typeSyntax, rest } = qualified(syntax, ['const', 'in', 'out', 'inout']);
  const declarator = rest.at(0);
  const base = checkType(scope, typeSyntax);
  if (base === VOID && !declarator) return [];
  const type = declarator ? plainType(scope, base, declarator) : base;
  const at = (declarator ?? syntax).token;
  const variable: Variable = { name: at.text, type, storage: 'local', at, readOnly: qualifiers.includes('const') };
  if (declarator) inner.declare(at, { variable });
  const out = qualifiers.includes('out');
  return [{ variable, copiedIn: !out, copiedOut: out || qualifiers.includes('inout') }];
}

/** Declares a function in `scope` and its parameters in `inner`. */
export function checkHeading(scope: Scope, inner: Scope, syntax: Syntax): Routine {
  const { type: typeSyntax, rest } = qualified(syntax, []);
  const { token } = rest[0];
  const result = checkType(scope, typeSyntax);
  if (result.holdsSampler || (result.size === 0 && result !== VOID))
    fail(token, `a function cannot return ${result.name}`);
  const parameters = rest.flatMap((part) => (part.kind === 'Parameter' ? checkParameter(scope, inner, part) : []));

  let routines = scope.own(token.text)?.routines;
  if (!routines) {
    routines = new Map();
    scope.declare(token, { routines });
  }
  const signature = signatureOf(parameters.map(({ variable }) => variable.type));
  const routine = routines.get(signature) ?? { name: token.text, result, parameters };
  routines.set(signature, routine);
  const differs = ({ copiedIn, copiedOut }: Parameter, index: number): boolean =>
    copiedIn !== parameters[index].copiedIn || copiedOut !== parameters[index].copiedOut;
  if (routine.result !== result || routine.parameters.some(differs)) {
    fail(token, `"${token.text}" was declared with another result or other qualifiers`);
  }
  if (rest.at(-1)?.kind === 'Block') {
    if (routine.body) fail(token, `"${token.text}" is already defined`);
    routine.parameters = parameters;
  }
  return routine;
}
