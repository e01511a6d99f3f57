/** The tree of a file's models, as groups, and the tracks that move them. */
import type { TrackOptions } from '../../animation/clip.js';
import { checkLimit } from '../../limits.js';
import type { Affine } from '../../math/affine.js';
import { scale } from '../../math/vector.js';
import { Group } from '../../scene/nodes/group.js';
import { invalidFile, type LoadContext } from '../load-context.js';
import { keysOf, transformTracks } from '../sampled-tracks.js';
import type { Motion, Pose, TreeNode } from './animation/poses.js';
import type { FbxDocument, FbxObject } from './document.js';
import { ZERO } from './transforms.js';

/** The models, with parents before their children. If the file gives one two parents, the last counts. */
export function treeOf({ objects }: FbxDocument): TreeNode[] {
  const models = objects.filter(({ type }) => type === 'Model');
  const parents = new Map(
    models.map((model) => [
      model,
      model.destinations.findLast(({ object, property }) => object.type === 'Model' && !property)?.object,
    ]),
  );
  const nodes = models
    .filter((model) => !parents.get(model))
    .map((model) => ({ model, parent: undefined as TreeNode | undefined, children: [] as TreeNode[], depth: 1 }));
  for (const parent of nodes) {
    checkLimit('nesting', parent.depth, 'the depth of its nodes');
    for (const model of parent.model.all('Model')) {
      if (parents.get(model) !== parent.model) continue;
      parents.delete(model);
      const node = { model, parent, children: [], depth: parent.depth + 1 };
      parent.children.push(node);
      nodes.push(node);
    }
  }
  const unreached = models.find((model) => parents.get(model));
  if (unreached) throw invalidFile(unreached.describe('is its own ancestor, or below a node that is'));
  return nodes;
}

const isEven = ({ undo: [x, y, z] }: Pose): boolean => Math.abs(x - y) + Math.abs(x - z) <= 1e-5 * Math.abs(x);

/** The groups of one model. */
export class ModelGroups {
  /** Has the model's name and space. */
  readonly group: Group;
  /** What its parent holds. Undoing an uneven scale before a turn is a shear, which tracks can give only as two nodes. */
  readonly outer: Group;

  /** The first of `motions` is the one at rest. */
  constructor(model: FbxObject, motions: readonly Motion[], context: LoadContext) {
    const isSplit = motions.some(({ poses }) => !poses.every(isEven));
    const [rest] = motions[0].poses;
    const { position, quaternion, scale: size } = innerPose(rest, isSplit);
    const outer = isSplit ? new Group(context.staging, { position: rest.position, scale: rest.undo }) : undefined;
    this.group = new Group(outer ?? context.staging, { name: model.name, position, quaternion, scale: size });
    this.outer = outer ?? this.group;
  }

  tracks({ times, poses }: Motion): TrackOptions[] {
    const { group, outer } = this;
    const inner = transformTracks(
      group,
      times,
      poses.map((pose) => innerPose(pose, outer !== group)),
    );
    if (outer === group) return inner;
    return [
      ...inner,
      {
        target: outer,
        property: 'position',
        ...keysOf(
          times,
          poses.map(({ position }) => position),
        ),
      },
      {
        target: outer,
        property: 'scale',
        ...keysOf(
          times,
          poses.map(({ undo }) => undo),
        ),
      },
    ];
  }
}

function innerPose(pose: Pose, isSplit: boolean): Affine {
  return isSplit ? { ...pose, position: ZERO } : { ...pose, scale: scale(pose.scale, pose.undo[0]) };
}
