/** Where a job's cameras stand: one for each view of a sheet, or one that moves from pose to pose. */
import type { Size } from '../../image/size.js';
import { centerOf, radiusOf } from '../../math/bounds.js';
import { length, subtract } from '../../math/vector.js';
import type { CameraOptions } from '../../scene/nodes/camera.js';
import type { JobSettings } from '../job-settings.js';
import { frameCamera, NEAR_SHARE, type Subject } from './framing.js';
import { spreadOrbits } from './spread-poses.js';
import { type Orbit, THREE_QUARTER_VIEW, VIEWS } from './views.js';

function orbitsOf({ poses, views, orbit, ...spread }: JobSettings): Orbit[] {
  if (typeof poses === 'number') return spreadOrbits(poses, spread);
  if (views.length > 0) return views.map((name) => VIEWS[name]);
  return [orbit ? [orbit[0], orbit[1]] : THREE_QUARTER_VIEW];
}

/** Several cameras all look at one point from one distance, so that their pictures share a scale. */
export function fitCameras(subject: Subject, settings: JobSettings, size: Size): CameraOptions[] {
  const { orbit, eye, fov, margin, ortho = false } = settings;
  const [fx, fy, cx, cy] = settings.intrinsics ?? [];
  const intrinsics =
    settings.intrinsics &&
    ({ fx, fy, cx, cy, width: size.width, height: size.height } as NonNullable<CameraOptions['intrinsics']>);
  const orbits = orbitsOf(settings);
  const centre = settings.target ?? centerOf(subject.bounds);
  const target = orbits.length > 1 || intrinsics ? centre : settings.target;
  const framing = { radius: orbit?.[2] ?? settings.distance, eye, target, fov, margin, ortho, intrinsics };
  const fitted = orbits.map((direction) => frameCamera(subject, { ...framing, orbit: direction }, size));
  if (orbits.length === 1) return fitted;
  const radius = fitted.reduce((most, { position }) => Math.max(most, length(subtract(position, centre))), 0);
  const height = ortho ? fitted.reduce((most, camera) => Math.max(most, camera.height ?? 0), 0) : undefined;
  return orbits.map((direction) => ({
    ...frameCamera(subject, { ...framing, orbit: direction, radius }, size),
    ...(ortho && { height }),
  }));
}

/** Cameras from a file, with the near plane that fitted ones get. */
export function withNearPlane(cameras: readonly CameraOptions[], { bounds }: Subject): CameraOptions[] {
  const near = (radiusOf(bounds) || 1) * NEAR_SHARE;
  return cameras.map((camera) => ({ ...camera, near: camera.projection === 'orthographic' ? 0 : near }));
}
