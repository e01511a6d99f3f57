/** A stage's cameras and lights. Both face along -Z, as ours do. */
import { atan2 } from '../../../math/elementary.js';
import { column } from '../../../math/matrix.js';
import { Camera } from '../../../scene/nodes/camera.js';
import { within } from '../../materials.js';
import type { UnitlessLight } from '../../unitless-lights.js';
import type { Place } from './place.js';
import type { Timeline } from './timeline.js';

/** Apertures and focal lengths are in tenths of the stage's unit. */
export function createCamera({ prim, group }: Place, metres: number, timeline: Timeline): void {
  const [aperture, focalLength] = [prim.get('verticalAperture'), prim.get('focalLength')];
  const [near, far] = prim
    .get('clippingRange')
    .tuple([0, Infinity])
    .map((distance) => within(distance * metres, 1e-9, Infinity));
  const heightAt = (time?: number): number => aperture.number(15.2908, time);
  const fovAt = (time?: number): number[] => [
    within(2 * atan2(heightAt(time) / 2, focalLength.number(50, time)), 0.001, 179),
  ];
  const camera = new Camera(group, {
    name: prim.name,
    near,
    far: far > near ? far : Infinity,
    fov: fovAt()[0],
    aspect: within(prim.get('horizontalAperture').number(20.955) / heightAt(), 1e-3, 1e3),
    fit: 'contain',
    projection: prim.get('projection').text() === 'orthographic' ? 'orthographic' : 'perspective',
    height: within((heightAt() / 10) * metres, 1e-9, 1e30),
  });
  timeline.add(camera, 'fov', timeline.timesOf([aperture, focalLength], true), fovAt);
}

export const LIGHT = /^(?:Distant|Sphere|Rect|Disk|Cylinder)Light$/;

/** Renderers disagree on the unit of a light's intensity, so only its colour counts. One with an area shines as a point. */
export function lightOf({ prim, group, world }: Place): UnitlessLight {
  // Before 2021 they had no namespace.
  const input = (name: string) => (prim.get(`inputs:${name}`).source ? prim.get(`inputs:${name}`) : prim.get(name));
  const outerAngle = within(input('shaping:cone:angle').number(/Rect|Disk/.test(prim.type) ? 90 : 180), 0, 180);
  const strength = within(input('intensity').number(1), 0, 1);
  return {
    parent: group,
    kind: prim.type === 'DistantLight' ? 'directional' : outerAngle <= 90 ? 'spot' : 'point',
    position: column(world, 3),
    color: input('color')
      .tuple([1, 1, 1])
      .map((part) => part * strength),
    options: { name: prim.name },
    cone: {
      outerAngle,
      innerAngle: outerAngle === 90 ? 0 : outerAngle * (1 - within(input('shaping:cone:softness').number(0), 0, 1)),
    },
  };
}
