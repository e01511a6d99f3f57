import { reject } from '../../checks.js';
import { NinuaError } from '../../errors.js';
import { checkLimit } from '../../limits.js';
import type { Object3D } from '../nodes/object-3d.js';

/**
 * One appearance of a node that may have several parents: the nodes from a root down to it.
 *
 * @example
 * const [left, right] = wheel.paths();
 * wheel.worldPosition(right);
 */
export class NodePath {
  readonly nodes: readonly Object3D[];

  constructor(nodes: Iterable<Object3D>) {
    this.nodes = Object.freeze([...nodes]);
    if (this.nodes.length === 0) reject('a NodePath', 'at least one node', this.nodes);
  }

  /** @internal */
  get [Symbol.toStringTag](): string {
    return 'NodePath';
  }

  /** The node at the end. */
  get node(): Object3D {
    return this.nodes[this.nodes.length - 1];
  }

  /** The names below the root, joined by slashes. */
  toString(): string {
    return this.nodes
      .slice(1)
      .map((node) => node.name)
      .join('/');
  }
}

/** Spatial nodes fill no slots, so their owners are all spatial nodes. */
function parentsOf(node: Object3D): Object3D[] {
  return node.liveOwners() as Object3D[];
}

/** The path through each node's first parent, and whether it is the only one. */
export function firstPath(node: Object3D): { nodes: Object3D[]; unique: boolean } {
  const nodes = [node];
  let unique = true;
  for (let parents = parentsOf(node); parents.length > 0; parents = parentsOf(parents[0])) {
    node.budget?.spend('ancestors');
    unique &&= parents.length === 1;
    nodes.push(parents[0]);
  }
  return { nodes: nodes.reverse(), unique };
}

/**
 * A node's path in the scene that `other` is in: the first that is drawn, which is also the first in a copy of that scene.
 * If it is not in that scene, its first path.
 */
export function pathWithin(other: Object3D, node: Object3D): Object3D[] {
  const { nodes, unique } = firstPath(node);
  if (unique) return nodes;
  // For each ancestor, its children that lead to the node.
  const ways = new Map<Object3D, Object3D[]>([[node, []]]);
  for (const below of ways.keys()) {
    for (const parent of parentsOf(below)) {
      node.budget?.spend('ancestors');
      if (!ways.get(parent)?.push(below)) ways.set(parent, [below]);
    }
  }
  const [root] = firstPath(other).nodes;
  if (!ways.has(root)) return nodes;
  const path = [root];
  for (const at of path) {
    const onward = ways.get(at) ?? [];
    const next = onward.length > 1 ? at.children.find((child) => ways.has(child)) : onward[0];
    if (next) path.push(next);
  }
  return path;
}

export function allPaths(node: Object3D): NodePath[] {
  const paths: NodePath[] = [];
  const trail: Object3D[] = [];
  const pending = [{ node, depth: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    trail.length = next.depth;
    trail.push(next.node);
    const parents = parentsOf(next.node);
    if (parents.length === 0)
      checkLimit('instances', paths.push(new NodePath(trail.toReversed())), 'the number of paths');
    for (const parent of parents.reverse()) pending.push({ node: parent, depth: trail.length });
  }
  return paths;
}

/** The nodes of `path`, checked to lead to `node` today; without one, those of the node's only path. */
export function resolvePath(node: Object3D, path: NodePath | undefined): readonly Object3D[] {
  node.assertAlive();
  if (path === undefined) {
    const { nodes, unique } = firstPath(node);
    if (unique) return nodes;
    throw new NinuaError('INVALID_ARGUMENT', `${node.label} appears in several places; pass one of its paths()`);
  }
  if (!(path instanceof NodePath)) reject('path', 'a NodePath', path);
  const { nodes } = path;
  const linked = nodes.every((child, index) => index === 0 || nodes[index - 1].dependents?.has(child));
  if (linked && path.node === node) return nodes;
  throw new NinuaError('INVALID_ARGUMENT', `the path does not lead to ${node.label}, or no longer does`);
}
