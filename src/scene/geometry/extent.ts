/** How far the vertices below a node reach. Bounds and camera fitting both come from this. */
import type { Bounds } from '../../math/bounds.js';
import { IDENTITY, invert, type Matrix4, sameMatrix } from '../../math/matrix.js';
import { checkAppearances } from '../graph/appearances.js';
import { firstPath } from '../graph/node-path.js';
import { noteTime } from '../graph/owned.js';
import { placeAlong, placeUnder } from '../graph/placement.js';
import type { Object3D } from '../nodes/object-3d.js';

/** The least and greatest value of each of a matrix's four rows over some points. */
export interface Extent {
  readonly min: number[];
  readonly max: number[];
}

interface Visit {
  readonly node: Object3D;
  readonly world: Matrix4;
  readonly children: Object3D[];
  readonly extent: Extent;
  /** A target may move without any stamp here changing. */
  followsTarget: boolean;
}

const remembered = new WeakMap<
  Object3D,
  { time: number; world: Matrix4; rows: Matrix4; extent: Extent; standsAlone: boolean }
>();

export function emptyExtent(): Extent {
  return { min: new Array(4).fill(Infinity), max: new Array(4).fill(-Infinity) };
}

export function include(extent: Extent, other: Extent): void {
  for (let row = 0; row < 4; row++) {
    extent.min[row] = Math.min(extent.min[row], other.min[row]);
    extent.max[row] = Math.max(extent.max[row], other.max[row]);
  }
}

/**
 * Measures `rows` times each visible vertex's world position. Unchanged branches are not measured again.
 * Targets are looked for in the scene that `within` is in.
 */
export function extentOf(root: Object3D, parentWorld: Matrix4, rows: Matrix4 = IDENTITY, within = root): Extent {
  checkAppearances(root);
  const time = noteTime();
  const total = emptyExtent();
  const trail: Visit[] = [];

  const enter = (node: Object3D, above: Matrix4, into: Extent): void => {
    if (!node.visible) return;
    const world = placeUnder(above, node, within);
    const known = remembered.get(node);
    if (
      known?.standsAlone &&
      node.stamp <= known.time &&
      sameMatrix(known.world, world) &&
      sameMatrix(known.rows, rows)
    ) {
      include(into, known.extent);
      return;
    }
    const extent = node.ownExtent(rows, world) ?? emptyExtent();
    if (node.dependents || node === root)
      trail.push({ node, world, children: node.children, extent, followsTarget: false });
    else include(into, extent);
  };

  enter(root, parentWorld, total);
  for (let visit = trail.at(-1); visit; visit = trail.at(-1)) {
    const child = visit.children.pop();
    if (child) {
      visit.followsTarget ||= child.dependsOnOthers;
      enter(child, visit.world, visit.extent);
      continue;
    }
    trail.pop();
    const { node, world, extent, followsTarget } = visit;
    remembered.set(node, { time, world, rows, extent, standsAlone: !followsTarget && !node.dependsOnOthers });
    const parent = trail.at(-1);
    if (parent) parent.followsTarget ||= followsTarget;
    include(parent?.extent ?? total, extent);
  }
  return total;
}

/** The extent in the parent's space. Where that parent is matters only if something below faces a target. */
export function localExtentOf(node: Object3D): Extent {
  const extent = extentOf(node, IDENTITY);
  if (remembered.get(node)?.standsAlone !== false) return extent;
  const parentWorld = placeAlong(firstPath(node).nodes.slice(0, -1));
  const toParent = invert(parentWorld);
  return toParent ? extentOf(node, parentWorld, toParent) : extent;
}

export function boundsOf({ min, max }: Extent): Bounds | null {
  return min[0] > max[0] ? null : { min: [min[0], min[1], min[2]], max: [max[0], max[1], max[2]] };
}
