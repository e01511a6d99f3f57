/** The table of facts about the selected node. */
import { sizeOf } from '../../math/bounds.js';
import { countGeometry } from '../../prepare/geometry-counts.js';
import type { NodePath } from '../../scene/graph/node-path.js';
import { MaterialMulti } from '../../scene/nodes/lists/material-multi.js';
import { Mesh } from '../../scene/nodes/mesh.js';
import { byId, element } from './page.js';

function describeSize(metres: readonly number[]): string {
  const [unit, factor] = Math.max(...metres) < 1 ? ['mm', 1000] : ['m', 1];
  return `${metres.map((side) => Number((side * factor).toPrecision(3))).join(' × ')} ${unit}`;
}

function detailsOf(path: NodePath): [string, string | undefined][] {
  const { node } = path;
  const [{ triangles, points, vertices, splats }, bounds] = [countGeometry(node), node.worldBounds(path)];
  const material = node instanceof Mesh ? node.material : null;
  const materials = material instanceof MaterialMulti ? material.items : [material];
  const amount = (count: number): string => (count ? count.toLocaleString('en') : '');
  return [
    ['Name', node.name],
    ['Triangles', amount(triangles)],
    points === vertices ? ['Points', amount(points)] : ['Vertices', amount(vertices)],
    ['Splats', amount(splats)],
    ['Size', bounds ? describeSize(sizeOf(bounds)) : ''],
    ['Material', materials.flatMap((item) => item?.name || []).join(', ')],
  ];
}

export function showDetails(path: NodePath | undefined): void {
  const details = path ? detailsOf(path).filter(([, value]) => value) : [];
  byId('details').replaceChildren(
    ...details.flatMap(([name, title = '']) => [element('dt', {}, name), element('dd', { title }, title)]),
  );
}
