/** The table of facts about the selected node. */
import { Model } from '../../formats/model.js';
import { countGeometry } from '../../prepare/geometry-counts.js';
import { boundsOf, extentOf } from '../../scene/geometry/extent.js';
import type { NodePath } from '../../scene/graph/node-path.js';
import { placeAlong } from '../../scene/graph/placement.js';
import { MaterialMulti } from '../../scene/nodes/lists/material-multi.js';
import { Mesh } from '../../scene/nodes/mesh.js';
import { FileSpace, roundedSize } from '../../studio/measures/file-space.js';
import { byId, element } from './page.js';

/** In the axes and the unit of the file. */
function describeSize({ nodes, node }: NodePath): string | undefined {
  const model = nodes.find((each) => each instanceof Model);
  if (!model) return undefined;
  const space = new FileSpace(model);
  const bounds = boundsOf(extentOf(node, placeAlong(nodes.slice(0, -1)), space.fromWorld));
  return bounds ? space.format(...roundedSize(bounds)) : undefined;
}

function detailsOf(path: NodePath): [string, string | undefined][] {
  const { node } = path;
  const { triangles, points, vertices, splats } = countGeometry(node);
  const material = node instanceof Mesh ? node.material : null;
  const materials = material instanceof MaterialMulti ? material.items : [material];
  const amount = (count: number): string => (count ? count.toLocaleString('en') : '');
  return [
    ['Name', node.name],
    ['Triangles', amount(triangles)],
    points === vertices ? ['Points', amount(points)] : ['Vertices', amount(vertices)],
    ['Splats', amount(splats)],
    ['Size', describeSize(path)],
    ['Up', node instanceof Model ? node.placement.up.toUpperCase() : ''],
    ['Material', materials.flatMap((item) => item?.name || []).join(', ')],
  ];
}

export function showDetails(path: NodePath | undefined): void {
  const details = path ? detailsOf(path).filter(([, value]) => value) : [];
  byId('details').replaceChildren(
    ...details.flatMap(([name, title = '']) => [element('dt', {}, name), element('dd', { title }, title)]),
  );
}
