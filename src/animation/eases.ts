/** Robert Penner's easing curves. Each is given by its slow start, from which its other forms follow. */
import { type Check, reject } from '../checks.js';
import { pow, sinCos } from '../math/elementary.js';

/** Maps the share of the time that has passed to the share of the way that is covered. */
export type EaseFunction = (time: number) => number;

/** Four parabolas, as of a ball that keeps a quarter of its height at each bounce. */
function bounce(t: number): number {
  const x = 2.75 * (1 - t);
  const [middle, top] = x < 1 ? [0, 1] : x < 2 ? [1.5, 1 / 4] : x < 2.5 ? [2.25, 1 / 16] : [2.625, 1 / 64];
  return top - (x - middle) * (x - middle);
}

/** Makes `back` overshoot by a tenth. */
const OVERSHOOT = 1.70158;

const STARTS = {
  sine: (t) => 1 - sinCos(90 * t)[1],
  quad: (t) => t * t,
  cubic: (t) => t * t * t,
  quart: (t) => t * t * t * t,
  quint: (t) => t * t * t * t * t,
  expo: (t) => pow(2, 10 * t - 10),
  circ: (t) => 1 - Math.sqrt(1 - t * t),
  back: (t) => t * t * ((OVERSHOOT + 1) * t - OVERSHOOT),
  elastic: (t) => pow(2, 10 * t - 10) * sinCos(1200 * (t - 1))[1],
  bounce,
} satisfies Record<string, EaseFunction>;

const FORMS = {
  in: (start) => start,
  out: (start) => (t) => 1 - start(1 - t),
  'in-out': (start) => (t) => (t < 0.5 ? start(2 * t) / 2 : 1 - start(2 - 2 * t) / 2),
} satisfies Record<string, (start: EaseFunction) => EaseFunction>;

export type Ease = 'linear' | `${keyof typeof STARTS}-${keyof typeof FORMS}` | EaseFunction;

export const checkEase: Check<EaseFunction> = (value, name) => {
  if (typeof value === 'function') return value as EaseFunction;
  if (value === 'linear') return (t) => t;
  const [, curve, form] = /^([a-z]+)-(in|out|in-out)$/.exec(String(value)) ?? [];
  if (!Object.hasOwn(STARTS, curve))
    reject(name, `a function, "linear", or one of ${Object.keys(STARTS).join(', ')} with -in, -out or -in-out`, value);
  const ease = FORMS[form as keyof typeof FORMS](STARTS[curve as keyof typeof STARTS]);
  // The exponential curves only come near their ends.
  return (t) => (t === 0 || t === 1 ? t : ease(t));
};
