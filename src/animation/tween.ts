import { type Check, checkOptions, count, finite, flag, nonNegative, reject } from '../checks.js';
import { NinuaError } from '../errors.js';
import { nodeOf } from '../scene/graph/attributes.js';
import { Node } from '../scene/nodes/node.js';
import { Channel, type End } from './channel.js';
import { claim, takeOlder } from './claims.js';
import { checkEase, type Ease, type EaseFunction } from './eases.js';
import { checkWay, moveTo } from './moving.js';
import { Property } from './property.js';
import { TIME_TOLERANCE, Timeline } from './timeline.js';

/** By property: a number, the numbers of a vector or colour, or a CSS colour. One number stands for a whole vector. */
export type TweenValues = Record<string, number | ArrayLike<number> | string>;

export interface TweenOptions {
  /** Values to end at. A name may go on to one part, as in `'position.y'`, `'baseColor.a'` or `'variables.time'`. */
  to?: TweenValues;
  /** Values to start at, which are set at once. Alone, they lead back to the present ones. */
  from?: TweenValues;
  /** Amounts to add. */
  by?: TweenValues;
  /** Of one run, in seconds. The default is 1. */
  duration?: number;
  /** Seconds before the first run. */
  delay?: number;
  /** The default is `'quad-in-out'`. */
  ease?: Ease;
  /** How many more runs follow the first; may be `Infinity`. */
  repeat?: number;
  /** Plays every second run backwards. */
  mirror?: boolean;
}

const values: Check<object> = (value, name) =>
  typeof value === 'object' && value && !Array.isArray(value) ? value : reject(name, 'an object of values', value);

const CHECKS = {
  to: values,
  from: values,
  by: values,
  duration: nonNegative,
  delay: nonNegative,
  ease: checkEase,
  repeat: (value: unknown, name: string) => (value === Infinity ? value : count(value, name)),
  mirror: flag,
};

function channelsOf(node: Node, given: Partial<Record<End, object>>): Channel[] {
  const byPath = new Map<string, Partial<Record<End, unknown>>>();
  for (const end of ['from', 'to', 'by'] as const) {
    for (const [path, value] of Object.entries(given[end] ?? {}))
      byPath.set(path, { ...byPath.get(path), [end]: value });
  }
  if (byPath.size === 0) throw new NinuaError('INVALID_ARGUMENT', 'a tween needs a property in to, from or by');
  return [...byPath].map(([path, ends]) => {
    if ('to' in ends && 'by' in ends) throw new NinuaError('INVALID_ARGUMENT', `${path} is in both to and by`);
    return new Channel(new Property(node, path), ends);
  });
}

let tweensMade = 0;

/** Moves properties of one node over time. `tween` makes one. */
export class Tween {
  /** Resolves to true at its end, or to false if it is stopped, taken over or loses its node. It never rejects. */
  readonly finished: Promise<boolean>;
  /** @internal Its place among its node's tweens, from the oldest. */
  readonly order = ++tweensMade;
  private isPaused = false;
  private channels: Channel[];
  private settle: ((completed: boolean) => void) | undefined;
  /** Seconds since the end of the delay. Until then the timeline counts, unless it is paused. */
  private time: number;
  /** How far along its way it last put its properties. */
  private share = 0;
  private started = false;
  private readonly timing: { duration: number; runs: number; mirror: boolean; ease: EaseFunction };
  private readonly timeline: Timeline;

