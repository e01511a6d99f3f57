import { limits } from '../../limits.js';
import * as grammar from './glsl.peggy';
import { fail, isName, overLimit, type Position, type Token } from './tokens.js';

/** A node of the parse tree. `glsl.peggy` gives the kinds and their children. */
export interface Syntax {
  readonly kind: string;
  /** Its operator or the member that it names, or else its first token. */
  readonly token: Token;
  readonly children: readonly Syntax[];
  readonly height: number;
}

/** From the loosest to the tightest. */
const BINARY_OPERATORS = ['||', '^^', '&&', '|', '^', '&', '== !=', '< > <= >=', '<< >>', '+ -', '* / %'];

/** The character that the grammar reads for each token but names and numbers. A later entry overrides an earlier. */
const TOKENS_BY_SYMBOL = {
  '*': BINARY_OPERATORS.join(' '),
  '+': '+ -',
  '!': '! ~',
  '#': '++ --',
  '%': '+= -= *= /= %= &= |= ^= <<= >>=',
  q: 'const uniform attribute varying in out inout flat invariant precision highp mediump lowp',
  I: 'if',
  E: 'else',
  F: 'for',
  W: 'while',
  D: 'do',
  S: 'switch',
  C: 'case',
  O: 'default',
  J: 'break continue discard',
  R: 'return',
  T: 'struct',
};

const SYMBOLS = new Map(Array.from('()[]{}.,;:?=', (mark) => [mark, mark]));
for (const [symbol, texts] of Object.entries(TOKENS_BY_SYMBOL)) {
  for (const text of texts.split(' ')) SYMBOLS.set(text, symbol);
}

const PRECEDENCE = new Map(BINARY_OPERATORS.flatMap((texts, level) => texts.split(' ').map((text) => [text, level])));

/** No rule takes the "@" of a stray character. */
function symbolOf(token: Token): string {
  return SYMBOLS.get(token.text) ?? (isName(token) ? 'a' : /^[\d.]/.test(token.text) ? '0' : '@');
}

function tooDeep(at: Position): never {
  overLimit(at, 'shaderNesting', 'the nesting of expressions and statements');
}

const NO_CHILDREN: readonly Syntax[] = [];

function leaf(kind: string, token: Token): Syntax {
  return { kind, token, children: NO_CHILDREN, height: 1 };
}

function branch(kind: string, token: Token, children: readonly Syntax[]): Syntax {
  let below = 0;
  for (let index = 0; index < children.length; index++) {
    if (children[index].height > below) below = children[index].height;
  }
  if (below >= limits.shaderNesting) tooDeep(token);
  return { kind, token, children, height: below + 1 };
}

/** Groups a run of binary operators by precedence, and from the left. */
function chain(first: Syntax, links: readonly { operator: Token; operand: Syntax }[]): Syntax {
  let next = 0;
  const levelOfNext = (): number => (next < links.length ? (PRECEDENCE.get(links[next].operator.text) as number) : -1);
  const extend = (start: Syntax, loosest: number): Syntax => {
    let left = start;
    for (let level = levelOfNext(); level >= loosest; level = levelOfNext()) {
      const { operator, operand } = links[next++];
      left = branch('Binary', operator, [left, extend(operand, level + 1)]);
    }
    return left;
  };
  return extend(first, 0);
}

/** Returns the children of the top rule. `start` is blamed if no token can be. */
export function parse(tokens: readonly Token[], startRule: 'Shader' | 'Condition', start: Position): Syntax[] {
  try {
    return grammar.parse(tokens.map(symbolOf).join(''), { startRule, tokens, leaf, branch, chain }) as Syntax[];
  } catch (error) {
    // The parser descends by recursion, before the height of what it finds can be checked.
    if (error instanceof RangeError) tooDeep(start);
    if (!(error instanceof grammar.SyntaxError)) throw error;
    const token = tokens[error.location.start.offset];
    if (!token) fail(tokens.at(-1) ?? start, 'more is needed after this');
    const runTogether = isName(token) && error.expected.some(({ text }) => text === ';');
    return fail(token, runTogether ? 'expected ";" before this' : `unexpected "${token.text}"`);
  }
}
