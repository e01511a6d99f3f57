import type { Model } from '../../formats/model.js';
import { centerOf } from '../../math/bounds.js';
import { atan2, tan } from '../../math/elementary.js';
import { IDENTITY, type Matrix4 } from '../../math/matrix.js';
import { add, dot, scale, subtract } from '../../math/vector.js';
import { boundsOf, type Extent, extentOf } from '../../scene/geometry/extent.js';
import { frameCamera } from '../../studio/cameras/framing.js';
import { type Orbit, orbitAxes } from '../../studio/cameras/views.js';
import type { View } from '../view.js';
import type { Playback } from './playback.js';

/** In a very low window, the model goes behind the playback bar before it gets smaller than this share of the height. */
const LEAST_FREE_SHARE = 0.5;

/** Frames a model from a direction, in every pose of its clip, in the part of the canvas above the playback bar. */
export function fit({ canvas, camera, controls }: View, model: Model, playback: Playback, orbit: Orbit): void {
  const measure = (rows: Matrix4): Extent => playback.inAllPoses(() => extentOf(model, IDENTITY, rows));
  const bounds = boundsOf(measure(IDENTITY));
  const { width, height, top } = canvas.getBoundingClientRect();
  if (!bounds) return;
  const share = Math.max(Math.min((playback.top - top) / height, 1) || 1, LEAST_FREE_SHARE);
  const { fov } = camera;
  const framing = { orbit, fov: 2 * atan2(share * tan(fov / 2), 1), ortho: false };
  const free = { width: width || 1, height: height * share || 1 };
  Object.assign(camera, frameCamera({ bounds, measure }, framing, free), { fov });
  const { back } = orbitAxes(orbit);
  controls.target = add(camera.position, scale(back, dot(subtract(centerOf(bounds), camera.position), back)));
  controls.pan(0, (1 - share) / 2);
}
