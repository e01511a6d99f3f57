/**
 * The one camera model: a pinhole or parallel projection with intrinsics as in OpenCV. Whatever goes between the
 * world and the picture, in either renderer, is derived here.
 */

import { NinuaError } from '../errors.js';
import { tan } from '../math/elementary.js';
import { column, fromRows, type Matrix4 } from '../math/matrix.js';
import { add, cross, dot, length, normalize, scale, subtract, type Vector2, type Vector3 } from '../math/vector.js';

export interface Lens {
  projection: 'perspective' | 'orthographic';
  fov: number;
  height: number;
  near: number;
  far: number;
}

/** How directions from the camera fall on a picture. Pixels count from its top left corner, with y down. */
export interface Projection {
  readonly perspective: boolean;
  /** Focal lengths `[fx, fy]`: pixels to a metre at a depth of one metre, or at any depth without perspective. */
  readonly focal: Vector2;
  /** `[cx, cy]`: where the view axis meets the picture. The middle of the first pixel is at 0.5, 0.5. */
  readonly principalPoint: Vector2;
  readonly width: number;
  readonly height: number;
}

/** A camera at one moment, with the size of its picture: plain numbers that no later change to the scene affects. */
export interface Viewpoint extends Projection {
  readonly eye: Vector3;
  readonly right: Vector3;
  readonly up: Vector3;
  readonly forward: Vector3;
  readonly near: number;
  readonly far: number;
}

/** A projection with square pixels, whose axis goes through the middle of the picture. */
export function centredProjection(perspective: boolean, focal: number, width: number, height: number): Projection {
  return { perspective, focal: [focal, focal], principalPoint: [width / 2, height / 2], width, height };
}

/** Scale in `world` is ignored, as glTF asks. */
export function viewpointOf(world: Matrix4, lens: Lens, width: number, height: number): Viewpoint {
  const { near, far } = lens;
  const perspective = lens.projection === 'perspective';
  if (near >= far || (perspective && near <= 0)) {
    const rule = near >= far ? `less than far (${far})` : 'above 0 in perspective';
    throw new NinuaError('INVALID_ARGUMENT', `the camera's near (${near}) must be ${rule}`);
  }
  const forward = normalize(scale(column(world, 2), -1));
  const right = normalize(cross(forward, column(world, 1)));
  if (length(right) === 0)
    throw new NinuaError('INVALID_ARGUMENT', 'the camera is scaled to nothing, so it has no direction');
  const focal = height / (perspective ? 2 * tan(lens.fov / 2) : lens.height);
  const projection = centredProjection(perspective, focal, width, height);
  return { ...projection, eye: column(world, 3), right, up: cross(right, forward), forward, near, far };
}

/** The same camera with a picture of another size, magnified by `zoom` about its middle. */
export function resizedView(view: Viewpoint, width: number, height: number, zoom: number): Viewpoint {
  const [[fx, fy], [cx, cy]] = [view.focal, view.principalPoint];
  return {
    ...view,
    focal: [fx * zoom, fy * zoom],
    principalPoint: [width / 2 + (cx - view.width / 2) * zoom, height / 2 + (cy - view.height / 2) * zoom],
    width,
    height,
  };
}

/** How many pixels a metre spans at `depth`, across and down. */
export function magnificationAt({ perspective, focal: [fx, fy] }: Projection, depth: number): Vector2 {
  return perspective ? [fx / depth, fy / depth] : [fx, fy];
}

/** Pixels from the top left corner, and depth; null outside the depth range. */
export function projectPoint(view: Viewpoint, point: Vector3): Vector3 | null {
  const offset = subtract(point, view.eye);
  const depth = dot(offset, view.forward);
  if (depth < view.near || depth > view.far) return null;
  const [[zoomX, zoomY], [cx, cy]] = [magnificationAt(view, depth), view.principalPoint];
  return [cx + zoomX * dot(offset, view.right), cy - zoomY * dot(offset, view.up), depth];
}

/** The ray through a place in the picture. It starts at depth 0, and `direction` advances one unit in depth. */
export function rayThrough(view: Viewpoint, x: number, y: number): { origin: Vector3; direction: Vector3 } {
  const { eye, right, up, forward, focal, principalPoint } = view;
  const aside = add(scale(right, (x - principalPoint[0]) / focal[0]), scale(up, (principalPoint[1] - y) / focal[1]));
  return view.perspective
    ? { origin: eye, direction: add(forward, aside) }
    : { origin: add(eye, aside), direction: forward };
}

/** The world point that `projectPoint` takes to this place and depth. */
export function unprojectPoint(view: Viewpoint, x: number, y: number, depth: number): Vector3 {
  const { origin, direction } = rayThrough(view, x, y);
  return add(origin, scale(direction, depth));
}

/** The four columns that take a position relative to the eye to `(x w, y w, w)`, for pixels from `origin`. */
export function toPixelColumns(view: Viewpoint, origin: Vector2): Vector3[] {
  const { right, up, forward, perspective, focal, principalPoint } = view;
  const [cx, cy] = [principalPoint[0] - origin[0], principalPoint[1] - origin[1]];
  const weights = perspective ? [...forward, 0] : [0, 0, 0, 1];
  return weights.map((w, axis) => [(right[axis] ?? 0) * focal[0] + cx * w, cy * w - (up[axis] ?? 0) * focal[1], w]);
}

/** The three columns that take a pixel `(x, y, 1)` to the direction of its ray, as `rayThrough` gives it. */
export function toDirectionColumns({ right, up, forward, perspective, focal, principalPoint }: Viewpoint): Vector3[] {
  const [perX, perY] = [right, scale(up, -1)].map((axis, index) => scale(axis, perspective ? 1 / focal[index] : 0));
  return [perX, perY, subtract(forward, add(scale(perX, principalPoint[0]), scale(perY, principalPoint[1])))];
}

/** The matrix from the world to OpenGL's view space, which looks along -Z. */
export function viewMatrix({ eye, right, up, forward }: Viewpoint): Matrix4 {
  return fromRows([...[right, up, scale(forward, -1)].map((axis) => [...axis, -dot(axis, eye)]), [0, 0, 0, 1]]);
}

/** OpenGL's projection matrix. In perspective, `far` may be infinite. */
export function projectionMatrix(projection: Projection, near: number, far: number): Matrix4 {
  const { perspective, focal, principalPoint, width, height } = projection;
  const [sum, difference] = [1 + near / far, 1 - near / far];
  const depth = perspective ? [-sum / difference, (-2 * near) / difference] : [-2 / (far - near), -sum / difference];
  const w = perspective ? [-1, 0] : [0, 1];
  const shifted = (by: number): number[] => w.map((weight) => weight * by || 0);
  return fromRows([
    [(2 * focal[0]) / width, 0, ...shifted((2 * principalPoint[0]) / width - 1)],
    [0, (2 * focal[1]) / height, ...shifted(1 - (2 * principalPoint[1]) / height)],
    [0, 0, ...depth],
    [0, 0, ...w],
  ]);
}
