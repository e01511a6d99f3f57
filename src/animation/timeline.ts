import { nonNegative } from '../checks.js';
import { nodeOf } from '../scene/graph/attributes.js';
import type { Owned } from '../scene/graph/owned.js';
import { Node } from '../scene/nodes/node.js';
import type { Claims } from './claims.js';
import type { Tween } from './tween.js';

/** Steps such as a sixtieth of a second do not add up exactly. */
export const TIME_TOLERANCE = 1e-9;

/** Only its node keeps a timeline alive, so a scene that is dropped in mid-tween is still collected. */
const timelines = new WeakMap<Node, Timeline>();
const running = new Set<WeakRef<Timeline>>();

/** The tweens of one node. Those that are still in their delay cost nothing until it ends. */
export class Timeline {
  private readonly tweens = new Set<Tween>();
  /** Those whose delay is over. */
  private readonly playing = new Set<Tween>();
  /** When the delay of each other one ends, unless it is paused. */
  private readonly starts = new Map<Tween, number>();
  /** `starts` from the latest to the earliest, sorted when it is next needed. It may hold some that have left since. */
  private queue: [Tween, number][] | undefined;
  /** In seconds, on the clock of `starts`. */
  private now = 0;
  readonly claims: Claims = new Map();
  private readonly handle = new WeakRef(this);
  /** The clock time that views have brought it up to, in seconds. */
  shownAt = -Infinity;

  private constructor(readonly node: Node) {
    node.onEnd = () => {
      for (const tween of this.tweens) tween.stop();
    };
  }

  static of(node: Node): Timeline {
    const timeline = timelines.get(node) ?? new Timeline(node);
    timelines.set(node, timeline);
    return timeline;
  }

  add(tween: Tween, delay: number): void {
    this.tweens.add(tween);
    running.add(this.handle);
    if (delay > 0) this.schedule(tween, delay);
  }

  schedule(tween: Tween, delay: number): void {
    if (this.starts.size === 0) this.now = 0;
    this.starts.set(tween, this.now + delay);
    this.queue = undefined;
  }

  /** Returns what was left of its delay. */
  unschedule(tween: Tween): number {
    const start = this.starts.get(tween) ?? this.now;
    this.starts.delete(tween);
    return Math.max(0, start - this.now);
  }

  play(tween: Tween): void {
    this.playing.add(tween);
  }

  remove(tween: Tween): void {
    for (const group of [this.tweens, this.playing, this.starts]) group.delete(tween);
    if (this.tweens.size > 0) return;
    running.delete(this.handle);
    this.claims.clear();
    this.queue = undefined;
  }

  /** Stops wherever a delay ends, so that a tween takes over from the same values whatever the size of the steps. */
  advance(seconds: number): void {
    let left = seconds;
    do {
      const step = Math.min(left, Math.max(0, this.nextStart() - this.now));
      this.now += step;
      left -= step;
      for (const tween of this.playing) tween.advance(step);
      const due: [Tween, number][] = [];
      while (this.nextStart() < this.now + TIME_TOLERANCE) due.push(this.queue?.pop() as [Tween, number]);
      try {
        for (const [tween] of due.sort(([a], [b]) => a.order - b.order))
          if (this.starts.delete(tween)) tween.advance(0);
      } catch (error) {
        // The others that were due start with the next step.
        this.queue = undefined;
        throw error;
      }
    } while (left > 0);
  }

  private nextStart(): number {
    this.queue ??= [...this.starts].sort(([, a], [, b]) => b - a);
    return this.queue.at(-1)?.[1] ?? Infinity;
  }
}

/** The running timelines of `roots` and of every node below them. */
export function timelinesUnder(roots: readonly Node[]): Timeline[] {
  const [within, outside] = [new Set<Owned>(roots), new Set<Owned>()];
  const isWithin = (node: Node): boolean => {
    // Each owner on the way up, with the one that it was reached from.
    const reached = new Map<Owned, Owned | undefined>([[node, undefined]]);
    for (const next of reached.keys()) {
      if (!within.has(next)) {
        for (const owner of next.liveOwners()) if (!reached.has(owner) && !outside.has(owner)) reached.set(owner, next);
        continue;
      }
      for (let below = reached.get(next); below; below = reached.get(below)) within.add(below);
      return true;
    }
    for (const each of reached.keys()) outside.add(each);
    return false;
  };
  const found: Timeline[] = [];
  for (const handle of running) {
    const timeline = handle.deref();
    if (!timeline) running.delete(handle);
    else if (isWithin(timeline.node)) found.push(timeline);
  }
  return found;
}

/**
 * Moves time on for the tweens of `root` and of every node below it. Other scenes keep their own time.
 *
 * @example
 * for (let index = 0; index < 50; index++) {
 *   await render(scene, camera, frame);
 *   advanceTweens(scene, 1 / 25);
 * }
 */
export function advanceTweens(root: Node, seconds: number): void {
  nodeOf<Node>('a node', Node)(root, 'root');
  nonNegative(seconds, 'seconds');
  for (const timeline of timelinesUnder([root])) timeline.advance(seconds);
}
