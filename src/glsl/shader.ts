/** The front end: from one stage's text to a checked tree. */
import { type Effects, effectsOf, measure } from './semantics/analysis.js';
import { builtInVariables } from './semantics/built-in-variables.js';
import { checkDeclaration, checkHeading } from './semantics/check-declarations.js';
import { blockOf, checkBlock } from './semantics/check-statements.js';
import { Scope } from './semantics/scope.js';
import { type Node, node, type Variable } from './semantics/tree.js';
import { VOID } from './semantics/types.js';
import { preprocess } from './syntax/preprocessor.js';
import { parse } from './syntax/syntax.js';
import { fail, type ShaderSource, unsupported } from './syntax/tokens.js';

export interface Shader {
  /** No other shader of this process has it. */
  readonly number: number;
  readonly source: ShaderSource;
  /** Declares the global variables, then calls `main`. */
  readonly root: Node;
  readonly effects: Effects;
  /** Those that it uses, built-in ones among them. */
  readonly uniforms: readonly Variable[];
  readonly inputs: readonly Variable[];
  /** Those that it declares, and the built-in ones that it uses. */
  readonly outputs: readonly Variable[];
}

let shadersChecked = 0;

export function checkShader(source: ShaderSource): Shader {
  const start = { source, offset: 0 };
  const scope = new Scope(Scope.builtIn(builtInVariables(source.stage)));
  const declarations = parse(preprocess(source), 'Shader', start).flatMap((syntax) => {
    if (syntax.kind === 'InterfaceBlock') unsupported(syntax.token, 'a uniform block');
    if (syntax.kind === 'Declaration') return checkDeclaration(scope, syntax, true);
    const inner = new Scope(scope);
    const routine = checkHeading(scope, inner, syntax);
    const { kind, token, children } = syntax.children[syntax.children.length - 1];
    if (kind === 'Block') routine.body = checkBlock({ scope: inner, result: routine.result }, token, children);
    return [];
  });
  const main = scope.own('main')?.routines?.get('');
  const advice = scope.own('mainImage') ? '; add one that calls "mainImage(gl_FragColor, gl_FragCoord.xy)"' : '';
  if (!main?.body || main.result !== VOID) fail(start, `the shader has no "void main()"${advice}`);

  const { at } = main.body;
  const globals = declarations.filter((each) => each.kind === 'declare' && each.variable.storage === 'global');
  const root = blockOf(at, [...globals, node(at, VOID, [], { kind: 'call', routine: main })]);
  measure(root);
  const effects = effectsOf(root);
  const used = [...effects.used.keys()];
  const declared = declarations.flatMap((each) => (each.kind === 'declare' ? [each.variable] : []));
  return {
    number: shadersChecked++,
    source,
    root,
    effects,
    uniforms: used.filter(({ storage }) => storage === 'uniform'),
    inputs: used.filter(({ storage }) => storage === 'input'),
    outputs: [...new Set([...used, ...declared])].filter(({ storage }) => storage === 'output'),
  };
}
