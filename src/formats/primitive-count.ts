import type { Budget } from '../budget.js';
import { checkLimit } from '../limits.js';
import { CORNERS, geometryOf } from '../scene/geometry/geometry.js';
import { Light } from '../scene/nodes/lights/light.js';
import { Mesh } from '../scene/nodes/mesh.js';
import type { Object3D } from '../scene/nodes/object-3d.js';

type Counts = Record<'paths' | 'surfaces' | 'primitives' | 'lights', number>;

function ownCounts(node: Object3D): Counts {
  const counts = { paths: 1, surfaces: 0, primitives: 0, lights: Number(node instanceof Light) };
  const geometry = node instanceof Mesh && geometryOf(node);
  if (!geometry) return counts;
  counts.surfaces = geometry.ranges.length;
  node.budget?.spend('searched elements', counts.surfaces);
  for (const { length } of geometry.ranges) counts.primitives += length / CORNERS[geometry.mode];
  return counts;
}

function add(sum: Counts, more: Counts): void {
  sum.paths += more.paths;
  sum.surfaces += more.surfaces;
  sum.primitives += more.primitives;
  sum.lights += more.lights;
}

/** Counts what sharing multiplies, before anything, such as finding the bounds, visits every instance's vertices. */
export function checkPrimitives(root: Object3D, budget: Budget): void {
  const totals = new Map<Object3D, Counts>();
  const visitOf = (node: Object3D) => ({ node, children: node.children, total: ownCounts(node) });
  const trail = [visitOf(root)];
  const { total } = trail[0];
  for (let visit = trail.at(-1); visit; visit = trail.at(-1)) {
    const child = visit.children.pop();
    if (!child) {
      trail.pop();
      totals.set(visit.node, visit.total);
      if (trail.length > 0) add(trail[trail.length - 1].total, visit.total);
    } else if (child.visible) {
      const known = child.dependents ? totals.get(child) : ownCounts(child);
      if (known === undefined) trail.push(visitOf(child));
      else add(visit.total, known);
    }
  }
  checkLimit('triangles', total.primitives, 'the number of triangles, counting every instance,');
  budget.spend('paths to nodes', total.paths);
  budget.spend('placed surfaces', total.surfaces);
  budget.spend('lights', total.lights);
  budget.expect('drawn triangles', total.primitives);
}
