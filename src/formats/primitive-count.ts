import { checkLimit } from '../limits.js';
import { CORNERS, geometryOf } from '../scene/geometry/geometry.js';
import { Mesh } from '../scene/nodes/mesh.js';
import type { Object3D } from '../scene/nodes/object-3d.js';

function ownPrimitives(node: Object3D): number {
  const geometry = node instanceof Mesh && geometryOf(node);
  return geometry ? geometry.ranges.reduce((sum, { length }) => sum + length / CORNERS[geometry.mode], 0) : 0;
}

/** Refuses too many triangles before anything, such as finding the bounds, visits every instance's vertices. */
export function checkPrimitives(root: Object3D): void {
  const totals = new Map<Object3D, number>();
  const visitOf = (node: Object3D) => ({ node, children: node.children, total: ownPrimitives(node) });
  const trail = [visitOf(root)];
  for (let visit = trail.at(-1); visit; visit = trail.at(-1)) {
    const child = visit.children.pop();
    if (!child) {
      trail.pop();
      totals.set(visit.node, visit.total);
      if (trail.length > 0) trail[trail.length - 1].total += visit.total;
    } else if (child.visible) {
      const known = child.dependents ? totals.get(child) : ownPrimitives(child);
      if (known === undefined) trail.push(visitOf(child));
      else visit.total += known;
    }
  }
  checkLimit('triangles', totals.get(root) ?? 0, 'the number of triangles, counting every instance,');
}
