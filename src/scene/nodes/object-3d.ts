import { type Check, flag, numbers, oneOf, reject } from '../../checks.js';
import { decompose } from '../../math/affine.js';
import type { Bounds } from '../../math/bounds.js';
import { column, IDENTITY, type Matrix4, transformDirection } from '../../math/matrix.js';
import {
  combine,
  fromAngles,
  type Quaternion,
  ROTATION_ORDERS,
  type RotationOrder,
  type RotationSpace,
  rotationMatrix,
  unitQuaternion,
} from '../../math/rotation.js';
import { add, type Vector3 } from '../../math/vector.js';
import { boundsOf, type Extent, extentOf, localExtentOf } from '../geometry/extent.js';
import { nodeOf, reference, setting, view } from '../graph/attributes.js';
import {
  anglesOf,
  type LocalTransform,
  localMatrix,
  localTransformOf,
  NO_PIVOT,
  NO_TRANSFORM,
  POSITION,
  partOf,
  quaternionOf,
  ROTATION,
  SCALE,
  withPart,
} from '../graph/local-transform.js';
import { allPaths, type NodePath, resolvePath } from '../graph/node-path.js';
import { Owned } from '../graph/owned.js';
import { facing, placeAlong } from '../graph/placement.js';
import { declareAttributes } from '../graph/schema.js';
import { Node, type NodeOptions } from './node.js';

export interface Object3DOptions extends NodeOptions {
  position?: Vector3;
  rotation?: Vector3;
  quaternion?: Quaternion;
  scale?: Vector3 | number;
  matrix?: ArrayLike<number>;
  pivot?: Vector3;
  target?: Object3D | null;
  rotationOrder?: RotationOrder;
  rotationSpace?: RotationSpace;
  visible?: boolean;
}

export const vector: Check<Vector3> = numbers(3);
const space = oneOf('local', 'world');

/**
 * A node with a place in space. It is drawn once for each path from the scene to it.
 * Vectors that it returns are frozen: assign a new one to change it.
 *
 * @example
 * door.pivot = [-0.45, 0, 0];
 * door.rotation = [0, 30, 0];
 */
export abstract class Object3D extends Node {
  /** @internal */
  declare localTransform: LocalTransform;
  /** In the parent's space. */
  declare position: Vector3;
  /** Degrees about X, Y and Z. */
  declare rotation: Vector3;
  /** The same rotation as `[x, y, z, w]`. */
  declare quaternion: Quaternion;
  /** The point in its own space that it turns and scales about. */
  declare pivot: Vector3;
  /** A node that it keeps facing, in place of its own rotation. It is looked for in the scene that is drawn. Not owned. */
  declare target: Object3D | null;
  /** Changing it or `rotationSpace` keeps whichever was given last, the angles or the quaternion. */
  declare rotationOrder: RotationOrder;
  declare rotationSpace: RotationSpace;
  /** False hides it and everything below it. */
  declare visible: boolean;
  /** @internal When a spatial child last came or went; unset until one does. */
  declare childrenStamp: number | undefined;

  /** The spatial nodes that it owns. */
  get children(): Object3D[] {
    this.assertAlive();
    const children: Object3D[] = [];
    for (const node of this.dependents?.keys() ?? []) if (node.isSpatial) children.push(node as Object3D);
    return children;
  }

  /** The box around what can be drawn of it and its children, in its parent's space; null if there are none. */
  get bounds(): Bounds | null {
    this.assertAlive();
    return boundsOf(localExtentOf(this));
  }

  /** Moves along its own turned axes, or with `'world'` along its parent's. */
  move(offset: Vector3, along: RotationSpace = 'local'): this {
    const step = vector(offset, 'offset');
    const turned = space(along, 'space') === 'local' ? transformDirection(rotationMatrix(this.quaternion), step) : step;
    this.position = add(this.position, turned);
    return this;
  }

  /** Turns further by angles in degrees, about its own axes or its parent's. */
  turn(angles: Vector3, about: RotationSpace = this.rotationSpace): this {
    const step = fromAngles(vector(angles, 'angles'), this.rotationOrder, space(about, 'space'));
    this.quaternion = about === 'local' ? combine(this.quaternion, step) : combine(step, this.quaternion);
    return this;
  }

  /** Turns, once, to face a world point: cameras and lights with -Z, everything else with +Z, glTF's front. */
  lookAt(point: Vector3, up: Vector3 = [0, 1, 0], path?: NodePath): this {
    const [towards, upwards] = [vector(point, 'point'), vector(up, 'up')];
    const parentWorld = placeAlong(resolvePath(this, path).slice(0, -1));
    this.quaternion = facing(this, parentWorld, towards, upwards) ?? this.quaternion;
    return this;
  }

  /** Every way from a root to this node. World-space queries need one of them if there are several. */
  paths(): NodePath[] {
    this.assertAlive();
    return allPaths(this);
  }

  worldMatrix(path?: NodePath): Matrix4 {
    return [...placeAlong(resolvePath(this, path))];
  }

