import { CHUNKS } from './chunks.js';
import { conditionHolds } from './conditions.js';
import { Macros } from './macros.js';
import { fail, isName, type ShaderSource, type Token, tokenize, unsupported } from './tokens.js';

/** Extensions of GLSL ES 1.00 whose functions are always there. */
const EXTENSIONS = ['GL_OES_standard_derivatives', 'GL_EXT_shader_texture_lod'];

/** One `#if` and the directives that belong to it. */
interface Conditional {
  readonly start: Token;
  keeping: boolean;
  /** No later branch can be kept. */
  decided: boolean;
  hadElse: boolean;
}

const isDirective = ({ startsLine, text }: Token): boolean => startsLine && text === '#';

class Preprocessor {
  readonly groups: Conditional[] = [];
  readonly output: Token[] = [];
  private readonly macros = new Macros();

  constructor() {
    for (const name of ['GL_ES', 'GL_FRAGMENT_PRECISION_HIGH', 'HIGH_PRECISION', ...EXTENSIONS])
      this.macros.predefine(name, '1');
    this.macros.predefine('__VERSION__', '300');
    this.macros.predefine('__FILE__', '0');
  }

  private get keeping(): boolean {
    return this.groups.at(-1)?.keeping ?? true;
  }

  read(tokens: readonly Token[]): void {
    for (let start = 0, end = 1; start < tokens.length; start = end++) {
      const directive = isDirective(tokens[start]);
      while (end < tokens.length && !(tokens[end].startsLine && (directive || isDirective(tokens[end])))) end++;
      if (directive) this.obey(tokens.slice(start + 1, end));
      else if (this.keeping) this.macros.expand(tokens.slice(start, end), this.output);
    }
  }

  /** Errors in a chunk point at the directive. */
  private include(directive: Token, name: string): void {
    const { source, offset } = directive;
    const text = CHUNKS.get(/^<(\w+)>$/.exec(name)?.[1] ?? '') ?? unsupported(directive, `#include ${name}`);
    const tokens = tokenize({ ...source, text });
    this.macros.spend(directive, tokens.length);
    this.read(tokens.map((token) => ({ ...token, source, offset })));
  }

  private nameAfter(directive: Token, [name]: readonly Token[]): string {
    return name && isName(name) ? name.text : fail(name ?? directive, `expected a name after #${directive.text}`);
  }

  private holds(directive: Token, rest: Token[]): boolean {
    if (directive.text.endsWith('if')) return conditionHolds(directive, rest, this.macros);
    return this.macros.has(this.nameAfter(directive, rest)) === (directive.text === 'ifdef');
  }

  /** Returns whether the directive was one of those that choose lines. */
  private choose(directive: Token, rest: Token[]): boolean {
    const name = directive.text;
    const opens = ['if', 'ifdef', 'ifndef'].includes(name);
    if (!opens && !['elif', 'else', 'endif'].includes(name)) return false;
    if (opens) this.groups.push({ start: directive, keeping: false, decided: !this.keeping, hadElse: false });
    const group = this.groups.at(-1) ?? fail(directive, `#${name} has no #if`);
    if (name === 'endif') {
      this.groups.pop();
      return true;
    }
    if (group.hadElse) fail(directive, `#${name} comes after #else`);
    group.hadElse = name === 'else';
    group.keeping = !group.decided && (group.hadElse || this.holds(directive, rest));
    group.decided ||= group.keeping;
    return true;
  }

  /** Takes the tokens after a `#`. */
  private obey([directive, ...rest]: Token[]): void {
    if (!directive || this.choose(directive, rest) || !this.keeping) return;
    const words = rest
      .map(({ text, afterSpace }) => (afterSpace ? ` ${text}` : text))
      .join('')
      .trim();
    switch (directive.text) {
      case 'define':
        this.nameAfter(directive, rest);
        this.macros.define(rest);
        return;
      case 'undef':
        this.macros.remove(this.nameAfter(directive, rest));
        return;
      case 'version':
        if (words !== '100' && words !== '300 es') unsupported(directive, `GLSL version "${words}"`);
        this.macros.predefine('__VERSION__', rest[0].text);
        return;
      case 'extension':
        if (rest.at(-1)?.text === 'require' && !EXTENSIONS.includes(rest[0].text)) {
          unsupported(directive, `the extension ${rest[0].text}`);
        }
        return;
      case 'include':
        this.include(directive, words);
        return;
      case 'line': {
        const next = this.macros.expand(rest).at(0)?.text ?? '';
        if (!/^\d+$/.test(next)) fail(directive, 'expected a number after #line');
        this.macros.lineShift = Number(next) - (directive.line + 1);
        return;
      }
      case 'pragma':
        return;
      default:
        fail(directive, directive.text === 'error' ? `#error ${words}` : `#${directive.text} is not a directive`);
    }
  }
}

/** The tokens that are left when directives have been obeyed and macros replaced. */
export function preprocess(source: ShaderSource): Token[] {
  const state = new Preprocessor();
  state.read(tokenize(source));
  for (const { start } of state.groups) fail(start, `#${start.text} has no #endif`);
  return state.output;
}
