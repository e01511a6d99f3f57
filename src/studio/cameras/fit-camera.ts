/** `fitCamera`: the studio's framing, for a camera of the user's own. */
import { between, checkOptions, oneOf, reject } from '../../checks.js';
import { NinuaError } from '../../errors.js';
import type { Size } from '../../image/size.js';
import { column, fromColumns, IDENTITY, invert, multiply, transformPoint } from '../../math/matrix.js';
import { cross, scale } from '../../math/vector.js';
import { boundsOf, extentOf } from '../../scene/geometry/extent.js';
import { nodeOf } from '../../scene/graph/attributes.js';
import { pathWithin, resolvePath } from '../../scene/graph/node-path.js';
import { placeAlong, targetPoint } from '../../scene/graph/placement.js';
import { Camera } from '../../scene/nodes/camera.js';
import { type Object3D, spatialNode } from '../../scene/nodes/object-3d.js';
import { frameCamera, type Subject } from './framing.js';
import { orbitAxes, VIEWS, type ViewName } from './views.js';

export interface FitOptions {
  /** A direction to look from, in place of the camera's present one. */
  view?: ViewName;
  /** The border on each side, in percent of the picture. The default is 6. */
  margin?: number;
}

/**
 * Moves a camera so that `subject` just fits a picture of the shape of `frame`, and returns it. It keeps its lens, apart
 * from an orthographic one's `height`. One with a `target` keeps that in the middle.
 *
 * @example
 * const camera = fitCamera(new Camera(scene), chair, frame, { view: 'iso' });
 */
export function fitCamera(camera: Camera, subject: Object3D, frame: Size, options: FitOptions = {}): Camera {
  const above = resolvePath(nodeOf('a Camera', Camera)(camera, 'camera'), undefined).slice(0, -1);
  const [root] = above;
  const path = pathWithin(root, spatialNode(subject, 'subject'));
  const { view, margin } = checkOptions(options, {
    view: oneOf(...(Object.keys(VIEWS) as ViewName[])),
    margin: between(0, 45),
  });
  if (frame?.width === undefined) reject('frame', 'a Framebuffer or { width, height }', frame);
  const intrinsics = camera.intrinsicsFor(frame);
  const now = camera.viewpoint(frame);
  const { up, back } = view ? orbitAxes(VIEWS[view]) : { up: now.up, back: scale(now.forward, -1) };
  const right = cross(up, back);

  // In the camera's own axes every view is from the front, however it is rolled.
  const toWorld = fromColumns(right, up, back);
  const [toAxes, parentWorld] = [invert(toWorld) ?? IDENTITY, placeAlong(path.slice(0, -1))];
  const measure: Subject['measure'] = (rows) => extentOf(subject, parentWorld, multiply(rows, toAxes), path[0]);
  const bounds = boundsOf(measure(IDENTITY));
  if (!bounds) throw new NinuaError('NOTHING_VISIBLE', `${subject.label} has nothing to fit a camera to`);
  const target = camera.target ? transformPoint(toAxes, targetPoint(camera.target, root)) : undefined;
  const ortho = !now.perspective;
  const lens = { fov: camera.fov, ortho, intrinsics: ortho ? undefined : intrinsics };
  const { position, height } = frameCamera({ bounds, measure }, { orbit: VIEWS.front, target, margin, ...lens }, frame);

  const placed = fromColumns(right, up, back, transformPoint(toWorld, position));
  const local = multiply(invert(placeAlong(above)) ?? IDENTITY, placed);
  const { scale: size } = camera;
  if (view) Object.assign(camera, { matrix: local, scale: size });
  camera.position = column(local, 3);
  if (height) {
    camera.intrinsics = null;
    camera.height *= (height * camera.intrinsicsFor(frame).fy) / frame.height;
  }
  return camera;
}