  /** @internal */
  constructor(node: Node, options: TweenOptions) {
    nodeOf<Node>('a node', Node)(node, 'node');
    const { duration = 1, delay = 0, repeat = 0, mirror = false, ease, ...ends } = checkOptions(options, CHECKS);
    if (duration === 0 && repeat === Infinity) reject('the duration of an endless tween', 'above 0', duration);
    this.timing = { duration, runs: repeat + 1, mirror, ease: ease ?? checkEase('quad-in-out', 'ease') };
    this.time = -delay;
    this.channels = channelsOf(node, ends);
    checkWay(node, this.channels);
    this.finished = new Promise((resolve) => {
      this.settle = resolve;
    });
    this.timeline = Timeline.of(node);
    this.timeline.add(this, delay);
    for (const channel of this.channels) channel.claims = claim(this.timeline.claims, this, channel);
    try {
      this.take(this.moving);
      this.moveTo(0);
      if (delay === 0) this.start();
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  /** False once it has ended, for whatever reason. */
  get active(): boolean {
    return this.settle !== undefined;
  }

  /** While true, time passes it by. */
  get paused(): boolean {
    return this.isPaused;
  }

  set paused(paused: boolean) {
    if (!paused !== !this.isPaused && this.active && !this.started) {
      if (paused) this.time = -this.timeline.unschedule(this);
      else this.timeline.schedule(this, -this.time);
    }
    this.isPaused = paused;
  }

  pause(): this {
    this.paused = true;
    return this;
  }

  resume(): this {
    this.paused = false;
    return this;
  }

  /** Ends it, leaving its properties as they are. */
  stop(): void {
    this.end(false);
  }

  /** @internal The first call ends its delay. */
  advance(seconds: number): void {
    this.dropEmptyChannels();
    if (this.paused || !this.active) return;
    try {
      if (!this.started) this.start();
      this.time += seconds;
      this.show();
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  private start(): void {
    this.started = true;
    this.time = 0;
    this.timeline.play(this);
    const waiting = this.channels.filter((channel) => !channel.hasGivenStart);
    for (const channel of waiting) channel.begin();
    checkWay(this.timeline.node, this.channels);
    this.take(waiting);
  }

  /** The channels that have a hold on their properties: through the delay, only those with a `from`. */
  private get moving(): Channel[] {
    return this.channels.filter((channel) => !channel.isEmpty && (this.started || channel.hasGivenStart));
  }

  private moveTo(share: number): void {
    moveTo(this.timeline.node, this.moving, share);
  }

  /** Takes properties over from older tweens. */
  private take(channels: Channel[]): void {
    const olders = [...takeOlder(channels.flatMap(({ claims }) => claims))];
    if (!this.started) {
      // A `from` alone leads back to the value at rest, which is where the tweens that it interrupts would have ended.
      const ending = olders.filter(({ active, timing }) => active && timing.runs < Infinity);
      for (const older of ending) older.moveTo(older.shareAt(older.timing.runs - 1, 1));
      for (const channel of channels) channel.begin();
      for (const older of ending) older.moveTo(older.share);
    }
    for (const older of olders) {
      for (const theirs of older.channels) for (const ours of channels) theirs.yieldTo(ours);
      older.dropEmptyChannels();
    }
  }

  private dropEmptyChannels(): void {
    this.channels = this.channels.filter((channel) => !channel.isEmpty);
    if (this.channels.length === 0) this.stop();
  }

  private show(): void {
    const { duration, runs } = this.timing;
    const isOver = this.time + TIME_TOLERANCE >= duration * runs;
    const run = isOver ? runs - 1 : Math.floor((this.time + TIME_TOLERANCE) / duration);
    const within = isOver ? 1 : Math.max(0, this.time / duration - run);
    this.share = this.shareAt(run, within);
    this.moveTo(this.share);
    if (isOver) this.end(true);
  }

  private shareAt(run: number, within: number): number {
    const { mirror, ease } = this.timing;
    return finite(ease(mirror && run % 2 === 1 ? 1 - within : within), "the ease's result");
  }

  private end(completed: boolean): void {
    this.settle?.(completed);
    this.settle = undefined;
    this.timeline.remove(this);
  }
}

/**
 * Moves a node's numbers, vectors or colours over time. A `View` supplies the time; without one, call `advanceTweens`.
 *
 * @example
 * await tween(door, { to: { 'rotation.y': 90 }, duration: 0.6, ease: 'back-out' }).finished;
 * tween(lamp, { to: { color: 'orange' }, repeat: Infinity, mirror: true });
 */
export function tween(node: Node, options: TweenOptions): Tween {
  return new Tween(node, options);
}
