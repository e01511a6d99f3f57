/** Turns a scene's punctual lights and environment into the records that shading reads. */

import type { DataOf } from '../kernel/index.js';
import { sinCos } from '../math/elementary.js';
import { column, type Matrix4 } from '../math/matrix.js';
import { cross, normalize, subtract, type Vector3 } from '../math/vector.js';
import type { ResourceScope } from '../runtime/block.js';
import { AmbientLight } from '../scene/nodes/lights/ambient-light.js';
import { DirectionalLight } from '../scene/nodes/lights/directional-light.js';
import type { HemisphereLight } from '../scene/nodes/lights/hemisphere-light.js';
import type { Light, ShadowMap } from '../scene/nodes/lights/light.js';
import type { PointLight } from '../scene/nodes/lights/point-light.js';
import { SpotLight } from '../scene/nodes/lights/spot-light.js';
import type { Scene } from '../scene/nodes/scene.js';
import type { LightingRecord, LightRecord } from '../shading/lights/lighting.js';
import { prefilteredPanorama, prefilteredStudio } from '../shading/lights/prefilter.js';
import type { InstanceTable } from './instance-table.js';

/** A light at one moment, as plain numbers. */
export interface PlacedLight {
  /** Whether it is a directional light. */
  readonly parallel: boolean;
  readonly position: Vector3;
  /** Against the direction that it shines in. */
  readonly axis: Vector3;
  /** Degrees from the axis that it reaches. */
  readonly spread: number;
  readonly castShadow: boolean;
  /** With the light's own X axis. */
  readonly shadowMap: (ShadowMap & { readonly right: Vector3 }) | null;
  readonly record: DataOf<typeof LightRecord>;
}

function coneOf({ innerAngle, outerAngle }: SpotLight): DataOf<typeof LightRecord> {
  const [[, cosInner], [, cosOuter]] = [sinCos(innerAngle), sinCos(outerAngle)];
  const coneScale = 1 / Math.max(0.001, cosInner - cosOuter);
  return { coneScale, coneOffset: -cosOuter * coneScale };
}

function placeLight(light: Light, world: Matrix4, eye: Vector3): PlacedLight {
  const [position, axis] = [column(world, 3), normalize(column(world, 2))];
  const parallel = light instanceof DirectionalLight;
  const { range = Infinity, decay = 2 } = light as PointLight;
  const isSpot = light instanceof SpotLight;
  const record = {
    source: parallel ? [...axis, 0] : [...subtract(position, eye), 1],
    power: light.color.slice(0, 3).map((channel) => channel * light.intensity),
    axis,
    ...(isSpot ? coneOf(light) : { coneScale: 0, coneOffset: 1 }),
    inverseRangeSquared: 1 / (range * range),
    decay,
    shadowIntensity: light.shadowIntensity,
  };
  const shadowMap = light.shadowMap && { ...light.shadowMap, right: normalize(cross(column(world, 1), axis)) };
  const spread = isSpot ? light.outerAngle : 180;
  return { parallel, position, axis, spread, castShadow: light.castShadow, shadowMap, record };
}

/** The punctual lights, and the sum of the others as a `LightingRecord`'s `ambient`, if there are any. */
export function placeLights(
  { lights }: InstanceTable,
  eye: Vector3,
): { punctual: PlacedLight[]; ambient: number[][] | undefined } {
  const punctual: PlacedLight[] = [];
  let ambient: number[][] | undefined;
  for (const { light, world } of lights.values()) {
    if (!(light instanceof AmbientLight)) {
      punctual.push(placeLight(light, world, eye));
      continue;
    }
    // Under two even halves, the irradiance is their mean plus half their difference times the cosine from the zenith.
    const { color, groundColor = color, intensity } = light as HemisphereLight;
    const sum = ambient;
    ambient = [...normalize(column(world, 1)), 1].map((weight, index) =>
      [0, 1, 2].map((channel) => {
        const both = color[channel] + (index < 3 ? -1 : 1) * groundColor[channel];
        return (sum?.[index][channel] ?? 0) + (weight * both * intensity) / 2;
      }),
    );
  }
  return { punctual, ambient };
}

/** The environment map's fields of a `LightingRecord`, with its pixels pinned for the frame. */
export function skyLighting(scene: Scene, scope: ResourceScope): DataOf<typeof LightingRecord> {
  const { environment } = scene;
  const [rotationSin, rotationCos] = sinCos(environmentRotationOf(scene));
  const turned = { intensity: scene.environmentIntensity * (environment?.intensity ?? 1), rotationSin, rotationCos };
  if (!environment) return turned;
  const { block, width, height } = environment.contents;
  return { ...turned, panorama: { pixels: scope.pin(block), width, height } };
}

/** In degrees about +Y. */
export function environmentRotationOf(scene: Scene): number {
  return scene.environmentRotation + (scene.environment?.rotation ?? 0);
}

/** `skyLighting` with the prefiltered levels for image-based lighting. */
export function environmentLighting(
  scene: Scene,
  scope: ResourceScope,
  threads: number,
  fine: boolean,
): { record: DataOf<typeof LightingRecord>; ready: Promise<void> } {
  const [{ environment }, sky] = [scene, skyLighting(scene, scope)];
  if (!environment) {
    const { address, ready } = prefilteredStudio();
    return { record: { ...sky, prefiltered: address }, ready };
  }
  const levels = prefilteredPanorama(environment.contents, threads, fine);
  return {
    record: { ...sky, prefiltered: scope.pin(levels.blockFrom(environment.contents.block)) },
    ready: levels.ready,
  };
}
