/** All the light of one frame, and what a surface sends to the viewer under it. */
import {
  array,
  choose,
  type F32x4,
  f32,
  f32x4,
  forRange,
  i32,
  Matrix,
  pow,
  struct,
  Vec3,
  Vec4,
  type ViewOf,
  variable,
} from '../../kernel/index.js';
import { Brdf, type ImageBasedLighting, sum } from '../bsdf/brdf.js';
import type { BsdfParameters } from '../bsdf/bsdf-parameters.js';
import type { Behind, Seen } from '../bsdf/transmission.js';
import type { SurfacePoint } from '../material-inputs.js';
import { sampleTransmissionBuffer, TransmissionBufferRecord } from '../textures/transmission-buffer.js';
import { sampleOctahedral, sampleOctahedralLevel } from './octahedral.js';
import { PanoramaRecord, samplePanorama } from './panorama.js';
import { ROUGHEST_LEVEL } from './prefilter.js';
import type { shadowMapped } from './shadow-lookup.js';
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
  decay: f32,
  shadowIntensity: f32,
  /** The address of its `ShadowRecord`, or 0. With tinted shadows, that of its glass follows. */
  shadow: i32,
});

export const LightingRecord = struct({
  transmissionBuffer: TransmissionBufferRecord,
  /** The colour that a tinted shadow on a shadow catcher falls on. */
  page: f32x4,
  panorama: PanoramaRecord,
  prefiltered: i32,
  intensity: f32,
  rotationSin: f32,
  rotationCos: f32,
  lights: i32,
  lightCount: i32,
  /** Columns that take a normal to the irradiance of all ambient and hemisphere lights. */
  ambient: array(f32x4, 4),
});
export type LightingView = ViewOf<typeof LightingRecord>;

/** What kernels that light surfaces are specialised on. */
export interface LightingFeatures {
  readonly rotated: boolean;
  readonly punctual: boolean;
  readonly shadows: boolean;
  /** Given with `shadows` to `radianceOf`, so that a page without any need not load it. */
  shadowMapped?: typeof shadowMapped;
  readonly tintedShadows?: boolean;
  readonly ambient?: boolean;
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

export function imageBasedLightingOf(lighting: LightingView, features: LightingFeatures): ImageBasedLighting {
  const map = lighting.prefiltered.get();
  return {
    blurred: (direction, roughness) =>
      sampleOctahedral(map, roughness.mul(ROUGHEST_LEVEL), intoEnvironment(lighting, features, direction)),
    diffuse: (normal) => sampleOctahedralLevel(map, ROUGHEST_LEVEL, intoEnvironment(lighting, features, normal)),
  };
}

export function behindAt({ transmissionBuffer }: LightingView, position: Vec3): Behind {
  return (direction, distance, roughness) => {
    const exit = distance ? position.add(direction.mul(distance)) : position;
    const { x, y, z, w } = sampleTransmissionBuffer(transmissionBuffer, exit, roughness);
    return new Vec4(x, y, z, w.oneMinus().max(0));
  };
}

export function ambientIrradiance({ ambient }: LightingView, normal: Vec3): Vec3 {
  return new Matrix([0, 1, 2, 3].map((column) => ambient.at(column).vec3())).apply(normal);
}

/** What a light's power is divided by. */
export function falloff({ decay }: ViewOf<typeof LightRecord>, distanceSquared: F32x4): F32x4 {
  return choose(
    decay.get().eq(2),
    () => distanceSquared,
    () => pow(distanceSquared, decay.splat().mul(0.5)),
  );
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
  return { direction, distance, share: inRange.mul(inCone.square()).div(falloff(light, distanceSquared)) };
}

/** With `alone`, glass has nothing but the background behind it, and so its `through` is all that it lets pass. */
export function radianceOf(
  surface: BsdfParameters,
  point: SurfacePoint,
  lighting: LightingView,
  features: LightingFeatures,
  alone = false,
): Seen {
  const brdf = new Brdf(surface);
  const ambient = brdf
    .under(imageBasedLightingOf(lighting, features))
    .mul(surface.ambient)
    .mul(lighting.intensity.splat());
  const behind = brdf.through(alone ? () => new Vec4(0, 0, 0, 1) : behindAt(lighting, point.position));
  const diffused = features.ambient
    ? ambientIrradiance(lighting, surface.normal)
        .mul(brdf.diffuseAlbedo)
        .mul(surface.ambient)
        .mul(1 / Math.PI)
    : undefined;
  const unlit = sum([diffused, ambient, brdf.emitted, behind?.radiance]);
  if (!features.punctual) return { ...behind, radiance: unlit };

  const total = variable(unlit);
  forRange(0, lighting.lightCount.get(), 1, (index, next) => {
    const light = LightRecord.at(lighting.lights.get(), index);
    const { direction, share } = lightAt(light, point.position);
    next(share.gt(0).any().not());
    const arriving = features.shadowMapped?.(light, point, direction, features).mul(share) ?? share;
    total.update((radiance) => radiance.add(brdf.towards(direction).mul(light.power.vec3()).mul(arriving)));
  });
  return { ...behind, radiance: total.get() };
}
