/** The nodes that stand for one object. Each is set only where it differs from the last frame. */
import { Group, type Mesh, type Object3D } from '../../index.js';
import { pose } from '../geometry/deformation.js';
import { same } from '../node-cache.js';
import type { RenderItem } from './render-list.js';

class Placed<T extends Object3D> {
  private readonly matrix = Array.from(new Float64Array(16).fill(Number.NaN));
  private visible = true;

  constructor(readonly node: T) {}

  /** Takes 16 numbers from `first` on. */
  moveTo(values: ArrayLike<number>, first = 0): void {
    const { matrix, node } = this;
    let [moved, sum] = [false, 0];
    for (let at = 0; at < 16; at++) {
      moved ||= matrix[at] !== values[first + at];
      matrix[at] = values[first + at];
      sum += matrix[at];
    }
    if (!moved) return;
    // WebGL draws nothing under a matrix that is all zeros or not finite, and programs hide instances that way.
    const visible = matrix[15] !== 0 && Number.isFinite(sum);
    if (this.visible !== visible) node.visible = visible;
    this.visible = visible;
    try {
      if (visible) node.matrix = matrix;
    } catch (error) {
      matrix.fill(Number.NaN);
      throw error;
    }
  }

  destroy(): void {
    this.node.destroy();
  }
}

const NO_WEIGHTS: readonly number[] = [];

/** An instance of a prototype. */
export class Copy extends Placed<Mesh> {
  private name = '';
  private castShadow = false;
  private order = Number.NaN;
  private weights = NO_WEIGHTS;
  private color: readonly number[] | null = null;
  private joints: number[][] | undefined;

  constructor(
    readonly prototype: Mesh,
    parent: Object3D,
  ) {
    super(prototype.copyInstance(parent));
  }

  standFor({ object }: RenderItem, order: number): void {
    const { name, castShadow } = object;
    if (name === this.name && castShadow === this.castShadow && order === this.order) return;
    const billboard = 'isSprite' in object;
    Object.assign(this.node, {
      name: String(name),
      billboard,
      castShadow: Boolean(castShadow) && !billboard,
      renderOrder: order,
    });
    Object.assign(this, { name, castShadow, order });
  }

  morph(weights = NO_WEIGHTS): void {
    if (same(weights, this.weights)) return;
    this.node.morphWeights = weights;
    this.weights = Array.from(weights);
  }

  tint(color: [number, number, number] | [number, number, number, number] | null): void {
    if (!same(color, this.color)) this.node.instanceColor = color && Object.freeze(color);
    this.color = color;
  }

  pose(joints: number[][]): void {
    if (!same(joints, this.joints)) pose(this.node, joints);
    this.joints = joints;
  }
}

/** The instances of one object. */
export class Copies extends Placed<Group> {
  private readonly copies: Copy[] = [];
  /** What they were last made from. */
  version: unknown;

  constructor(parent: Object3D) {
    super(new Group(parent));
  }

  at(index: number, prototype: Mesh): Copy {
    if (this.copies[index]?.prototype !== prototype) {
      this.copies[index]?.destroy();
      this.copies[index] = new Copy(prototype, this.node);
    }
    return this.copies[index];
  }

  truncate(count: number): void {
    for (const copy of this.copies.splice(count)) copy?.destroy();
  }
}
