/** A node's transform: T · Roff · Rp · Rpre · R · Rpost⁻¹ · Rp⁻¹ · Soff · Sp · S · Sp⁻¹, as the FBX SDK defines it. */
import { type Affine, compose } from '../../math/affine.js';
import { type Matrix4, transformPoint } from '../../math/matrix.js';
import { combine, fromAngles, type Quaternion, type RotationOrder, rotationMatrix } from '../../math/rotation.js';
import { scale, type Vector3, vector3 } from '../../math/vector.js';
import { AT_REST, type FbxObject, type Moment } from './document.js';

export const ZERO: Vector3 = [0, 0, 0];
export const ONE: Vector3 = [1, 1, 1];

const ORDERS: readonly RotationOrder[] = ['XYZ', 'XZY', 'YZX', 'YXZ', 'ZXY', 'ZYX'];

export const [TRANSLATION, ROTATION, SCALING] = ['Lcl Translation', 'Lcl Rotation', 'Lcl Scaling'];
const PIVOTS = ['RotationOffset', 'RotationPivot', 'ScalingOffset', 'ScalingPivot'];
export const TRANSFORM_PROPERTIES = [TRANSLATION, ROTATION, SCALING, ...PIVOTS, 'PreRotation', 'PostRotation'];

/** The order, the pre-rotation and the post-rotation count only where they are switched on. */
const usesRotationSpace = (model: FbxObject): boolean =>
  model.number('RotationActive', 1) !== 0 && model.number('RotationSpaceForLimitOnly', 0) === 0;

export function rotationOrderOf(model: FbxObject): RotationOrder {
  return (usesRotationSpace(model) && ORDERS[model.number('RotationOrder', 0)]) || 'XYZ';
}

/** Gives a node's transform at any moment. Only the `animated` properties are read anew each time. */
export function transformReader(model: FbxObject, animated: readonly string[] = []): (moment: Moment) => Affine {
  const reader = <T>(name: string, usual: Vector3, convert: (value: Vector3) => T): ((moment: Moment) => T) => {
    const read = (moment: Moment): T => convert(moment(model, name, usual));
    const still = read(AT_REST);
    return animated.includes(name) ? read : () => still;
  };
  const [order, isActive] = [rotationOrderOf(model), usesRotationSpace(model)];
  const [translation, rotationOffset, rotationPivot, scalingOffset, scalingPivot] = [TRANSLATION, ...PIVOTS].map(
    (name) => reader(name, ZERO, (value) => value),
  );
  const scaling = reader(SCALING, ONE, (value) => value);
  const rotation = reader(ROTATION, ZERO, (angles) => fromAngles(angles, order, 'world'));
  const before = reader('PreRotation', ZERO, (angles) => fromAngles(isActive ? angles : ZERO, 'XYZ', 'world'));
  const after = reader('PostRotation', ZERO, (angles) =>
    fromAngles(isActive ? scale(angles, -1) : ZERO, 'XYZ', 'local'),
  );
  return (moment) => {
    const quaternion: Quaternion = combine(combine(before(moment), rotation(moment)), after(moment));
    const [size, turnAbout, growFrom] = [scaling(moment), rotationPivot(moment), scalingPivot(moment)];
    const [inner, outer, move] = [scalingOffset(moment), rotationOffset(moment), translation(moment)];
    const unturned = vector3((axis) => inner[axis] + growFrom[axis] * (1 - size[axis]) - turnAbout[axis]);
    const turned = unturned.some(Boolean) ? transformPoint(rotationMatrix(quaternion), unturned) : ZERO;
    return {
      position: vector3((axis) => move[axis] + outer[axis] + turnAbout[axis] + turned[axis]),
      quaternion,
      scale: size,
    };
  };
}

/** What places a node's own mesh, and which its children do not inherit. */
export function geometricMatrix(model: FbxObject): Matrix4 {
  return compose({
    position: model.numbers('GeometricTranslation', ZERO),
    quaternion: fromAngles(model.numbers('GeometricRotation', ZERO), 'XYZ', 'world'),
    scale: model.numbers('GeometricScaling', ONE),
  });
}
