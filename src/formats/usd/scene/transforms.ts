/** A prim's transform: the product of the operations that `xformOpOrder` lists. */
import { compose } from '../../../math/affine.js';
import { IDENTITY, invert, type Matrix4, multiply } from '../../../math/matrix.js';
import {
  fromAngles,
  type Quaternion,
  ROTATION_ORDERS,
  rotationMatrix,
  unitQuaternion,
} from '../../../math/rotation.js';
import { type Vector3, vector3 } from '../../../math/vector.js';
import type { Attribute } from '../composition/attribute.js';
import type { Prim } from '../composition/stage.js';

const [INVERT, RESET] = ['!invert!', '!resetXformStack!'];
export const NO_TURN: Quaternion = [0, 0, 0, 1];

export const turnOf = (quaternion: Quaternion): Quaternion =>
  quaternion.some(Boolean) ? unitQuaternion(quaternion) : NO_TURN;

/** Makes a file's matrix one that a node can take: affine, and with numbers that multiply to finite ones. */
export function affine(matrix: Matrix4): Matrix4 {
  return matrix.map((entry, index) => (index % 4 !== 3 && Math.abs(entry) < 1e30 ? entry : IDENTITY[index]));
}

function operation(kind: string, attribute: Attribute, time: number | undefined): Matrix4 {
  if (kind === 'transform') return affine(attribute.tuple(IDENTITY, time));
  if (kind === 'orient') return rotationMatrix(turnOf(attribute.tuple(NO_TURN, time)));
  const [, verb, axes] = /^(translate|scale|rotate)([XYZ]*)$/.exec(kind) ?? [];
  if (!verb) return IDENTITY;
  const usual = Number(verb === 'scale');
  const stated = attribute.tuple<Vector3>([usual, usual, usual], time);
  const vector = axes.length === 1 ? vector3((axis) => ('XYZ'[axis] === axes ? stated[0] : usual)) : stated;
  if (verb === 'rotate')
    return rotationMatrix(fromAngles(vector, ROTATION_ORDERS.find((order) => order === axes) ?? 'XYZ', 'world'));
  return compose({ position: usual ? [0, 0, 0] : vector, quaternion: NO_TURN, scale: usual ? vector : [1, 1, 1] });
}

export class Transform {
  /** Whether it leaves out the transforms of the prims above. */
  readonly isAbsolute: boolean;
  private readonly operations: { kind: string; attribute: Attribute; isInverted: boolean }[];

  constructor(private readonly prim: Prim) {
    const order = prim.get('xformOpOrder').texts();
    this.isAbsolute = order.includes(RESET);
    this.operations = order.slice(order.lastIndexOf(RESET) + 1).map((entry) => {
      const name = entry.replace(INVERT, '');
      return { kind: name.split(':')[1] ?? '', attribute: prim.get(name), isInverted: name !== entry };
    });
  }

  get attributes(): Attribute[] {
    return this.operations.map(({ attribute }) => attribute);
  }

  matrix(time?: number): Matrix4 {
    if (this.operations.length === 0) return IDENTITY;
    this.prim.stage.budget.spend('joints', this.operations.length);
    const product = this.operations.reduce((matrix, { kind, attribute, isInverted }) => {
      const step = operation(kind, attribute, time);
      return multiply(matrix, isInverted ? (invert(step) ?? IDENTITY) : step);
    }, IDENTITY);
    return affine(product);
  }
}
