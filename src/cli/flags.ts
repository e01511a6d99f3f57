/** Parses command-line flags, and describes them for the help. A flag's option has its name in camel case. */

import { parseArgs } from 'node:util';
import { describe, reject } from '../checks.js';
import { NinuaError } from '../errors.js';
import type { TextForm } from '../frame/option-table.js';

export interface Flag {
  readonly name: string;
  readonly short?: string;
  /** What its value looks like in the help. A flag without one is a switch. */
  readonly value?: string;
  readonly help: string;
  /** Its option is the list of all values given, not the last. */
  readonly repeats?: boolean;
  /** Only turns text into the option's type. The library checks the value. */
  readonly parse?: (text: string, flag: string) => unknown;
}

export function number(text: string, flag: string): number {
  const value = text.trim() === '' ? Number.NaN : Number(text);
  return Number.isFinite(value) ? value : reject(flag, 'a number', text);
}

const word = (text: string): string => text.trim().toLowerCase();
const partsOf = (text: string): string[] =>
  text
    .trim()
    .replace(/\s*,$/, '')
    .split(/\s*,\s*|\s+/);
const words = (text: string): string[] => partsOf(text).map(word);

function numberList(text: string, flag: string): number[] {
  return partsOf(text).map((part) => number(part, `each part of ${flag}`));
}

/** An unquoted # starts a shell comment, so people leave it out. */
const color = (text: string): string => text.trim().replace(/^(?:0x)?(?=[0-9a-f]{3,8}$)/i, '#');

const PARSERS: Record<TextForm<number | string | number[] | string[]>, NonNullable<Flag['parse']>> = {
  text: (text) => text,
  word,
  words,
  color,
  number,
  numbers: numberList,
  numberOrNumbers: (text, flag) => (partsOf(text).length > 1 ? numberList(text, flag) : numberList(text, flag)[0]),
};

interface Entry {
  readonly check: unknown;
  readonly default?: unknown;
  readonly flag?: Pick<Flag, 'help' | 'short' | 'value' | 'repeats'> & { readonly form?: keyof typeof PARSERS };
}

/** The flags of a table's options. */
export function flagsOf(table: Record<string, Entry>): Flag[] {
  return Object.entries(table).flatMap(([option, { default: usual, flag }]) => {
    if (!flag) return [];
    const name = option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    const help = typeof usual === 'number' || typeof usual === 'string' ? `${flag.help} (${usual})` : flag.help;
    return [{ ...flag, name: usual === true ? `no-${name}` : name, help, parse: PARSERS[flag.form ?? 'text'] }];
  });
}

function usageError(problem: string): NinuaError {
  return new NinuaError('INVALID_ARGUMENT', problem);
}

export function parseFlags(
  args: string[],
  flags: readonly Flag[],
): { options: Record<string, unknown>; operands: string[] } {
  const config = flags.map(({ name, short, value }) => [
    name,
    { type: value ? 'string' : 'boolean', ...(short && { short }) },
  ]);
  // Strict parsing would refuse a negative number after a flag.
  const { tokens, positionals } = parseArgs({ args, options: Object.fromEntries(config), strict: false, tokens: true });
  const options: Record<string, unknown> = {};
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const flag = flags.find(({ name }) => name === token.name);
    if (!flag) throw usageError(`unknown flag ${describe(token.rawName)}; --help lists the flags`);
    const { value, rawName, inlineValue } = token;
    const key = flag.name.replace(/^no-/, '').replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    if (!flag.value) {
      if (value !== undefined && value !== 'true' && value !== 'false')
        reject(rawName, 'given alone, or as true or false', value);
      options[key] = (value !== 'false') !== flag.name.startsWith('no-');
    } else if (value === undefined || (!inlineValue && value.startsWith('--'))) {
      throw usageError(`${rawName} needs a value: ${flag.value}`);
    } else {
      const text = rawName.startsWith('--') ? value : value.replace(/^=/, '');
      const parsed = flag.parse ? flag.parse(text, rawName) : text;
      options[key] = flag.repeats ? [options[key] ?? [], parsed].flat() : parsed;
    }
  }
  return { options, operands: positionals };
}

export function describeFlags(flags: readonly Flag[]): string {
  const heads = flags.map(
    ({ name, short, value }) => `${short ? `-${short}, ` : ''}--${name}${value ? ` ${value}` : ''}`,
  );
  const width = Math.max(...heads.map((head) => head.length));
  return flags.map(({ help }, index) => `  ${heads[index].padEnd(width)}  ${help}`).join('\n');
}
