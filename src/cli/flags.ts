/** Command-line flags, declared once for parsing and for help. A flag's option has its name in camel case. */
import { parseArgs } from 'node:util';
import { describe, reject } from '../checks.js';
import { NinuaError } from '../errors.js';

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

export const word = (text: string): string => text.trim().toLowerCase();
const partsOf = (text: string): string[] =>
  text
    .trim()
    .replace(/\s*,$/, '')
    .split(/\s*,\s*|\s+/);
export const words = (text: string): string[] => partsOf(text).map(word);

export function numberList(text: string, flag: string): number[] {
  return partsOf(text).map((part) => number(part, `each part of ${flag}`));
}

/** An unquoted # starts a shell comment, so people leave it out. */
export const color = (text: string): string => text.trim().replace(/^(?=[0-9a-f]{3,8}$)/i, '#');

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
    const key = flag.name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    if (!flag.value) {
      options[key] =
        value === undefined ||
        (['true', 'false'].includes(value)
          ? value === 'true'
          : reject(rawName, 'given alone, or as true or false', value));
    } else if (value === undefined || (!inlineValue && value.startsWith('--'))) {
      throw usageError(`${rawName} needs a value: ${flag.value}`);
    } else {
      const text = rawName.startsWith('--') ? value : value.replace(/^=/, '');
      const parsed = flag.parse ? flag.parse(text, rawName) : text;
      options[key] = flag.repeats ? [...((options[key] as unknown[]) ?? []), parsed] : parsed;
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
