import { parser } from './glsl.grammar';
import { checkLimitAt, fail, type Position, type Token } from './tokens.js';

/** A node of the parse tree. Its kind is the name of a rule in `glsl.grammar`. */
export interface Syntax {
  readonly kind: string;
  /** Its first token. */
  readonly token: Token;
  readonly children: Syntax[];
}

const PARSERS = {
  Shader: parser.configure({ top: 'Shader', strict: true }),
  Condition: parser.configure({ top: 'Condition', strict: true }),
};

/** Returns the children of the top rule. `start` is blamed if there are no tokens. */
export function parse(tokens: readonly Token[], top: keyof typeof PARSERS, start: Position): Syntax[] {
  const tokenAt = new Map<number, Token>();
  let text = '';
  for (const token of tokens) {
    tokenAt.set(text.length, token);
    text += `${token.text} `;
  }
  const unexpected = (offset: number): never => {
    const token = tokenAt.get(offset) ?? tokenAt.get(offset + 1);
    return fail(token ?? tokens.at(-1) ?? start, token ? `unexpected "${token.text}"` : 'more is needed after this');
  };

  let tree: ReturnType<typeof parser.parse>;
  try {
    tree = PARSERS[top].parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return unexpected(Number(/\d+/.exec(error.message)));
  }
  const cursor = tree.cursor();
  const readChildren = (depth: number): Syntax[] => {
    const children: Syntax[] = [];
    if (!cursor.firstChild()) return children;
    do {
      const token = tokenAt.get(cursor.from);
      // The parser cuts short what is nested thousands deep, and marks that as an error.
      const nesting = token && !cursor.type.isError ? depth : Infinity;
      checkLimitAt(token ?? start, 'shaderNesting', nesting, 'the nesting of expressions and statements');
      children.push({ kind: cursor.name, token: token as Token, children: readChildren(depth + 1) });
    } while (cursor.nextSibling());
    cursor.parent();
    return children;
  };
  return readChildren(0);
}
