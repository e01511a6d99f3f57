/** The error for what cannot be drawn. */
import { NinuaError } from '../index.js';

interface Named {
  readonly type: unknown;
  readonly name: string;
}

export function labelOf({ type, name }: Named): string {
  return name ? `${type} ${JSON.stringify(name)}` : `an unnamed ${type}`;
}

export function unsupported(feature: string, advice?: string): never {
  throw new NinuaError('UNSUPPORTED', `${feature} is not supported${advice ? `; ${advice}` : ''}`);
}

/** Says in an error which of the program's things it is about. */
export function about(thing: Named, error: unknown): unknown {
  if (!(error instanceof NinuaError)) return error;
  return new NinuaError(error.code, `${labelOf(thing)}: ${error.message}`, { cause: error });
}
