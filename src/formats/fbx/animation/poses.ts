/**
 * Samples the nodes' transforms through a take. A node that does not inherit its parent's scale in the usual way has
 * that scale undone before it turns, and takes what it does inherit into its own.
 */
import type { Affine } from '../../../math/affine.js';
import { type Vector3, vector3 } from '../../../math/vector.js';
import { within } from '../../materials.js';
import type { FbxObject } from '../document.js';
import { ONE, TRANSFORM_PROPERTIES, transformReader } from '../transforms.js';
import { Curve, keyOf } from './curve.js';
import type { Take } from './take.js';

/** The values of `InheritType` for which a parent's scale is along the child's axes, and for which it is ignored. */
const [COMPONENTWISE, COMPENSATED] = [0, 2];

/** The matrix is T · undo · R · S. */
export interface Pose extends Affine {
  readonly undo: Vector3;
}

export class Motion {
  private scaleCurves: Curve[] | undefined;

  constructor(
    readonly times: readonly number[],
    readonly poses: readonly Pose[],
    /** The scale that it took from above, which a child that ignores its scale takes too. Empty for none. */
    readonly inherited: readonly Curve[],
  ) {}

  get scale(): readonly Curve[] {
    this.scaleCurves ??= [0, 1, 2].map(
      (axis) => new Curve(this.times.map((time, key) => keyOf(time, this.poses[key].scale[axis], 'linear'))),
    );
    return this.scaleCurves;
  }
}

export interface TreeNode {
  readonly model: FbxObject;
  readonly parent: TreeNode | undefined;
  readonly children: TreeNode[];
}

const bounded = (value: number): number => within(value, -1e30, 1e30);

/** Parents come before their children in `nodes`. With `rest`, only those that the take moves are in the result. */
export function* sampleMotions(
  nodes: readonly TreeNode[],
  take: Take,
  rest?: ReadonlyMap<TreeNode, Motion>,
): Generator<[TreeNode, Motion]> {
  const motions = new Map<TreeNode, Motion>();
  for (const node of nodes) {
    const { model, parent } = node;
    const mode = model.number('InheritType', 1);
    const above = parent && (mode === COMPONENTWISE || mode === COMPENSATED) ? parent : undefined;
    const animated = TRANSFORM_PROPERTIES.filter((name) => take.animates(model, name));
    if (rest && animated.length === 0 && !(above && motions.has(above))) continue;
    const parentMotion = above && (motions.get(above) ?? rest?.get(above));
    const undone = parentMotion?.scale ?? [];
    const inherited = mode === COMPONENTWISE ? undone : (parentMotion?.inherited ?? []);
    const times = take.timesFor([...take.curvesOf(model, animated), ...undone, ...inherited]);
    if (above) take.budget.spend('keys of curves', 3 * times.length);
    const transformAt = transformReader(model, animated);
    const poses = times.map((time): Pose => {
      const { position, quaternion, scale } = transformAt(take.at(time));
      return {
        position: vector3((axis) => bounded(position[axis])),
        quaternion,
        scale: vector3((axis) => bounded(scale[axis] * (inherited[axis]?.at(time) ?? 1))),
        undo: parentMotion ? vector3((axis) => bounded(1 / (undone[axis].at(time) || 1))) : ONE,
      };
    });
    const motion = new Motion(times, poses, inherited);
    motions.set(node, motion);
    yield [node, motion];
  }
}
