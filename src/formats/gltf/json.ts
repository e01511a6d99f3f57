import type { Budget } from '../../budget.js';
import { describe } from '../../checks.js';
import { messageOf, type NinuaError } from '../../errors.js';
import { clamp } from '../../math/elementary.js';
import { invalidFile } from '../load-context.js';
import { decoderFor } from '../text-encoding.js';

/** A place in a glTF file's JSON. Reading it checks its type, and errors name the place. */
export class Json {
  constructor(
    private readonly value: unknown,
    readonly path: string,
    /** Pays for each reading, since references can lead to one place any number of times. */
    private readonly budget: Budget,
  ) {
    budget.spend('references');
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get isObject(): boolean {
    return this.exists && typeof this.value === 'object' && !Array.isArray(this.value);
  }

  error(problem: string): NinuaError {
    return invalidFile(`${this.path || 'the JSON'} ${problem}`);
  }

  private read<T>(expected: string, isValid: boolean, fallback?: T): T {
    if (!this.exists && fallback !== undefined) return fallback;
    if (isValid) return this.value as T;
    throw this.error(this.exists ? `must be ${expected}, not ${describe(this.value)}` : 'is missing');
  }

  private object(): Record<string, unknown> {
    return this.read('an object', this.isObject, {});
  }

  private array(): unknown[] {
    return this.read('an array', Array.isArray(this.value), []);
  }

  get(key: string): Json {
    const object = this.object();
    return new Json(
      Object.hasOwn(object, key) ? object[key] : undefined,
      this.path ? `${this.path}.${key}` : key,
      this.budget,
    );
  }

  keys(): string[] {
    return Object.keys(this.object());
  }

  extension(name: string): Json {
    return this.get('extensions').get(name);
  }

  get length(): number {
    return this.array().length;
  }

  at(index: number): Json {
    return new Json(this.array()[index], `${this.path}[${index}]`, this.budget);
  }

  items(): Json[] {
    return this.array().map((_, index) => this.at(index));
  }

  /** Reads an index, and checks that `list` has such an item. */
  indexInto(list: Json): number {
    const index = this.count();
    if (index >= list.length)
      throw this.error(`is ${index}, which is out of range: the file has ${list.length} ${list.path}`);
    return index;
  }

  itemOf(list: Json): Json {
    return list.at(this.indexInto(list));
  }

  number(fallback?: number): number {
    return this.read('a number', Number.isFinite(this.value), fallback);
  }

  /** Exporters' rounding often leaves a value a little out of its range. */
  within(low: number, high: number, fallback: number): number {
    return clamp(this.number(fallback), low, high);
  }

  count(fallback?: number): number {
    return this.read(
      'a whole number of at least 0',
      Number.isSafeInteger(this.value) && (this.value as number) >= 0,
      fallback,
    );
  }

  flag(): boolean {
    return this.read('true or false', typeof this.value === 'boolean', false);
  }

  text(fallback?: string): string {
    const text = this.read('a string', typeof this.value === 'string', fallback);
    this.budget.spend('names', text.length);
    return text;
  }

  /** As `major.minor`. Older exporters write a number, or leave out the minor. */
  version(fallback?: string): string {
    const text = typeof this.value === 'number' ? String(this.value) : this.text(fallback);
    return text.includes('.') ? text : `${text}.0`;
  }

  /** A label, which nothing depends on. */
  get name(): string {
    const name = this.get('name');
    return typeof name.value === 'string' ? name.text() : '';
  }

  /** As many numbers as `fallback` has. */
  numbers<T extends readonly number[]>(fallback: T): T {
    const { value } = this;
    return this.read(
      `${fallback.length} numbers`,
      Array.isArray(value) && value.length === fallback.length && value.every(Number.isFinite),
      fallback,
    );
  }

  color(fallback: readonly number[]): number[] {
    return this.numbers(fallback).map((part) => Math.max(part, 0));
  }

  /** Looks the value up among those that the specification allows. */
  choice<T>(choices: Readonly<Record<string | number, T>>, fallback?: string | number): T {
    const isKnown = typeof this.value !== 'object' && Object.hasOwn(choices, String(this.value));
    return choices[this.read(`one of ${Object.keys(choices).join(', ')}`, isKnown, fallback)];
  }
}

export function parseJson(bytes: Uint8Array, budget: Budget, format: string): Json {
  budget.spend('JSON', bytes.length);
  let value: unknown;
  try {
    // Some exporters pad the chunk with zeros in place of spaces.
    value = JSON.parse(
      decoderFor(bytes)
        .decode(bytes)
        .replace(/(?<!\0)\0+$/, ''),
    );
  } catch (error) {
    throw invalidFile(`the ${format} JSON is cut short or malformed: ${messageOf(error)}`);
  }
  return new Json(value, '', budget);
}
