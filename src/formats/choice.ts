import { type Check, count, describe, reject } from '../checks.js';
import { NinuaError } from '../errors.js';

/** One of a file's scenes, cameras, animations or variants, by its name or its index from 0. */
export type Choice = string | number;

export const checkChoice: Check<Choice> = (value, name) => {
  if (typeof value === 'number') return count(value, name);
  return typeof value === 'string' ? value : reject(name, 'a name or an index', value);
};

const MOST_LISTED = 20;

/** For a message. */
export function listOf(items: readonly string[]): string {
  return items.slice(0, MOST_LISTED).join(', ') + (items.length > MOST_LISTED ? ' and more' : '');
}

/** A string is a name first, then an index, then a name in another letter case. Null marks one that is not on offer. */
export function choose(names: readonly (string | null)[], choice: Choice, what: string): number {
  const text = String(choice).trim().toLowerCase();
  const loosely = names.flatMap((name, index) => (name?.toLowerCase() === text ? [index] : []));
  const candidates = [
    names.indexOf(choice as string),
    /^\d+$/.test(text) ? Number(text) : -1,
    loosely.length === 1 ? loosely[0] : -1,
  ];
  const found = candidates.find((index) => typeof names[index] === 'string');
  if (found !== undefined) return found;
  const offered = names.flatMap((name, index) =>
    name === null ? [] : [name ? `${index} ${describe(name)}` : `${index}`],
  );
  throw new NinuaError(
    'INVALID_ARGUMENT',
    `there is no ${what} ${describe(choice)}; the model has ${listOf(offered) || 'none'}`,
  );
}
