/** What hides a model: its own visibility, which its children may inherit, its display layer, and levels of detail. */
import type { TreeNode } from './animation/poses.js';
import type { FbxObject, Moment } from './document.js';

export const VISIBILITY = 'Visibility';

export const isVisible = (model: FbxObject, moment: Moment): boolean => moment(model, VISIBILITY, [1])[0] > 0;

export const inheritsVisibility = ({ model }: TreeNode): boolean => model.number('Visibility Inheritance', 1) !== 0;

/** Whether its own mesh or light is shown. Its children have a say of their own. */
export function isShown(model: FbxObject): boolean {
  const layers = model.destinations.map(({ object }) => object).filter(({ subtype }) => subtype === 'DisplayLayer');
  return [model, ...layers].every((object) => object.number('Show', 1) !== 0);
}

/** The children of a group of levels of detail are one thing several times, and the first is the finest. */
export function isCoarserLevel(node: TreeNode): boolean {
  return node.parent?.model.subtype === 'LodGroup' && node.parent.children[0] !== node;
}
