import { NinuaError } from '../errors.js';
import { tan } from '../math/elementary.js';
import { column, type Matrix4 } from '../math/matrix.js';
import { cross, dot, length, normalize, scale, subtract, type Vector3 } from '../math/vector.js';

export interface Lens {
  projection: 'perspective' | 'orthographic';
  fov: number;
  height: number;
  near: number;
  far: number;
}

/** A camera at one moment, with the size of its picture: plain numbers that no later change to the scene affects. */
export interface Viewpoint {
  readonly eye: Vector3;
  readonly right: Vector3;
  readonly up: Vector3;
  readonly forward: Vector3;
  readonly perspective: boolean;
  /** Pixels to a metre: at a depth of one metre in perspective, otherwise at any depth. */
  readonly pixelsPerUnit: number;
  readonly near: number;
  readonly far: number;
  readonly width: number;
  readonly height: number;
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
  const pixelsPerUnit = height / (perspective ? 2 * tan(lens.fov / 2) : lens.height);
  return {
    eye: column(world, 3),
    right,
    up: cross(right, forward),
    forward,
    perspective,
    pixelsPerUnit,
    near,
    far,
    width,
    height,
  };
}

/** Pixels from the top left corner, and depth; null outside the depth range. */
export function projectPoint(view: Viewpoint, point: Vector3): Vector3 | null {
  const offset = subtract(point, view.eye);
  const depth = dot(offset, view.forward);
  if (depth < view.near || depth > view.far) return null;
  const zoom = view.pixelsPerUnit / (view.perspective ? depth : 1);
  return [view.width / 2 + zoom * dot(offset, view.right), view.height / 2 - zoom * dot(offset, view.up), depth];
}
