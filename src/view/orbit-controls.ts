import { finite, positive } from '../checks.js';
import { centerOf } from '../math/bounds.js';
import { atan2, clamp, tan } from '../math/elementary.js';
import { column, IDENTITY, invert, transformPoint } from '../math/matrix.js';
import { pointingZ, rotationMatrix } from '../math/rotation.js';
import { add, dot, length, scale, subtract, type Vector3 } from '../math/vector.js';
import { placeAlong } from '../scene/graph/placement.js';
import type { Camera } from '../scene/nodes/camera.js';
import { vector } from '../scene/nodes/object-3d.js';
import type { Scene } from '../scene/nodes/scene.js';
import { orbitAxes } from '../studio/cameras/views.js';

/** Zooming stops this many times nearer or further than where it began, well before numbers run out. */
const ZOOM_RANGE = 1e5;

/**
 * Moves a camera round a point, in its parent's space, with +Y up. Each move starts from where the camera is, so a
 * program or a tween may move it too.
 *
 * @example
 * view.controls.target = hit.point;
 * view.controls.orbit(15, 0);
 */
export class OrbitControls {
  /** False leaves the mouse, touch and keys to the page. */
  enabled = true;
  minDistance = 0;
  maxDistance = Infinity;
  private pivot: Vector3 | undefined;
  private firstDistance: number | undefined;

  /** @internal */
  constructor(
    private readonly scene: Scene,
    private readonly camera: Camera,
  ) {}

  /** The point that the camera turns round; at first, as far ahead as the scene's middle. Setting it turns the camera to it. */
  get target(): Vector3 {
    return subtract(this.camera.position, scale(this.axis(2), this.spherical[2]));
  }
  set target(value: Vector3) {
    this.pivot = vector(value, 'target');
    this.firstDistance = undefined;
    const back = subtract(this.camera.position, this.pivot);
    // A camera that already faces it keeps its roll, which matters when it looks straight down.
    if (dot(back, this.axis(2)) < length(back) * (1 - 1e-12)) this.camera.quaternion = pointingZ(back, [0, 1, 0]);
  }

  /** Degrees round from +Z and down from +Y, and the distance from the target, as `--orbit` takes them. */
  get spherical(): [theta: number, phi: number, radius: number] {
    const [right, back] = [this.axis(0), this.axis(2)];
    const level = length([back[0], 0, back[2]]);
    const theta = level > 1e-6 ? atan2(back[0], back[2]) : atan2(-right[2], right[0]);
    const offset = subtract(this.camera.position, this.pivot ?? this.middleOfScene());
    const depth = dot(offset, back);
    return [theta, atan2(level, back[1]), depth > 0 ? depth : length(offset) || 1];
  }

  /** Moves the camera right and down round the target, in degrees. It stops at the poles. */
  orbit(right: number, down: number): void {
    const [theta, phi, radius] = this.spherical;
    const { back, up } = orbitAxes([theta + finite(right, 'right'), clamp(phi + finite(down, 'down'), 0, 180)]);
    const { target } = this;
    this.camera.quaternion = pointingZ(back, up);
    this.place(target, radius);
  }

  /** Moves the camera and target right and down, in heights of the picture. */
  pan(right: number, down: number): void {
    const [{ projection, fov, height }, [, , radius]] = [this.camera, this.spherical];
    const seen = projection === 'perspective' ? 2 * radius * tan(fov / 2) : height;
    const step = subtract(scale(this.axis(0), finite(right, 'right')), scale(this.axis(1), finite(down, 'down')));
    this.place(add(this.target, scale(step, seen)), radius);
  }

  /** Makes what is at the target `factor` times as large. */
  zoom(factor: number): void {
    const [, , radius] = this.spherical;
    const isFlat = this.camera.projection === 'orthographic';
    const span = isFlat ? this.camera.height : radius;
    this.firstDistance ??= span;
    const wanted = clamp(
      span / positive(factor, 'factor'),
      this.firstDistance / ZOOM_RANGE,
      this.firstDistance * ZOOM_RANGE,
    );
    if (isFlat) this.camera.height = wanted;
    else this.place(this.target, clamp(wanted, this.minDistance, this.maxDistance));
  }

  /** In the space of the camera's parent. */
  private middleOfScene(): Vector3 {
    const { bounds } = this.scene;
    const toParent = invert(placeAlong(this.camera.paths()[0].nodes.slice(0, -1))) ?? IDENTITY;
    return transformPoint(toParent, bounds ? centerOf(bounds) : [0, 0, 0]);
  }

  private axis(index: number): Vector3 {
    return column(rotationMatrix(this.camera.quaternion), index);
  }

  private place(target: Vector3, radius: number): void {
    this.pivot = target;
    this.camera.position = add(target, scale(this.axis(2), radius));
  }
}
