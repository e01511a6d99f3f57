/** A skeleton's joints as groups, moved by its animation. */
import type { Affine } from '../../../math/affine.js';
import { IDENTITY, invert, type Matrix4, multiply } from '../../../math/matrix.js';
import type { Vector3 } from '../../../math/vector.js';
import { Group } from '../../../scene/nodes/group.js';
import { tupleIn } from '../composition/attribute.js';
import type { Prim } from '../composition/stage.js';
import type { Numbers } from '../layers/spec.js';
import { inheritedTarget, type Place } from './place.js';
import type { Timeline } from './timeline.js';
import { affine, NO_TURN, turnOf } from './transforms.js';

export interface Skeleton {
  readonly group: Group;
  /** By the joints' paths, in their order. */
  readonly joints: ReadonlyMap<string, { readonly group: Group; readonly inverseBind: Matrix4 }>;
  readonly animation: Prim | undefined;
}

/** One entry of three lists of translations, rotations and scales. */
export function poseIn([translations, rotations, scales]: readonly Numbers[], index: number): Affine {
  return {
    position: tupleIn<Vector3>(translations, index, [0, 0, 0]),
    quaternion: turnOf(tupleIn(rotations, index, NO_TURN)),
    scale: tupleIn<Vector3>(scales, index, [1, 1, 1]),
  };
}

export function createSkeleton(place: Place, timeline: Timeline): Skeleton {
  const { prim } = place;
  const animation = inheritedTarget(place, 'skel:animationSource');
  const [binds, rests] = ['bindTransforms', 'restTransforms'].map((name) => prim.get(name).numbers());
  const animated = new Map(
    animation
      ?.get('joints')
      .texts()
      .map((path, index) => [path, index]),
  );
  const attributes = animation ? ['translations', 'rotations', 'scales'].map((name) => animation.get(name)) : [];
  const times = timeline.timesOf(attributes);
  const [now, ...samples] = [undefined, ...times].map((time) => attributes.map((attribute) => attribute.numbers(time)));

  const joints = new Map<string, { group: Group; inverseBind: Matrix4 }>();
  for (const [index, path] of prim.get('joints').texts().entries()) {
    // A joint's parent is the nearest one that its path leads through.
    let above = path;
    do {
      prim.stage.budget.spend('names', above.length);
      above = above.slice(0, Math.max(0, above.lastIndexOf('/')));
    } while (above && !joints.has(above));
    const parent = joints.get(above);
    const bind = affine(tupleIn(binds, index, IDENTITY));
    const rest = affine(
      rests.length > index * 16 ? tupleIn(rests, index, IDENTITY) : multiply(parent?.inverseBind ?? IDENTITY, bind),
    );
    const track = animated.get(path);
    const isPosed = track !== undefined && now[1].length > track * 4;
    const group = new Group(parent?.group ?? place.group, {
      name: path.slice(path.lastIndexOf('/') + 1),
      ...(isPosed ? poseIn(now, track) : { matrix: rest }),
    });
    if (isPosed) timeline.addPoses(group, times, (key) => poseIn(samples[key], track));
    joints.set(joints.has(path) ? `${path} ${index}` : path, { group, inverseBind: affine(invert(bind) ?? IDENTITY) });
  }
  return { group: place.group, joints, animation };
}
