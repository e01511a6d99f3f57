import { checkLimit } from '../../limits.js';
import type { Object3D } from '../nodes/object-3d.js';
import { noteTime } from './owned.js';

const counted = new WeakMap<Object3D, { time: number; total: number }>();

/**
 * Counts the paths that start at `root`, and refuses too many. Sharing can double them at every level,
 * so they are counted from each node's total, never walked.
 */
export function checkAppearances(root: Object3D): number {
  const time = noteTime();
  const totalOf = (node: Object3D): number | undefined => {
    if (!node.dependents) return 1;
    const known = counted.get(node);
    return known && node.stamp <= known.time ? known.total : undefined;
  };
  const pending = [root];
  for (let node = pending.at(-1); node; node = pending.at(-1)) {
    const depth = pending.length;
    if (totalOf(node) === undefined) {
      let total = 1;
      for (const child of node.children) total += totalOf(child) ?? pending.push(child);
      if (pending.length > depth) continue;
      counted.set(node, { time, total });
    }
    pending.pop();
  }
  const total = totalOf(root) ?? 1;
  checkLimit('instances', total, 'the number of nodes, with shared ones counted once for each path,');
  root.budget?.expect('paths to nodes', total);
  return total;
}
