/** Each option is one entry in a table, from which its check, its default, its flag and its line of help follow. */
import { type Check, checkOptions } from '../checks.js';

/** How the command line turns a flag's text into a `T`. The option's check then judges the value. */
export type TextForm<T> = T extends number
  ? 'number' | 'numberOrNumbers'
  : T extends string
    ? 'text' | 'word' | 'color'
    : T extends readonly string[]
      ? 'words'
      : T extends readonly (number | undefined)[]
        ? 'numbers'
        : never;

/** A switch has only `help`. One whose default is true is named `--no-NAME`, and its help says what that does. */
export type FlagSpec<T> = { readonly help: string; readonly short?: string; readonly repeats?: boolean } & ([
  T,
] extends [boolean]
  ? { readonly value?: never; readonly form?: never }
  : { readonly value: string; readonly form: TextForm<T> });

export interface Option<T> {
  readonly check: Check<T>;
  /** Left out where it depends on other options or on the model. */
  readonly default?: T;
  /** Left out for an option that only programs give. */
  readonly flag?: FlagSpec<T>;
}

/** A table that `satisfies` this has an entry of the right type for each option, and no other. */
export type OptionTable<Options> = { readonly [Name in keyof Options]-?: Option<Exclude<Options[Name], undefined>> };

type AnyTable = Record<string, { readonly check: Check<unknown>; readonly default?: unknown }>;
type ValueOf<Entry extends AnyTable[string]> = ReturnType<Entry['check']>;

export type Given<Table extends AnyTable> = { [Name in keyof Table]?: ValueOf<Table[Name]> };
export type Defaults<Table extends AnyTable> = {
  [Name in keyof Table as Table[Name] extends { default: unknown } ? Name : never]: ValueOf<Table[Name]>;
};
/** Checked options with their defaults. */
export type Settings<Table extends AnyTable> = Given<Table> & Defaults<Table>;

export function checksOf<Table extends AnyTable>(table: Table): { [Name in keyof Table]: Table[Name]['check'] } {
  return Object.fromEntries(Object.entries(table).map(([name, { check }]) => [name, check])) as never;
}

/** Checks the options that were given. A misspelt one is an error. */
export function checkAgainst<Table extends AnyTable>(options: object, table: Table): Given<Table> {
  return checkOptions(options, checksOf(table)) as Given<Table>;
}

export function defaultsOf<Table extends AnyTable>(table: Table): Defaults<Table> {
  const entries = Object.entries(table).flatMap(([name, entry]) => ('default' in entry ? [[name, entry.default]] : []));
  return Object.fromEntries(entries);
}

/** The options that `table` has an entry for. */
export function subset<Options extends object, Table extends AnyTable>(
  options: Options,
  table: Table,
): Pick<Options, keyof Table & keyof Options> {
  return Object.fromEntries(Object.entries(options).filter(([name]) => name in table)) as never;
}
