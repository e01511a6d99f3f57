import { fail, type Token, unsupported } from '../syntax/tokens.js';
import { MISSING_NAMES, SHADERTOY_INPUTS } from './built-in-variables.js';
import type { Routine, Variable } from './tree.js';
import { NAMED_TYPES, type Type } from './types.js';

export interface Meaning {
  readonly variable?: Variable;
  readonly type?: Type;
  /** By the types of their parameters. */
  readonly routines?: Map<string, Routine>;
}

export class Scope {
  private readonly names = new Map<string, Meaning>();

  constructor(private readonly outer?: Scope) {}

  /** The scope around a shader's own global one. */
  static builtIn(variables: readonly Variable[]): Scope {
    const scope = new Scope();
    for (const [name, type] of NAMED_TYPES) scope.names.set(name, { type });
    for (const variable of variables) scope.names.set(variable.name, { variable });
    return scope;
  }

  find(name: string): Meaning | undefined {
    return this.names.get(name) ?? this.outer?.find(name);
  }

  own(name: string): Meaning | undefined {
    return this.names.get(name);
  }

  declare(name: Token, meaning: Meaning): void {
    if (this.names.has(name.text)) fail(name, `"${name.text}" is already declared`);
    if (/^(?:gl_\w*|true|false)$/.test(name.text) || NAMED_TYPES.has(name.text))
      fail(name, `"${name.text}" is reserved`);
    this.names.set(name.text, meaning);
  }
}

/** Fails for a name that is not the `wanted` kind of thing. */
export function unknownName(scope: Scope, name: Token, wanted: string): never {
  if (scope.find(name.text)) fail(name, `"${name.text}" is not ${wanted}`);
  if (MISSING_NAMES.test(name.text)) unsupported(name, name.text);
  const advice = SHADERTOY_INPUTS.test(name.text) ? ": Shadertoy's inputs are not built in, so make it a uniform" : '';
  return fail(name, `"${name.text}" is not declared${advice}`);
}
