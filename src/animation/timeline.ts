import { nonNegative } from '../checks.js';
import { nodeOf } from '../scene/graph/attributes.js';
import type { Owned } from '../scene/graph/owned.js';
import { Node } from '../scene/nodes/node.js';
import type { Tween } from './tween.js';

/** Only its node keeps a timeline alive, so a scene that is dropped in mid-tween is still collected. */
const timelines = new WeakMap<Node, Timeline>();
const running = new Set<WeakRef<Timeline>>();

/** The tweens of one node, oldest first. */
export class Timeline {
  private readonly tweens = new Set<Tween>();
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

  add(tween: Tween): void {
    this.tweens.add(tween);
    running.add(this.handle);
  }

  remove(tween: Tween): void {
    this.tweens.delete(tween);
    if (this.tweens.size === 0) running.delete(this.handle);
  }

  before(tween: Tween): Tween[] {
    const all = [...this.tweens];
    return all.slice(0, all.indexOf(tween));
  }

  /** Stops wherever a delay ends, so that a tween takes over from the same values whatever the size of the steps. */
  advance(seconds: number): void {
    let left = seconds;
    do {
      let step = left;
      for (const tween of this.tweens) step = Math.min(step, tween.untilStart);
      for (const tween of this.tweens) tween.advance(step);
      left -= step;
    } while (left > 0);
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
