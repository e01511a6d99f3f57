import { fieldOfView, finite, nonNegative, oneOf, orNull, positive, positiveOrInfinite, reject } from '../../checks.js';
import { checkIntrinsics, fromIntrinsics, type Intrinsics, type OpenCvPose, toIntrinsics } from '../../frame/opencv.js';
import { type Lens, projectPoint, resizedView, type Viewpoint, viewpointOf } from '../../frame/projection.js';
import { checkPictureSize, type Size } from '../../image/size.js';
import { determinant, fromColumns, IDENTITY, invert, multiply, transformPoint } from '../../math/matrix.js';
import { dot, scale, type Vector3, vector3 } from '../../math/vector.js';
import { nodeOf, references, setting } from '../graph/attributes.js';
import { NodePath, resolvePath } from '../graph/node-path.js';
import { placeAlong } from '../graph/placement.js';
import { declareAttributes } from '../graph/schema.js';
import type { Node } from './node.js';
import { Object3D, type Object3DOptions, spatialNode, vector } from './object-3d.js';

export interface CameraOptions extends Object3DOptions, Partial<Lens> {
  fit?: Camera['fit'];
  aspect?: number;
  intrinsics?: Intrinsics | null;
  aperture?: number;
  focusDistance?: number;
  meshes?: readonly Object3D[];
}

/**
 * Looks along its own -Z, with +Y up. The picture's width follows from the framebuffer's shape, unless `fit` is set.
 *
 * @example
 * const camera = new Camera(scene, { fov: 45, position: [1.2, 0.6, 3] });
 * camera.lookAt([0, 0, 0]);
 */
export class Camera extends Object3D implements Lens {
  declare projection: 'perspective' | 'orthographic';
  /** The vertical field of view of a perspective camera, in degrees. */
  declare fov: number;
  /** How many metres an orthographic camera sees from bottom to top. */
  declare height: number;
  /** The shape of the view that `fov` or `height` describes: its width over its height. */
  declare aspect: number;
  /** What a picture of another shape than `aspect` keeps: the view's height, its width, or with `'contain'` all of it. */
  declare fit: 'height' | 'width' | 'contain';
  /**
   * A calibrated or off-axis lens, as OpenCV states it, in place of `fov`, `height` and `fit`. It is scaled to the frame
   * that is drawn. Without perspective, the focal lengths are pixels to a metre.
   */
  declare intrinsics: Intrinsics | null;
  /** Depth precision does not depend on `near` or `far`, so set them only to cut something away. */
  declare near: number;
  declare far: number;
  /** The lens's diameter in metres, for depth of field in `trace`. At 0, everything is sharp. */
  declare aperture: number;
  /** The depth in metres at which things are sharp. */
  declare focusDistance: number;
  /** Meshes, or groups of them, to draw in place of the whole scene. Not owned. */
  declare meshes: readonly Object3D[];

  constructor(parent: Node, options?: CameraOptions) {
    super(parent, options);
  }

  /**
   * Where a world point falls on a frame, as `[x, y, depth]`: x and y in the frame's drawing coordinates,
   * and depth in metres along the view axis. Null if the point is not between `near` and `far`.
   */
  project(point: Vector3, frame: Size & { readonly flipped?: boolean }, path?: NodePath): Vector3 | null {
    checkPictureSize(frame?.width, frame?.height);
    const projected = projectPoint(this.viewpoint(frame, path), vector(point, 'point'));
    return projected && frame.flipped ? [projected[0], frame.height - projected[1], projected[2]] : projected;
  }

  /** The lens as OpenCV states it for a frame of this size, however it was set. */
  intrinsicsFor(frame: Size): Intrinsics {
    checkPictureSize(frame?.width, frame?.height);
    return toIntrinsics(this.viewpoint(frame, this.paths()[0]));
  }

  /** Where it is in the world, as OpenCV's extrinsics. */
  openCvPose(path?: NodePath): OpenCvPose {
    const { right, up, forward, eye } = this.viewpoint({ width: 1, height: 1 }, path);
    const rotation = [right, scale(up, -1), forward];
    return { rotation, translation: vector3((axis) => -dot(rotation[axis], eye)) };
  }

  /**
   * Places it in the world by OpenCV's extrinsics, as `solvePnP` and `Rodrigues` give them.
   *
   * @example
   * camera.intrinsics = { fx: 525, fy: 525, cx: 319.5, cy: 239.5, width: 640, height: 480 };
   * camera.setOpenCvPose({ rotation: [[1, 0, 0], [0, -1, 0], [0, 0, -1]], translation: [0, 0, 3] });
   */
  setOpenCvPose(pose: OpenCvPose, path?: NodePath): this {
    const rows = pose?.rotation?.length === 3 ? pose.rotation : reject('rotation', 'three rows', pose?.rotation);
    const [right, down, forward] = rows.map((row) => vector(row, 'each row of rotation'));
    const axes = fromColumns(right, down, forward);
    if (Math.abs(determinant(axes) - 1) > 1e-3) reject('the determinant of rotation', '1', determinant(axes));
    const eye = transformPoint(axes, scale(vector(pose.translation, 'translation'), -1));
    const toParent = invert(placeAlong(resolvePath(this, path).slice(0, -1))) ?? IDENTITY;
    this.matrix = multiply(toParent, fromColumns(right, scale(down, -1), scale(forward, -1), eye));
    return this;
  }

  /** @internal `scene` is the one that is drawn, which need not be the one that it is in. */
  viewpoint(size: Size, path?: NodePath, scene?: Object3D): Viewpoint {
    const [{ width, height }, { fit, aspect }] = [size, this];
    const view = viewpointOf(placeAlong(resolvePath(this, path), scene), this, width, height);
    if (this.intrinsics) return { ...view, ...fromIntrinsics(this.intrinsics, size) };
    const zoom = width / height / aspect;
    return fit === 'width' || (fit === 'contain' && zoom < 1) ? resizedView(view, width, height, zoom) : view;
  }

  /** @internal */
  override get frontAlongZ(): number {
    return -1;
  }
}

declareAttributes(Camera, 'Camera', {
  projection: setting('perspective', oneOf('perspective', 'orthographic')),
  fov: setting(45, fieldOfView),
  height: setting(2, positive),
  aspect: setting(1, positive),
  fit: setting('height', oneOf('height', 'width', 'contain')),
  intrinsics: setting(null, orNull(checkIntrinsics)),
  near: setting(1e-6, finite),
  far: setting(Infinity, positiveOrInfinite),
  aperture: setting(0, nonNegative),
  focusDistance: setting(10, positive),
  meshes: references(spatialNode),
});

/** A camera as users give one to draw with: itself, or one of its paths. */
export function checkCamera(camera: Camera | NodePath): { lens: Camera; path: NodePath | undefined } {
  const path = camera instanceof NodePath ? camera : undefined;
  return { lens: nodeOf('a Camera', Camera)(path?.node ?? camera, 'camera'), path };
}
