/** The integer expressions of `#if` and `#elif`. */

import { binaryOperation, literal, unaryOperation } from '../operations/operators.js';
import { MISSING_NAMES } from '../semantics/built-in-variables.js';
import { BOOL, INT, isWhole } from '../semantics/types.js';
import type { Macros } from './macros.js';
import { parse, type Syntax } from './syntax.js';
import { fail, isName, type Token, unsupported } from './tokens.js';

function resolveDefined(tokens: readonly Token[], macros: Macros): Token[] {
  const output: Token[] = [];
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index];
    if (token.text !== 'defined') {
      output.push(token);
      continue;
    }
    const bracketed = tokens[index + 1]?.text === '(';
    const name = tokens[index + (bracketed ? 2 : 1)];
    index += bracketed ? 3 : 1;
    if (!name || !isName(name) || (bracketed && tokens[index]?.text !== ')')) fail(token, '"defined" needs a name');
    output.push({ ...token, text: macros.has(name.text) ? '1' : '0' });
  }
  return output;
}

function valueOfCondition({ kind, token, children }: Syntax): number {
  if (kind === 'Group') return valueOfCondition(children[0]);
  if (kind === 'Name' && MISSING_NAMES.test(token.text)) unsupported(token, token.text);
  if (kind === 'Name') fail(token, `"${token.text}" is not defined`);
  if (kind === 'Number' && isWhole(literal(token).type)) return literal(token).cells[0];
  if (kind === 'Prefix') {
    const operand = valueOfCondition(children[0]);
    return token.text === '!' ? Number(!operand) : (unaryOperation(token, INT).apply([[operand]])[0] as number);
  }
  if (kind !== 'Binary') fail(token, 'expected a whole number');
  const left = valueOfCondition(children[0]);
  if (token.text === '&&') return Number(left !== 0 && valueOfCondition(children[1]) !== 0);
  if (token.text === '||') return Number(left !== 0 || valueOfCondition(children[1]) !== 0);
  const { type, apply } = binaryOperation(token, token.text, INT, INT);
  const result = apply([[left], [valueOfCondition(children[1])]])[0] as number;
  return type === BOOL ? Number(result !== 0) : result;
}

export function conditionHolds(directive: Token, tokens: readonly Token[], macros: Macros): boolean {
  const expanded = macros.expand(resolveDefined(tokens, macros));
  return valueOfCondition(parse(expanded, 'Condition', directive)[0]) !== 0;
}
