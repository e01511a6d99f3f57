/** All the light of one frame, and what a surface sends to the viewer under it. */
import {
  type F32x4,
  f32,
  f32x4,
  forRange,
  i32,
  struct,
  Vec3,
  type ViewOf,
  variable,
  when,
} from '../../kernel/index.js';
import { Brdf, type ImageBasedLighting, sum } from '../bsdf/brdf.js';
import type { BsdfParameters } from '../bsdf/bsdf-parameters.js';
import type { SurfacePoint } from '../material-inputs.js';
import { sampleTransmissionBuffer, TransmissionBufferRecord } from '../textures/transmission-buffer.js';
import { sampleOctahedral, sampleOctahedralLevel } from './octahedral.js';
import { PanoramaRecord, samplePanorama } from './panorama.js';
import { ROUGHEST_LEVEL } from './prefilter.js';
import { ShadowRecord, unshadowed } from './shadow-lookup.js';
import { studioRadiance } from './studio-light.js';

export const LightRecord = struct({
  /** A position around the camera and 1, or a direction towards the light and 0. */
  source: f32x4,
  /** Colour times intensity. */
  power: f32x4,
  /** Against the direction that a spot shines in. */
  axis: f32x4,
  /** The cosine from the axis, times `coneScale` plus `coneOffset`, is the root of the spot's brightness. */
  coneScale: f32,
  coneOffset: f32,
  inverseRangeSquared: f32,
  /** The address of its `ShadowRecord`s, or 0. */
  shadow: i32,
});

export const LightingRecord = struct({
  transmissionBuffer: TransmissionBufferRecord,
  panorama: PanoramaRecord,
  prefiltered: i32,
  intensity: f32,
  rotationSin: f32,
  rotationCos: f32,
  lights: i32,
  lightCount: i32,
});
export type LightingView = ViewOf<typeof LightingRecord>;

/** What kernels that light surfaces are specialised on. */
export interface LightingFeatures {
  readonly rotated: boolean;
  readonly punctual: boolean;
  readonly shadows: boolean;
}

function intoEnvironment(lighting: LightingView, { rotated }: LightingFeatures, direction: Vec3): Vec3 {
  if (!rotated) return direction;
  const [sin, cos] = [lighting.rotationSin.splat(), lighting.rotationCos.splat()];
  const { x, y, z } = direction;
  return new Vec3(x.mul(cos).sub(z.mul(sin)), y, x.mul(sin).add(z.mul(cos)));
}

/** The unblurred environment along a unit direction. */
export function skyRadiance(
  lighting: LightingView,
  features: LightingFeatures,
  studio: boolean,
  direction: Vec3,
): Vec3 {
  const turned = intoEnvironment(lighting, features, direction);
  return (studio ? studioRadiance(turned) : samplePanorama(lighting.panorama, turned)).mul(lighting.intensity.splat());
}

function imageBasedLightingOf(lighting: LightingView, features: LightingFeatures, position: Vec3): ImageBasedLighting {
  const map = lighting.prefiltered.get();
  const blurred: ImageBasedLighting['blurred'] = (direction, roughness) =>
    sampleOctahedral(map, roughness.mul(ROUGHEST_LEVEL), intoEnvironment(lighting, features, direction));
  return {
    blurred,
    diffuse: (normal) => sampleOctahedralLevel(map, ROUGHEST_LEVEL, intoEnvironment(lighting, features, normal)),
    behind(direction, distance, roughness) {
      const seen = sampleTransmissionBuffer(
        lighting.transmissionBuffer,
        distance ? position.add(direction.mul(distance)) : position,
        roughness,
      );
      return seen.xyz.add(blurred(direction, roughness).mul(seen.w.oneMinus().max(0).mul(lighting.intensity.splat())));
    },
  };
}

/** The direction to a light, the distance unless it is directional, and the share of its power that arrives unshadowed. */
export function lightAt(
  light: ViewOf<typeof LightRecord>,
  position: Vec3,
): { direction: Vec3; distance: F32x4; share: F32x4 } {
  const place = light.source.vec4();
  const offset = place.xyz.sub(position.mul(place.w));
  const distanceSquared = offset.dot(offset).max(1e-20);
  const distance = distanceSquared.sqrt();
  const direction = offset.div(distance);
  // The falloff and cone that KHR_lights_punctual recommends.
  const inRange = distanceSquared.mul(light.inverseRangeSquared.splat()).square().oneMinus().saturate();
  const inCone = direction.dot(light.axis.vec3()).mul(light.coneScale.splat()).add(light.coneOffset.splat()).saturate();
  return { direction, distance, share: inRange.mul(inCone.square()).div(distanceSquared) };
}

export function radianceOf(
  surface: BsdfParameters,
  point: SurfacePoint,
  lighting: LightingView,
  features: LightingFeatures,
): Vec3 {
  const brdf = new Brdf(surface);
  const ibl = imageBasedLightingOf(lighting, features, point.position);
  const ambient = brdf.under(ibl).mul(surface.ambient).mul(lighting.intensity.splat());
  const unlit = sum([ambient, brdf.emitted, brdf.through(ibl)]);
  if (!features.punctual) return unlit;

  const total = variable(unlit);
  forRange(0, lighting.lightCount.get(), 1, (index, next) => {
    const light = LightRecord.at(lighting.lights.get(), index);
    const { direction, share } = lightAt(light, point.position);
    const arriving = variable(share);
    next(arriving.get().gt(0).any().not());
    if (features.shadows) {
      when(light.shadow.get(), () => {
        arriving.update((lit) =>
          lit.mul(unshadowed(ShadowRecord.at(light.shadow.get()), point.position, point.faceNormal, direction)),
        );
      });
    }
    total.update((radiance) => radiance.add(brdf.towards(direction).mul(light.power.vec3()).mul(arriving.get())));
  });
  return total.get();
}
