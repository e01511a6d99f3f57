/** Where nodes are in the world, with their targets taken into account. */
import type { Viewpoint } from '../../frame/projection.js';
import {
  column,
  fromColumns,
  IDENTITY,
  invert,
  type Matrix4,
  multiply,
  transformDirection,
  transformPoint,
} from '../../math/matrix.js';
import { pointingZ, type Quaternion } from '../../math/rotation.js';
import { add, length, scale, subtract, type Vector3 } from '../../math/vector.js';
import type { Object3D } from '../nodes/object-3d.js';
import { localMatrix, POSITION, partOf } from './local-transform.js';
import { pathWithin } from './node-path.js';
import type { Link } from './owned.js';

/** The rotation that faces a world point from under `parentWorld`; undefined if no direction leads there. */
export function facing(node: Object3D, parentWorld: Matrix4, point: Vector3, up: Vector3): Quaternion | undefined {
  const toParent = invert(parentWorld);
  if (!toParent) return undefined;
  const direction = subtract(transformPoint(toParent, point), add(partOf(node.localTransform, POSITION), node.pivot));
  if (length(direction) === 0) return undefined;
  return pointingZ(scale(direction, node.frontAlongZ), transformDirection(toParent, up));
}

/** Nodes whose targets are being looked up. Targets may depend on each other in a ring, which ends here. */
const aiming = new Set<Object3D>();
/** Following a chain of nodes that each hang under something aimed at the next recurses; this bounds the stack. */
const MAX_AIMING_DEPTH = 64;

/** For each scene, where the targets outside it were when its nodes faced them. Moving those stamps nothing in it. */
const outsideTargets = new WeakMap<Object3D, Map<Link<Object3D>, string>>();

/** Where a target is in the scene that `within` is in. */
export function targetPoint(target: Object3D, within: Object3D): Vector3 {
  const path = pathWithin(within, target);
  // A target's own turning does not move it, so its own target is not followed.
  const point = column(multiply(placeAlong(path.slice(0, -1)), localMatrix(target)), 3);
  const known = path[0] !== within && outsideTargets.get(within);
  if (known && !known.has(target.link)) known.set(target.link, point.join());
  return point;
}

/** Stamps a scene if a target outside it has moved or gone since the scene was placed after the last call. */
export function noticeMovedTargets(scene: Object3D): void {
  const known = outsideTargets.get(scene);
  if (!known) outsideTargets.set(scene, new Map());
  for (const [link, point] of known ?? []) {
    const target = link.deref();
    if (target && !target.destroyed && targetPoint(target, scene).join() === point) continue;
    known?.delete(link);
    scene.changedBelow();
  }
}

/**
 * From the node's space to the world's, under a parent whose own matrix is `parentWorld`. A target is looked for in the
 * scene that `within` is in.
 */
export function placeUnder(parentWorld: Matrix4, node: Object3D, within: Object3D): Matrix4 {
  const { target } = node;
  if (!target || aiming.has(node) || aiming.size > MAX_AIMING_DEPTH) return multiply(parentWorld, localMatrix(node));
  aiming.add(node);
  try {
    const point = targetPoint(target, within);
    return multiply(parentWorld, localMatrix(node, facing(node, parentWorld, point, [0, 1, 0])));
  } finally {
    aiming.delete(node);
  }
}

/** Like `placeUnder`, with the camera's axes in place of the parent's, whose lengths they take. */
export function billboardUnder(parentWorld: Matrix4, node: Object3D, { right, up, forward }: Viewpoint): Matrix4 {
  const local = localMatrix(node);
  const [x, y, z] = [right, up, scale(forward, -1)].map((axis, index) =>
    scale(axis, length(column(parentWorld, index))),
  );
  return multiply(fromColumns(x, y, z, transformPoint(parentWorld, column(local, 3))), [
    ...local.slice(0, 12),
    0,
    0,
    0,
    1,
  ]);
}

export function placeAlong(nodes: readonly Object3D[], within = nodes[0]): Matrix4 {
  return nodes.reduce((parentWorld, node) => placeUnder(parentWorld, node, within), IDENTITY);
}