  worldPosition(path?: NodePath): Vector3 {
    return column(this.worldMatrix(path), 3);
  }

  /** Like `bounds`, in world space. */
  worldBounds(path?: NodePath): Bounds | null {
    const nodes = resolvePath(this, path);
    return boundsOf(extentOf(this, placeAlong(nodes.slice(0, -1)), IDENTITY, nodes[0]));
  }

  /**
   * The nearest node at or below this one that has `name`, spatial or not, and is of the class `type` if that is given.
   *
   * @example
   * const door = house.find('door', Mesh);
   */
  find<T extends Node = Node>(name: string, type?: abstract new (...values: never[]) => T): T | null {
    const named = this.findAll(name);
    if (type !== undefined && !(type?.prototype instanceof Owned))
      reject('type', 'a class of nodes, such as Mesh', type);
    return (named.find((node) => !type || node instanceof type) as T | undefined) ?? null;
  }

  /** Every node at or below this one that has the name or passes the test, each once, nearest first. */
  findAll<T extends Node>(test: (node: Node) => node is T): T[];
  findAll(match: string | ((node: Node) => boolean)): Node[];
  findAll(match: string | ((node: Node) => boolean)): Node[] {
    this.assertAlive();
    const seen = new Set<Node>([this]);
    for (const node of seen) {
      for (const held of node.dependents?.keys() ?? []) seen.add(held);
      for (const held of node.body?.held() ?? []) seen.add(held);
    }
    return [...seen].filter(typeof match === 'function' ? match : (node) => node.name === match);
  }

  /** @internal */
  override get isSpatial(): boolean {
    return true;
  }

  /** @internal Asked in place of `instanceof`, so that a page without splats leaves out their class. */
  get isSplats(): boolean {
    return false;
  }

  /** @internal 1 if its front is +Z, -1 if it is -Z. */
  get frontAlongZ(): number {
    return 1;
  }

  /** @internal Whether nodes that it does not own decide its place or shape. */
  get dependsOnOthers(): boolean {
    return this.target !== null;
  }

  /** @internal The reach of its own vertices, if it has any, along `rows`, when its world matrix is `world`. */
  ownExtent(_rows: Matrix4, _world: Matrix4): Extent | undefined {
    return undefined;
  }

  /** @internal */
  protected override dependentsChanged(node: Node): void {
    super.dependentsChanged(node);
    if (node.isSpatial) this.childrenStamp = this.stamp;
  }
}

export interface Object3D {
  /** One number scales all three axes alike. */
  get scale(): Vector3;
  set scale(value: Vector3 | number);
  /** From its own space to its parent's: 16 numbers, column by column. Any affine matrix is kept, shear included. */
  get matrix(): Matrix4;
  set matrix(value: ArrayLike<number>);
}

export const spatialNode: Check<Object3D> = nodeOf('a spatial node', Object3D);

export const nodeList: Check<Object3D[]> = (value, name) =>
  Array.isArray(value) ? value.map((node) => spatialNode(node, `each of ${name}`)) : reject(name, 'an array', value);

const rotationQuaternion: Check<Quaternion> = (value, name) => {
  const given = numbers<Quaternion>(4)(value, name);
  return given.some(Boolean) ? unitQuaternion(given) : reject(name, 'a rotation', value);
};

const affineMatrix: Check<Matrix4> = (value, name) => {
  const matrix = numbers<Matrix4>(16)(value, name);
  const affine = [3, 7, 11, 15].every((index) => Math.abs(matrix[index] - IDENTITY[index]) < 1e-4);
  return affine ? matrix : reject(name, 'affine and column by column, with 0, 0, 0, 1 as its last row', value);
};

const size: Check<Vector3> = (value, name) => vector(typeof value === 'number' ? [value, value, value] : value, name);

function setPart(start: number): (node: Object3D, values: readonly number[]) => void {
  return (node, values) => {
    node.localTransform = withPart(node.localTransform, start, values);
  };
}

declareAttributes(Object3D, 'Object3D', {
  localTransform: { column: 'superficial', initial: NO_TRANSFORM },
  rotationOrder: setting('XYZ', oneOf(...ROTATION_ORDERS)),
  rotationSpace: setting('local', space),
  pivot: setting(NO_PIVOT, vector),
  matrix: view(
    affineMatrix,
    (node: Object3D) => [...localMatrix(node)],
    (node, matrix) => {
      node.localTransform = localTransformOf(decompose(matrix, node.pivot));
    },
  ),
  position: view(vector, (node: Object3D) => partOf(node.localTransform, POSITION), setPart(POSITION)),
  rotation: view(vector, anglesOf, setPart(ROTATION)),
  quaternion: view(rotationQuaternion, quaternionOf, setPart(ROTATION)),
  scale: view(size, (node: Object3D) => partOf(node.localTransform, SCALE), setPart(SCALE)),
  target: reference(spatialNode),
  visible: setting(true, flag),
});
