/**
 * How built-in functions are declared. A signature reads `result(parameter,...)`, with GLSL's type names and with
 * letters that stand for several: F, I, U and B are a float, int, uint or bool or a vector of them, all of one size;
 * M is any matrix, C its column and R its row; S is a square matrix.
 */
import type { Operation } from './tree.js';
import { matrixType, NAMED_TYPES, signatureOf, type Type, vectorType } from './types.js';

export interface Overload extends Omit<Operation, 'type'> {
  /** Several, with spaces between them. `cost` is for each component of the first parameter. */
  readonly signatures: string;
}

export type Library = [name: string, ...overloads: Overload[]][];

const BINDINGS: Record<string, Type | undefined>[] = [
  ...[1, 2, 3, 4].map((size) => ({
    F: vectorType('float', size),
    I: vectorType('int', size),
    U: vectorType('uint', size),
    B: vectorType('bool', size),
  })),
  ...[2, 3, 4].flatMap((columns) =>
    [2, 3, 4].map((rows) => ({
      M: matrixType(columns, rows),
      C: vectorType('float', rows),
      R: vectorType('float', columns),
      S: rows === columns ? matrixType(rows, rows) : undefined,
    })),
  ),
];

function findOverload(overloads: readonly Overload[], given: readonly Type[]): Operation | undefined {
  for (const overload of overloads) {
    for (const signature of overload.signatures.split(' ')) {
      const [result, ...parameters] = signature.match(/\w+/g) as string[];
      if (parameters.length !== given.length) continue;
      const binding = BINDINGS.find((letters) =>
        parameters.every((name, index) => given[index] === (letters[name] ?? NAMED_TYPES.get(name))),
      );
      const type = binding && (binding[result] ?? NAMED_TYPES.get(result));
      const { apply, cost = 2, derives, writesLast } = overload;
      if (type) return { type, apply, cost: cost * given[0].size, derives, writesLast };
    }
  }
  return undefined;
}

/** Only what was found, of which there is an end. */
const resolved = new Map<readonly Overload[], Map<string, Operation>>();

export function resolveOverload(overloads: readonly Overload[], given: readonly Type[]): Operation | undefined {
  const known = resolved.get(overloads) ?? new Map<string, Operation>();
  const signature = signatureOf(given);
  const operation = known.get(signature) ?? findOverload(overloads, given);
  if (operation) resolved.set(overloads, known.set(signature, operation));
  return operation;
}
