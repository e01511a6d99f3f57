/** One property of a prim, as all its layers together have it. */
import { sphericalWeights } from '../../../animation/track.js';
import type { Budget } from '../../../budget.js';
import { isNumbers, type Numbers, TimeSamples, type Value } from '../layers/spec.js';
import { composedList, type Opinion, type Site } from './site.js';

export interface SitedOpinion extends Opinion {
  readonly site: Site;
}

const NO_NUMBERS = new Float32Array();
/** In time codes. It covers the rounding on the way to seconds and back. */
const SAME_TIME = 1e-7;

/** The strongest opinion on a field. */
export function fieldOf(opinions: readonly Opinion[], name: string): Value | undefined {
  return opinions.find(({ spec }) => spec.fields.has(name))?.spec.field(name);
}

function mixed(from: Value, to: Value, share: number, isRotation: boolean): Value {
  if (typeof from === 'number' && typeof to === 'number') return from + (to - from) * share;
  if (!isNumbers(from) || !isNumbers(to) || from.length !== to.length) return from;
  const result = new Float64Array(from.length);
  const size = isRotation ? 4 : from.length;
  for (let first = 0; first < from.length; first += size) {
    const [a, b] = isRotation
      ? sphericalWeights([...from.subarray(first, first + 4)], [...to.subarray(first, first + 4)], share)
      : [1 - share, share];
    for (let at = first; at < first + size; at++) result[at] = a * from[at] + b * to[at];
  }
  return result;
}

/** Times are the stage's, in seconds. */
export class Attribute {
  /** The strongest opinion that has a value. */
  readonly source: SitedOpinion | undefined;
  private readonly samples: TimeSamples | undefined;

  /** `now` is the time at which the model stands before any clip plays. */
  constructor(
    private readonly opinions: readonly SitedOpinion[],
    private readonly now: number,
    private readonly budget: Budget,
  ) {
    const samplesOf = ({ spec }: Opinion): TimeSamples | undefined => {
      const samples = spec.field('timeSamples');
      return samples instanceof TimeSamples && samples.times.length > 0 ? samples : undefined;
    };
    this.source = opinions.find((opinion) => opinion.spec.fields.has('default') || samplesOf(opinion));
    this.samples = this.source && samplesOf(this.source);
  }

  field(name: string): Value | undefined {
    return fieldOf(this.opinions, name);
  }

  /** The times of its samples. Empty if it holds still. */
  get times(): number[] {
    const { samples, source } = this;
    if (!samples || !source || samples.times.length < 2) return [];
    this.budget.spend('listed values', samples.times.length);
    const { offset, scale } = source.timing;
    return Array.from(samples.times, (code) => offset + (scale * code) / source.layer.timeCodesPerSecond);
  }

  /** Undefined if it has none. Reals are interpolated, and all else is held. */
  value(time = this.now): Value | undefined {
    const { samples, source } = this;
    if (!samples || !source) return source?.spec.field('default') ?? undefined;
    const { times } = samples;
    const code = ((time - source.timing.offset) / source.timing.scale) * source.layer.timeCodesPerSecond;
    let [low, high] = [0, times.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (times[middle] <= code + SAME_TIME) low = middle;
      else high = middle;
    }
    const [from, type] = [samples.valueAt(low), String(this.field('typeName'))];
    if (high === times.length || code <= times[low] + SAME_TIME || /^(?:u?int|bool)/.test(type))
      return from ?? undefined;
    if (isNumbers(from)) this.budget.spend('array values', from.length);
    return (
      mixed(from, samples.valueAt(high), (code - times[low]) / (times[high] - times[low]), type.startsWith('quat')) ??
      undefined
    );
  }

  /** Empty if it has none. One number is a list of one. */
  numbers(time?: number): Numbers {
    const value = this.value(time);
    return isNumbers(value) ? value : typeof value === 'number' ? Float64Array.of(value) : NO_NUMBERS;
  }

  /** As many numbers as `usual` has, which stands in for any that are missing or not finite. */
  tuple<T extends readonly number[]>(usual: T, time?: number): T {
    return tupleIn(this.numbers(time), 0, usual);
  }

  number(usual: number, time?: number): number {
    return this.tuple([usual], time)[0];
  }

  text(time?: number): string {
    const value = this.value(time);
    if (typeof value !== 'string') return '';
    this.budget.spend('searched elements', value.length);
    return value;
  }

  texts(): string[] {
    const value = this.value();
    if (!Array.isArray(value)) return [];
    this.budget.spend('listed values', value.length);
    const texts = value.map(String);
    this.budget.spend(
      'names',
      texts.reduce((sum, { length }) => sum + length, 0),
    );
    return texts;
  }

  /** The stage's paths that a relationship points at, or that an attribute is connected to. */
  targets(field: 'targetPaths' | 'connectionPaths' = 'targetPaths'): string[] {
    return composedList(this.opinions, field, this.budget, (item, { site }) => {
      const path = site.stagePath(String(item));
      return path === undefined ? undefined : [path, path];
    });
  }
}

/** One entry of a list of tuples, with `usual` for what is missing or too large to compute with. */
export function tupleIn<T extends readonly number[]>(numbers: ArrayLike<number>, index: number, usual: T): T {
  return usual.map((fallback, part) => {
    const value = numbers[index * usual.length + part];
    return Math.abs(value) < 1e30 ? value : fallback;
  }) as readonly number[] as T;
}
