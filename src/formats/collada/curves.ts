/** An animation's `<sampler>`, as a function of time. */
import { keyAt } from '../../animation/track.js';
import { clamp } from '../../math/elementary.js';
import type { LoadContext } from '../load-context.js';
import type { XmlDocument, XmlElement } from '../xml/xml.js';
import { inputOf, namesOf, type Source, type Sources } from './sources.js';

/** Halvings that find a place along a segment to the precision of a 32-bit float. */
const BISECTIONS = 24;

function bezier(a: number, b: number, c: number, d: number, t: number): number {
  const s = 1 - t;
  return s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d);
}

export class Curve {
  readonly times: Float64Array;
  /** Numbers to a value. */
  readonly size: number;
  private readonly output: Source;
  /** The interpolation from each key to the next. */
  private readonly kinds: string[];
  private readonly tangents: (Source | undefined)[];

  constructor(sampler: XmlElement, document: XmlDocument, sources: Sources, context: LoadContext) {
    const [input, output, ...tangents] = ['INPUT', 'OUTPUT', 'OUT_TANGENT', 'IN_TANGENT'].map((semantic) =>
      sources.of(inputOf(sampler, semantic)),
    );
    if (!input || !output || input.count === 0 || output.count < input.count)
      throw sampler.error('has no times, or not a value for each');
    context.budget.spend('listed values', input.count);
    this.times = new Float64Array(input.count).map((_, key) => input.get(key, 0));
    if (this.times.some((time, key) => !Number.isFinite(time) || time < this.times[key - 1]))
      throw sampler.error('has times that fall, or are not finite');
    this.output = output;
    this.size = output.fields.length;
    this.tangents = tangents.map((source) => (source && source.count >= input.count ? source : undefined));
    this.kinds = namesOf(inputOf(sampler, 'INTERPOLATION'), document);
    for (const kind of ['BSPLINE', 'CARDINAL'])
      if (this.kinds.includes(kind))
        context.warn(sampler.describe(`has ${kind} keys, which are joined by straight lines`));
    for (const side of ['pre_behavior', 'post_behavior'])
      if (/CYCLE|OSCILLATE|GRADIENT/.test(sampler.attributes[side] ?? ''))
        context.warn(sampler.describe(`holds still outside its keys: its ${side} is left out`));
  }

  /** How it goes on from a time. */
  shapeAt(time: number): 'step' | 'straight' | 'curved' {
    const kind = this.kindOf(keyAt(this.times, time));
    if (kind === 'STEP') return 'step';
    return (kind === 'BEZIER' || kind === 'HERMITE') && this.tangents.every(Boolean) ? 'curved' : 'straight';
  }

  /** See `at`. */
  valueAt(time: number, start = time): number[] {
    return Array.from({ length: this.size }, (_, field) => this.at(time, field, start));
  }

  /** One number of its value, on the segment that `start` is on. So a segment's end can be had before any jump there. */
  at(time: number, field: number, start = time): number {
    const { times, output } = this;
    const [key, shape] = [keyAt(times, start), this.shapeAt(start)];
    const from = output.get(key, field);
    if (shape === 'step' || key === times.length - 1 || time <= times[key]) return from;
    const [to, share] = [output.get(key + 1, field), Math.min(1, (time - times[key]) / (times[key + 1] - times[key]))];
    if (shape === 'straight' || share === 1) return from + (to - from) * share;

    const [leaving, arriving] = [this.controlPoint(key, 0, field), this.controlPoint(key, 1, field)];
    let [low, high] = [0, 1];
    for (let round = 0; round < BISECTIONS; round++) {
      const middle = (low + high) / 2;
      if (bezier(0, leaving.share, arriving.share, 1, middle) < share) low = middle;
      else high = middle;
    }
    return bezier(from, leaving.value, arriving.value, to, (low + high) / 2);
  }

  private kindOf(key: number): string | undefined {
    return this.kinds[Math.min(key, this.kinds.length - 1)];
  }

  /** The Bézier control point at the start or the `end` of a segment, with its time as a share of that. */
  private controlPoint(key: number, end: 0 | 1, field: number): { share: number; value: number } {
    const { times, output, size } = this;
    const [tangents, own, span] = [this.tangents[end] as Source, key + end, times[key + 1] - times[key]];
    // Older exporters give no times, and their control points are at the thirds.
    const hasTimes = tangents.fields.length >= 2 * size;
    const [time, value] = [tangents.get(own, field * 2), tangents.get(own, hasTimes ? field * 2 + 1 : field)];
    const isHermite = this.kindOf(key) === 'HERMITE';
    const third = (end ? -1 : 1) / 3;
    const share = !hasTimes ? end + third : isHermite ? end + (third * time) / span : (time - times[key]) / span;
    return { share: clamp(share, 0, 1), value: isHermite ? output.get(own, field) + third * value : value };
  }
}
