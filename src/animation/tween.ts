import { type Check, checkOptions, count, finite, flag, nonNegative, reject } from '../checks.js';
import { NinuaError } from '../errors.js';
import { nodeOf } from '../scene/graph/attributes.js';
import { Node } from '../scene/nodes/node.js';
import { Channel, type End } from './channel.js';
import { checkEase, type Ease, type EaseFunction } from './eases.js';
import { checkWay, moveTo } from './moving.js';
import { Property } from './property.js';
import { Timeline } from './timeline.js';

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

/** Steps such as a sixtieth of a second do not add up exactly. */
const TIME_TOLERANCE = 1e-9;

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

/** Moves properties of one node over time. `tween` makes one. */
export class Tween {
  /** Resolves to true at its end, or to false if it is stopped, taken over or loses its node. It never rejects. */
  readonly finished: Promise<boolean>;
  /** While true, time passes it by. */
  paused = false;
  private channels: Channel[];
  private settle: ((completed: boolean) => void) | undefined;
  /** Seconds since the end of the delay. */
  private time: number;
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
    this.timeline.add(this);
    const given = this.channels.filter((channel) => channel.hasGivenStart);
    this.take(given);
    moveTo(node, given, 0);
    if (delay === 0) this.start();
  }

  /** False once it has ended, for whatever reason. */
  get active(): boolean {
    return this.settle !== undefined;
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

  /** @internal Seconds until its delay is over; Infinity if that is not to come. */
  get untilStart(): number {
    return this.started || this.paused ? Infinity : -this.time;
  }

  /** @internal */
  advance(seconds: number): void {
    this.dropEmptyChannels();
    if (this.paused || !this.active) return;
    this.time += seconds;
    try {
      if (!this.started && this.time > -TIME_TOLERANCE) this.start();
      if (this.started) this.show();
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  private start(): void {
    this.started = true;
    const waiting = this.channels.filter((channel) => !channel.hasGivenStart);
    for (const channel of waiting) channel.begin();
    checkWay(this.timeline.node, this.channels);
    this.take(waiting);
  }

  /** Takes properties over from older tweens. */
  private take(channels: Channel[]): void {
    if (channels.length === 0) return;
    for (const older of this.timeline.before(this)) {
      for (const theirs of older.channels) for (const ours of channels) theirs.yieldTo(ours);
      older.dropEmptyChannels();
    }
  }

  private dropEmptyChannels(): void {
    this.channels = this.channels.filter((channel) => !channel.isEmpty);
    if (this.channels.length === 0) this.stop();
  }

  private show(): void {
    const { duration, runs, mirror, ease } = this.timing;
    const isOver = this.time + TIME_TOLERANCE >= duration * runs;
    const run = isOver ? runs - 1 : Math.floor((this.time + TIME_TOLERANCE) / duration);
    const within = isOver ? 1 : Math.max(0, this.time / duration - run);
    const share = finite(ease(mirror && run % 2 === 1 ? 1 - within : within), "the ease's result");
    moveTo(this.timeline.node, this.channels, share);
    if (isOver) this.end(true);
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
