import { projectPoint, type Viewpoint } from '../../frame/projection.js';
import { column, transformPoint } from '../../math/matrix.js';
import { dot, normalize, subtract, type Vector2, type Vector3 } from '../../math/vector.js';
import type { FileSpace } from '../measures/file-space.js';
import { length2, moved } from './marks.js';

/** An axis is seen end on within about 10 degrees. */
const END_ON = 0.985;

/** Where a file's points and axes fall in one picture. */
export class FileView {
  /** Whether it looks along an axis, without perspective. */
  readonly isSquareOn: boolean;
  private readonly axes: Vector3[];

  constructor(
    readonly space: FileSpace,
    private readonly view: Viewpoint,
  ) {
    this.axes = [0, 1, 2].map((axis) => normalize(column(space.toWorld, axis)));
    this.isSquareOn = !view.perspective && this.axes.some((axis) => Math.abs(dot(axis, view.forward)) > 1 - 1e-6);
  }

  isEndOn(axis: number): boolean {
    return Math.abs(dot(this.axes[axis], this.view.forward)) > END_ON;
  }

  /** Undefined for a point behind the camera. */
  project(point: Vector3): Vector2 | undefined {
    const [near, far] = [this.view.perspective ? this.view.near : -Infinity, Infinity];
    const projected = projectPoint({ ...this.view, near, far }, transformPoint(this.space.toWorld, point));
    return projected ? [projected[0], projected[1]] : undefined;
  }

  /** An axis as the middle of the picture shows it: 1 long if it is at right angles to the view. */
  arm(axis: number): Vector2 {
    return [dot(this.axes[axis], this.view.right), -dot(this.axes[axis], this.view.up)];
  }

  /** The unit direction in which a point moves in the picture, when it moves along an axis. */
  direction(point: Vector3, axis: number, sign = 1): Vector2 {
    const { eye, right, up, forward, perspective } = this.view;
    const offset = subtract(transformPoint(this.space.toWorld, point), eye);
    const receding = perspective ? dot(this.axes[axis], forward) / dot(offset, forward) : 0;
    const motion = moved(this.arm(axis), [dot(offset, right), -dot(offset, up)], -receding);
    return moved([0, 0], motion, sign / (length2(motion) || 1));
  }
}
