import { conditionHolds } from './conditions.js';
import { Macros } from './macros.js';
import { fail, isName, type ShaderSource, type Token, tokenize, unsupported } from './tokens.js';

/** Extensions of GLSL ES 1.00 whose functions are always there. */
const EXTENSIONS = ['GL_OES_standard_derivatives', 'GL_EXT_shader_texture_lod'];

/** The three.js chunks that shaders end with. Its default is to map no tones. */
const CHUNKS = new Map([
  ['<colorspace_fragment>', 'gl_FragColor = linearToOutputTexel(gl_FragColor);'],
  ['<tonemapping_fragment>', ''],
]);

/** One `#if` and the directives that belong to it. */
interface Group {
  readonly start: Token;
  keeping: boolean;
  /** No later branch can be kept. */
  decided: boolean;
  hadElse: boolean;
}

class Preprocessor {
  readonly groups: Group[] = [];
  readonly macros = new Macros();

  get keeping(): boolean {
    return this.groups.at(-1)?.keeping ?? true;
  }

  /** Tokens that were not written, and that errors blame on `at`. */
  private tokensOf(text: string, at: Token): Token[] {
    return tokenize({ ...at.source, text }).map((token) => ({ ...at, text: token.text, afterSpace: true }));
  }

  predefine(definition: string, at: Token): void {
    this.macros.define(this.tokensOf(definition, at));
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

  /** Obeys the tokens after a `#`, and returns any that take their place. */
  obey([directive, ...rest]: Token[]): Token[] {
    if (!directive || this.choose(directive, rest) || !this.keeping) return [];
    const words = rest
      .map(({ text, afterSpace }) => (afterSpace ? ` ${text}` : text))
      .join('')
      .trim();
    switch (directive.text) {
      case 'define':
        this.nameAfter(directive, rest);
        this.macros.define(rest);
        return [];
      case 'undef':
        this.macros.remove(this.nameAfter(directive, rest));
        return [];
      case 'version':
        if (words !== '100' && words !== '300 es') unsupported(directive, `GLSL version "${words}"`);
        this.predefine(`__VERSION__ ${rest[0].text}`, directive);
        return [];
      case 'extension':
        if (rest.at(-1)?.text === 'require' && !EXTENSIONS.includes(rest[0].text)) {
          unsupported(directive, `the extension ${rest[0].text}`);
        }
        return [];
      case 'include':
        return this.tokensOf(CHUNKS.get(words) ?? unsupported(directive, `#include ${words}`), directive);
      case 'pragma':
      case 'line':
        return [];
      default:
        return fail(
          directive,
          directive.text === 'error' ? `#error ${words}` : `#${directive.text} is not a directive`,
        );
    }
  }
}

/** The tokens that are left when directives have been obeyed and macros replaced. */
export function preprocess(source: ShaderSource): Token[] {
  const tokens = tokenize(source);
  if (tokens.length === 0) return tokens;
  const state = new Preprocessor();
  for (const name of ['GL_ES', 'GL_FRAGMENT_PRECISION_HIGH', ...EXTENSIONS]) state.predefine(`${name} 1`, tokens[0]);
  for (const definition of ['__VERSION__ 300', '__FILE__ 0']) state.predefine(definition, tokens[0]);

  const isDirective = (token: Token): boolean => token.startsLine && token.text === '#';
  const pieces: Token[][] = [];
  for (let start = 0, end = 1; start < tokens.length; start = end++) {
    const directive = isDirective(tokens[start]);
    while (end < tokens.length && !(directive ? tokens[end].startsLine : isDirective(tokens[end]))) end++;
    if (directive) pieces.push(state.macros.expand(state.obey(tokens.slice(start + 1, end))));
    else if (state.keeping) pieces.push(state.macros.expand(tokens.slice(start, end)));
  }
  for (const { start } of state.groups) fail(start, `#${start.text} has no #endif`);
  return pieces.flat();
}
