/** One animated number: keys joined by steps, lines or cubic Béziers, and what happens outside them. */

export type Segment = 'step' | 'stepAhead' | 'linear' | 'cubic';

export interface Key {
  readonly time: number;
  readonly value: number;
  /** What joins it to the next key. */
  readonly segment: Segment;
  /** In units a second, on the way in and on the way out. */
  slopeIn: number;
  slopeOut: number;
  /** The share of the neighbouring segment's time that each tangent spans. */
  weightIn: number;
  weightOut: number;
}

export const USUAL_WEIGHT = 1 / 3;

export function keyOf(time: number, value: number, segment: Segment): Key {
  return { time, value, segment, slopeIn: 0, slopeOut: 0, weightIn: USUAL_WEIGHT, weightOut: USUAL_WEIGHT };
}

export interface Extrapolation {
  readonly kind: 'slope' | 'repeat' | 'mirror' | 'accumulate';
  readonly repeats: number;
}

function bezier(a: number, b: number, c: number, d: number, t: number): number {
  const s = 1 - t;
  return s * s * s * a + 3 * s * t * (s * b + t * c) + t * t * t * d;
}

/** Enough halvings to find a parameter to a float's precision. */
const BISECTIONS = 24;

function between(from: Key, to: Key, time: number): number {
  const span = to.time - from.time;
  let share = (time - from.time) / span;
  if (from.segment === 'step' || share === 0) return from.value;
  if (from.segment === 'stepAhead') return to.value;
  if (from.segment === 'linear') return from.value + (to.value - from.value) * share;
  if (from.weightOut !== USUAL_WEIGHT || to.weightIn !== USUAL_WEIGHT) {
    const wanted = share;
    share = 0.5;
    for (let round = 0, step = 0.25; round < BISECTIONS; round++, step /= 2)
      share += bezier(0, from.weightOut, 1 - to.weightIn, 1, share) < wanted ? step : -step;
  }
  const [leaving, arriving] = [from.slopeOut * from.weightOut * span, to.slopeIn * to.weightIn * span];
  return bezier(from.value, from.value + leaving, to.value - arriving, to.value, share);
}

export class Curve {
  readonly isConstant: boolean;

  /** There is at least one key, and their times never fall. */
  constructor(
    readonly keys: readonly Key[],
    readonly before?: Extrapolation,
    readonly after?: Extrapolation,
  ) {
    this.isConstant = keys.every(({ value, slopeIn, slopeOut }) => value === keys[0].value && !slopeIn && !slopeOut);
  }

  at(time: number): number {
    const { keys } = this;
    let [low, high] = [0, keys.length - 1];
    if (time < keys[low].time) return this.outside(time, this.before, -1);
    if (time >= keys[high].time) return this.outside(time, this.after, 1);
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (keys[middle].time <= time) low = middle;
      else high = middle;
    }
    return between(keys[low], keys[high], time);
  }

  private outside(time: number, rule: Extrapolation | undefined, side: 1 | -1): number {
    const { keys } = this;
    const [near, far] = side > 0 ? [keys[keys.length - 1], keys[0]] : [keys[0], keys[keys.length - 1]];
    const period = near.time - far.time;
    if (!rule || period === 0 || time === near.time) return near.value;
    if (rule.kind === 'slope') return near.value + (time - near.time) * (side > 0 ? near.slopeIn : near.slopeOut);
    const cycles = Math.min((time - near.time) / period, rule.repeats);
    const whole = cycles === rule.repeats ? cycles - 1 : Math.floor(cycles);
    const share = rule.kind === 'mirror' && whole % 2 === 0 ? 1 - (cycles - whole) : cycles - whole;
    const inside = far.time + share * period;
    const value =
      inside > keys[0].time && inside < keys[keys.length - 1].time ? this.at(inside) : (share < 0.5 ? far : near).value;
    return rule.kind === 'accumulate' ? value + (whole + 1) * (near.value - far.value) : value;
  }
}
