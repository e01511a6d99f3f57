import { parser } from './glsl.grammar';
import { checkLimitAt, fail, isName, type Position, type Token } from './tokens.js';

/** A node of the parse tree. Its kind is the name of a rule in `glsl.grammar`. */
export interface Syntax {
  readonly kind: string;
  /** Its first token. */
  readonly token: Token;
  readonly children: Syntax[];
}

type Cursor = ReturnType<ReturnType<typeof parser.parse>['cursor']>;

/** The text that the parser reads, and the token that starts at each place in it. */
function join(tokens: readonly Token[]): { text: string; tokenAt: Map<number, Token> } {
  const tokenAt = new Map<number, Token>();
  let [text, previous] = ['', ''];
  for (const token of tokens) {
    // A space costs the parser as much as a token, so there is one only between tokens that could run together.
    const kind = /\w/.test(token.text) ? 'word' : /^[-+*/%<>=!&|^]/.test(token.text) ? 'operator' : '';
    if (kind && kind === previous) text += ' ';
    previous = kind;
    tokenAt.set(text.length, token);
    text += kind === 'word' && !isName(token) ? '0' : token.text;
  }
  return { text, tokenAt };
}

function checkNesting(at: Position, depth: number): void {
  checkLimitAt(at, 'shaderNesting', depth, 'the nesting of expressions and statements');
}

function readChildren(cursor: Cursor, tokenAt: (offset: number) => Token, depth: number): Syntax[] {
  const children: Syntax[] = [];
  if (!cursor.firstChild()) return children;
  do {
    const token = tokenAt(cursor.from);
    checkNesting(token, depth);
    children.push({ kind: cursor.name, token, children: readChildren(cursor, tokenAt, depth + 1) });
  } while (cursor.nextSibling());
  cursor.parent();
  return children;
}

/** Returns the children of the top rule. `start` is blamed if there are no tokens. */
export function parse(tokens: readonly Token[], top: 'Shader' | 'Condition', start: Position): Syntax[] {
  const { text, tokenAt } = join(tokens);
  const read = (part: string, strict: boolean): Syntax[] => {
    try {
      const cursor = parser.configure({ top, strict }).parse(part).cursor();
      return readChildren(cursor, (offset) => tokenAt.get(offset) ?? tokens[tokens.length - 1], 1);
    } catch (error) {
      // The parser builds its tree by recursion, before its depth can be checked.
      if (error instanceof RangeError) checkNesting(tokenAt.get(part.length) ?? start, Infinity);
      throw error;
    }
  };
  try {
    return read(text, true);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const offset = Number(/\d+/.exec(error.message));
    // The parser also gives up on very deep nesting. Reading what came before tells if that is the cause.
    read(text.slice(0, offset), false);
    const token = tokenAt.get(offset) ?? tokenAt.get(offset + 1);
    return fail(token ?? tokens.at(-1) ?? start, token ? `unexpected "${token.text}"` : 'more is needed after this');
  }
}
