/** A three.js camera as ninua's. All is read from its matrices, so zoom, view offsets and film offsets come with them. */
import type * as THREE from 'three';
import { type Camera, NinuaError } from '../../index.js';
import type { Settings } from '../node-cache.js';
import { unsupported } from '../unsupported.js';

/** The entries that are 0 in any projection whose near and far planes face the viewer. */
const ZEROS = [1, 2, 3, 4, 6, 7];

/** For a picture two pixels square, which ninua scales to the frame. `x` and `y` are how far its middle is off the axis. */
function intrinsicsOf(fx: number, fy: number, x: number, y: number): Camera['intrinsics'] {
  return { fx, fy, cx: 0.5 - x, cy: 0.5 + y, width: 2, height: 2 };
}

export function cameraSettings(camera: THREE.Camera): Settings<Camera> {
  if ('isArrayCamera' in camera) unsupported('ArrayCamera', 'draw each view with setViewport');
  const m = camera.projectionMatrix.elements;
  const perspective = m[11] === -1;
  if (ZEROS.some((index) => m[index] !== 0)) unsupported('an oblique projection');
  if (![...m, ...camera.matrixWorld.elements].every(Number.isFinite))
    throw new NinuaError('INVALID_ARGUMENT', 'its matrices are not finite; check its aspect, planes and position');
  if (!(m[0] > 0 && m[5] > 0) || camera.matrixWorldInverse.determinant() < 0)
    unsupported('a camera that mirrors the picture', 'scale the scene by -1 instead');
  // A bare `Camera` has the identity, with which shaders cover the screen.
  if (!perspective && m[10] > 0)
    return {
      projection: 'orthographic',
      intrinsics: intrinsicsOf(1, 1, 0, 0),
      near: -1,
      far: 1,
      matrix: camera.matrixWorld.elements.slice(),
    };
  const [x, y] = perspective ? [m[8], m[9]] : [-m[12], -m[13]];
  const [near, far] = perspective
    ? [m[14] / (m[10] - 1), m[14] / (m[10] + 1)]
    : [(m[14] + 1) / m[10], (m[14] - 1) / m[10]];
  return {
    projection: perspective ? 'perspective' : 'orthographic',
    intrinsics: intrinsicsOf(m[0], m[5], x, y),
    near,
    far: perspective && far <= 0 ? Infinity : far,
    matrix: camera.matrixWorld.elements.slice(),
  };
}
