/** A shader's text as tokens, and errors that point into it. */
import { type ErrorCode, NinuaError } from '../../errors.js';
import { limits } from '../../limits.js';

export type StageName = 'vertex' | 'fragment';

export interface ShaderSource {
  readonly stage: StageName;
  readonly text: string;
}

export interface Position {
  readonly source: ShaderSource;
  readonly offset: number;
}

export interface Token extends Position {
  readonly text: string;
  readonly line: number;
  readonly afterSpace: boolean;
  readonly startsLine: boolean;
}

const LINE_END = /\r\n?|\n/g;
/** Characters of a long source line that an error shows on each side of the place. */
const EXCERPT = 100;

export function fail({ source, offset }: Position, problem: string, code: ErrorCode = 'INVALID_SHADER'): never {
  const before = source.text.slice(0, offset).split(LINE_END);
  const start = before[before.length - 1];
  const [left, right] = [start.slice(-EXCERPT), source.text.slice(offset, offset + EXCERPT).split(LINE_END)[0]];
  const place = `${source.stage} shader, line ${before.length}, column ${start.length + 1}`;
  throw new NinuaError(code, `${place}: ${problem}\n${left}${right}\n${left.replace(/[^\t]/g, ' ')}^`);
}

export function unsupported(at: Position, feature: string): never {
  fail(at, `${feature} is not supported`, 'UNSUPPORTED');
}

export function overLimit(at: Position, name: keyof typeof limits, what: string): never {
  fail(at, `${what} is over the "${name}" limit of ${limits[name]}`, 'LIMIT_EXCEEDED');
}

export function checkLimitAt(at: Position, name: keyof typeof limits, value: number, what: string): void {
  if (value > limits[name]) overLimit(at, name, what);
}

export function isName({ text }: Token): boolean {
  const first = text[0];
  return (first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z') || first === '_';
}

/** White space, or a comment. */
const GAP = /\s+|\/\/[^\r\n]*|\/\*[\s\S]*?\*\//y;
/** A name, a number as the preprocessor sees it, an operator or a stray character. */
const LEXEME =
  /[A-Za-z_]\w*|0[xX]\w*|\.?\d[\w.]*(?:(?<=[eE])[-+]\w*)?|\/\*|<<=?|>>=?|\+\+|--|&&|\|\||\^\^|##|[-+*/%<>=!&|^]=?|./suy;

export function tokenize(source: ShaderSource): Token[] {
  // A backslash joins two lines before anything else happens. Offsets still count what was taken out.
  const joins: { at: number; length: number }[] = [];
  const text = source.text.replace(/\\(?:\r\n?|\n)/g, ({ length }, at: number) => {
    joins.push({ at, length });
    return '';
  });
  const tokens: Token[] = [];
  let [line, joined, removed, afterSpace, startsLine] = [1, 0, 0, false, true];
  for (let at = 0; at < text.length; ) {
    GAP.lastIndex = LEXEME.lastIndex = at;
    if (text[at] === ' ') {
      afterSpace = true;
      at++;
    } else if (GAP.test(text)) {
      const lineEnds = text.slice(at, GAP.lastIndex).match(LINE_END)?.length ?? 0;
      line += lineEnds;
      startsLine ||= lineEnds > 0 && text[at] !== '/';
      afterSpace = true;
      at = GAP.lastIndex;
    } else {
      for (; joined < joins.length && joins[joined].at <= at + removed; line++) removed += joins[joined++].length;
      LEXEME.test(text);
      const end = LEXEME.lastIndex;
      const token = { source, offset: at + removed, text: text.slice(at, end), line, afterSpace, startsLine };
      if (token.text === '/*') fail(token, 'this comment is never closed');
      if (tokens.push(token) > limits.shaderTokens) overLimit(token, 'shaderTokens', 'the number of tokens');
      afterSpace = startsLine = false;
      at = end;
    }
  }
  return tokens;
}
