import { checkLimitAt, fail, isName, type Token, tokenize } from './tokens.js';

interface Macro {
  /** Undefined for a macro that is used without brackets. */
  readonly parameters: readonly string[] | undefined;
  readonly body: readonly string[];
  /** True while its replacement is being read, when its own name is left alone. */
  inUse: boolean;
}

/** What is still to be read, last first. A macro stands where its replacement ends. */
type Pending = (Token | Macro)[];

function take(pending: Pending): Token | undefined {
  for (let next = pending.pop(); next; next = pending.pop()) {
    if ('text' in next) return next;
    next.inUse = false;
  }
  return undefined;
}

function takeArguments(pending: Pending, name: Token): Token[][] {
  const values: Token[][] = [[]];
  for (let depth = 0; ; ) {
    const token =
      take(pending) ??
      fail(name, `the arguments of the macro "${name.text}" are not closed before a directive or the end`);
    if (token.text === '(') depth++;
    if (token.text === ')' && depth-- === 0) return values;
    if (token.text === ',' && depth === 0) values.push([]);
    else values[values.length - 1].push(token);
  }
}

function paste(left: Token, right: Token): Token {
  const text = left.text + right.text;
  checkLimitAt(left, 'shaderTokens', text.length, 'the length of a pasted token');
  if (text === '/*' || tokenize({ ...left.source, text }).length !== 1) fail(left, `"${text}" is not one token`);
  return { ...left, text };
}

export class Macros {
  private readonly macros = new Map<string, Macro>();
  /** Names that were met inside their own replacement. They are never replaced. */
  private readonly spent = new Set<Token>();
  private work = 0;
  /** What `#line` adds to `__LINE__`. Errors go on naming the true line. */
  lineShift = 0;

  predefine(name: string, value: string): void {
    this.macros.set(name, { parameters: undefined, body: [value], inUse: false });
  }

  has(name: string): boolean {
    return this.macros.has(name) || name === '__LINE__';
  }

  remove(name: string): void {
    this.macros.delete(name);
  }

  /** Takes the tokens after `#define`. */
  define([name, ...rest]: readonly Token[]): void {
    let parameters: string[] | undefined;
    let body = rest;
    if (rest[0]?.text === '(' && !rest[0].afterSpace) {
      const end = rest.findIndex(({ text }) => text === ')');
      const list = rest.slice(1, end);
      const wrong = list.find((token, index) => (index % 2 === 0 ? !isName(token) : token.text !== ','));
      if (end < 0 || wrong) fail(wrong ?? rest[0], 'expected a list of parameter names in brackets');
      parameters = list.filter(isName).map(({ text }) => text);
      body = rest.slice(end + 1);
    }
    this.macros.set(name.text, { parameters, body: body.map(({ text }) => text), inUse: false });
  }

  /** Adds to `output`, and returns it. */
  expand(tokens: readonly Token[], output: Token[] = [], depth = 0): Token[] {
    const pending: Pending = tokens.toReversed();
    for (let token = take(pending); token; token = take(pending)) {
      const macro = this.macros.get(token.text);
      if (!macro || this.spent.has(token)) {
        output.push(token.text === '__LINE__' ? { ...token, text: String(token.line + this.lineShift) } : token);
      } else if (macro.inUse) {
        output.push({ ...token });
        this.spent.add(output[output.length - 1]);
      } else {
        checkLimitAt(token, 'shaderNesting', depth, 'the nesting of macros');
        const replacement = this.replace(macro, token, pending, depth);
        if (!replacement) output.push(token);
        else {
          macro.inUse = true;
          pending.push(macro);
          for (const next of replacement.reverse()) pending.push(next);
        }
      }
    }
    return output;
  }

  /** Counts tokens that were not written. */
  spend(at: Token, tokens: number): void {
    this.work += tokens;
    checkLimitAt(at, 'shaderTokens', this.work, 'the number of tokens that macros make');
  }

  /** Undefined if the macro takes arguments and none follow. */
  private replace({ parameters, body }: Macro, name: Token, pending: Pending, depth: number): Token[] | undefined {
    let values: Token[][] = [];
    if (parameters) {
      const next = take(pending);
      if (next?.text !== '(') {
        if (next) pending.push(next);
        return undefined;
      }
      values = takeArguments(pending, name);
      this.spend(name, values.flat().length);
      const given = parameters.length === 0 && values[0].length === 0 ? values.length - 1 : values.length;
      if (given !== parameters.length) {
        fail(name, `the macro "${name.text}" takes ${parameters.length} arguments, not ${given}`);
      }
    }
    const byName = new Map(parameters?.map((parameter, index) => [parameter, values[index]]));
    const output: Token[] = [];
    body.forEach((text, index) => {
      const value = byName.get(text);
      this.spend(name, value?.length || 1);
      if (text === '##') return;
      const [joinsLeft, joinsRight] = [body[index - 1] === '##', body[index + 1] === '##'];
      let piece = value ?? [{ ...name, text }];
      if (value && !joinsLeft && !joinsRight) piece = this.expand(value, [], depth + 1);
      piece.forEach((next, place) => {
        const left = joinsLeft && place === 0 && output.pop();
        if (left) this.spend(name, left.text.length);
        output.push(left ? paste(left, next) : next);
      });
    });
    return output;
  }
}
