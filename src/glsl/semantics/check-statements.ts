import { TRUE } from '../lowering/cells.js';
import type { Syntax } from '../syntax/syntax.js';
import { fail, type Token } from '../syntax/tokens.js';
import { checkDeclaration } from './check-declarations.js';
import { checkExpression, checkWholeConstant } from './check-expressions.js';
import { constant, expectType } from './check-operands.js';
import { Scope } from './scope.js';
import { type Node, type NodeOf, node, type Variable } from './tree.js';
import { BOOL, isWhole, type Type, VOID } from './types.js';

/** What surrounds a statement. */
export interface Context {
  readonly scope: Scope;
  readonly result: Type;
  readonly canBreak?: boolean;
  readonly canContinue?: boolean;
}

const nested = (context: Context, changes?: Partial<Context>): Context => ({
  ...context,
  ...changes,
  scope: new Scope(context.scope),
});

const isDeclaration = (statement: Node): statement is NodeOf<'declare'> => statement.kind === 'declare';
const reference = (at: Token, variable: Variable): Node => node(at, variable.type, [], { kind: 'variable', variable });

export function blockOf(at: Token, statements: readonly Node[]): Node {
  return node(at, VOID, statements, { kind: 'block' });
}

/** The statements share the scope of `context`. */
export function checkBlock(context: Context, at: Token, statements: readonly Syntax[]): Node {
  return blockOf(
    at,
    statements.flatMap((statement) => checkStatement(context, statement)),
  );
}

function checkBody(context: Context, syntax: Syntax, changes?: Partial<Context>): Node {
  // Each link of an else-if chain then nests one deeper, not two.
  if (syntax.kind === 'If') return checkStatement({ ...context, ...changes }, syntax)[0];
  return checkBlock(nested(context, changes), syntax.token, syntax.kind === 'Block' ? syntax.children : [syntax]);
}

/** Turns a declaration's initializer into an assignment, so that the variable can be declared earlier. */
function split({ at, variable, children }: NodeOf<'declare'>): { declaration: Node; rest: Node[] } {
  return {
    declaration: node(at, VOID, [], { kind: 'declare', variable }),
    rest: children.map((value) => node(at, variable.type, [reference(at, variable), value], { kind: 'assign' })),
  };
}

function checkLoop(outer: Context, { kind, token, children }: Syntax): Node {
  const context = nested(outer);
  const start = kind === 'For' ? checkStatement(context, children[0]) : [];
  const [condition] = children.find((child) => child.kind === 'Test')?.children ?? [];
  let test = constant(token, BOOL, [TRUE]);
  if (condition?.kind === 'Binding') {
    const { declaration, rest } = split(checkDeclaration(context.scope, condition, false)[0] as NodeOf<'declare'>);
    start.push(declaration);
    test = rest[0] ?? fail(condition.token, 'a variable in a condition needs a value');
  } else if (condition) test = checkExpression(context.scope, condition);
  expectType(test, BOOL, 'the condition');
  const steps = kind === 'For' ? children[2].children.map((step) => checkExpression(context.scope, step)) : [];
  const body = checkBody(context, children[kind === 'Do' ? 0 : children.length - 1], {
    canBreak: true,
    canContinue: true,
  });
  const counters = start.filter(isDeclaration).map(({ variable }) => variable);
  const loop = node(token, VOID, [test, body, blockOf(token, steps)], {
    kind: 'loop',
    testFirst: kind !== 'Do',
    counters,
  });
  return blockOf(token, [...start, loop]);
}

function checkSwitch(outer: Context, { token, children: [selection, ...cases] }: Syntax): Node {
  const selector = checkExpression(outer.scope, selection);
  if (selector.type.size !== 1 || !isWhole(selector.type))
    fail(selector.at, `a switch takes int or uint, not ${selector.type.name}`);
  const context = nested(outer, { canBreak: true });
  const labels = new Set<number | undefined>();
  const declarations: Node[] = [];
  const blocks = cases.map(({ token: at, children }) => {
    const label = at.text === 'case' ? checkWholeConstant(context.scope, children[0], 'a label') : undefined;
    if (label) expectType(label, selector.type, 'the label');
    if (labels.has(label?.cells[0])) fail(at, 'the switch already has this label');
    labels.add(label?.cells[0]);
    // Later cases can use what this one declares, even if it does not run.
    const statements = checkBlock(context, at, children.slice(label ? 1 : 0)).children.flatMap((statement) => {
      if (!isDeclaration(statement)) return [statement];
      const { declaration, rest } = split(statement);
      declarations.push(declaration);
      return rest;
    });
    return blockOf(at, statements);
  });
  return blockOf(token, [
    ...declarations,
    node(token, VOID, [selector, ...blocks], { kind: 'switch', labels: [...labels] }),
  ]);
}

function checkJump({ scope, result, canBreak, canContinue }: Context, { token, children }: Syntax): Node {
  const kind = token.text as 'break' | 'continue' | 'discard' | 'return';
  const values = children.map((value) => checkExpression(scope, value));
  const allowed = { break: canBreak, continue: canContinue, discard: token.source.stage === 'fragment', return: true };
  if (!allowed[kind]) fail(token, `"${kind}" works only in a ${kind === 'discard' ? 'fragment shader' : 'loop'}`);
  const type = values[0]?.type ?? VOID;
  if (kind === 'return' && type !== result) fail(token, `the function must return ${result.name}, not ${type.name}`);
  return node(token, VOID, values, { kind });
}

function checkStatement(context: Context, syntax: Syntax): Node[] {
  const { kind, token, children } = syntax;
  switch (kind) {
    case 'Declaration':
      return checkDeclaration(context.scope, syntax, false);
    case 'Evaluate':
      return children.map((expression) => checkExpression(context.scope, expression));
    case 'Block':
      return [checkBody(context, syntax)];
    case 'If': {
      const test = checkExpression(context.scope, children[0]);
      expectType(test, BOOL, 'the condition');
      const otherwise = children[2] ? checkBody(context, children[2]) : blockOf(token, []);
      return [node(token, VOID, [test, checkBody(context, children[1]), otherwise], { kind: 'branch' })];
    }
    case 'Switch':
      return [checkSwitch(context, syntax)];
    case 'Jump':
      return [checkJump(context, syntax)];
    default:
      return [checkLoop(context, syntax)];
  }
}
