/** Checks for what users pass in. Each returns the value in the form that the engine then trusts. */
import { NinuaError, withoutSecrets } from './errors.js';

export type Check<T> = (value: unknown, name: string) => T;

export function describe(value: unknown): string {
  if (typeof value === 'string') {
    const shown = withoutSecrets(value);
    return JSON.stringify(shown.length > 60 ? `${shown.slice(0, 60)}…` : shown);
  }
  if (Array.isArray(value) && value.length <= 16 && value.every((item) => typeof item !== 'object')) {
    return `[${value.map(describe).join(', ')}]`;
  }
  // A constructor's name is whatever the last bundler made of it, and a function's text is no better.
  return Object(value) === value
    ? `a value of type ${Object.prototype.toString.call(value).slice(8, -1)}`
    : String(value);
}

export function reject(name: string, expected: string, value: unknown): never {
  throw new NinuaError('INVALID_ARGUMENT', `${name} must be ${expected}, not ${describe(value)}`);
}

function numberWhere(expected: string, holds: (value: number) => boolean): Check<number> {
  return (value, name) => (typeof value === 'number' && holds(value) ? value : reject(name, expected, value));
}

export const finite = numberWhere('a finite number', Number.isFinite);
export const positive = numberWhere('a number above 0', (value) => value > 0 && value < Infinity);
export const positiveOrInfinite = numberWhere('a number above 0, or Infinity', (value) => value > 0);
export const nonNegative = numberWhere('a number of at least 0', (value) => value >= 0 && value < Infinity);
export const count = numberWhere('a whole number of at least 0', (value) => Number.isInteger(value) && value >= 0);
export const positiveCount = numberWhere('a whole number above 0', (value) => Number.isInteger(value) && value > 0);

export function between(low: number, high: number): Check<number> {
  return numberWhere(`a number from ${low} to ${high}`, (value) => value >= low && value <= high);
}

export const fraction = between(0, 1);
export const fieldOfView = numberWhere('an angle between 0 and 180 degrees', (value) => value > 0 && value < 180);

export const flag: Check<boolean> = (value, name) =>
  typeof value === 'boolean' ? value : reject(name, 'true or false', value);

export const text: Check<string> = (value, name) =>
  typeof value === 'string' ? value : reject(name, 'a string', value);

export const callback = <T>(value: unknown, name: string): T =>
  typeof value === 'function' ? (value as T) : reject(name, 'a function', value);

export const abortSignal: Check<AbortSignal> = (value, name) =>
  value instanceof AbortSignal ? value : reject(name, 'an AbortSignal', value);

export function oneOf<const T>(...choices: readonly T[]): Check<T> {
  return (value, name) =>
    choices.includes(value as T) ? (value as T) : reject(name, `one of ${choices.map(describe).join(', ')}`, value);
}

export function orNull<T>(check: Check<T>): Check<T | null> {
  return (value, name) => (value === null ? null : check(value, name));
}

/** Returns a private copy of a list of finite numbers that has one of the given lengths. */
export function numbers<T extends readonly number[]>(...lengths: number[]): Check<T> {
  return (value, name) => {
    const list = value as ArrayLike<number> | null;
    if (typeof list === 'object' && list && lengths.includes(list.length)) {
      const copy = Array.from(list);
      if (copy.every(Number.isFinite)) return copy as unknown as T;
    }
    return reject(name, `${lengths.join(' or ')} finite numbers${Array.isArray(value) ? '' : ' in an array'}`, value);
  };
}

export type Checked<Checks> = { [Name in keyof Checks]?: Checks[Name] extends Check<infer T> ? T : never };

/** Checks an options object. A misspelt option is an error; an undefined one is left out. */
export function checkOptions<Checks extends Record<string, Check<unknown>>>(
  options: object,
  checks: Checks,
): Checked<Checks> {
  if (typeof options !== 'object' || !options) reject('options', 'an object', options);
  const checked: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(checks, name)) throw unknownOption(name, Object.keys(checks));
    checked[name] = checks[name](value, name);
  }
  return checked as Checked<Checks>;
}

export function unknownOption(name: string, known: readonly string[]): NinuaError {
  return new NinuaError('INVALID_ARGUMENT', `unknown option ${describe(name)}; the options are ${known.join(', ')}`);
}
