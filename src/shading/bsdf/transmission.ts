/** Light that passes through a surface, for a renderer that does not follow it (KHR_materials_transmission and _volume). */
import { exp2, type F32x4, type Vec3, type Vec4 } from '../../kernel/index.js';

export interface Transmission {
  readonly amount: F32x4;
  readonly ior: F32x4;
  /** Without one, the surface is a thin wall that bends nothing. */
  readonly volume?: Volume | undefined;
}

export interface Volume {
  /** In world units. */
  readonly thickness: F32x4;
  /** The base 2 logarithm of what is left of each channel after one unit. */
  readonly absorption: Vec3;
  /** 20 over the Abbe number. */
  readonly dispersion?: F32x4 | undefined;
}

/**
 * The radiance that arrives from behind a surface, along `direction`, leaving it `distance` further on. The last
 * component is the share of the picture's background in it, whose light is left out.
 */
export type Behind = (direction: Vec3, distance: F32x4 | undefined, roughness: F32x4) => Vec4;

/** Light that comes to the viewer, and how much of each channel of the background does too. */
export interface Seen {
  readonly radiance: Vec3;
  readonly through?: Vec3 | undefined;
}

/** The direction in which a ray from the viewer goes on into a denser medium. */
export function refract(view: Vec3, normal: Vec3, ior: F32x4): Vec3 {
  const [ratio, cosine] = [ior.reciprocal(), normal.dot(view)];
  const cosInside = cosine.square().oneMinus().mul(ratio.square()).oneMinus().max(0).sqrt();
  return normal.mul(ratio.mul(cosine).sub(cosInside)).sub(view.mul(ratio));
}

/** The index of refraction for red, green and blue. */
export function dispersed(ior: F32x4, dispersion: F32x4): F32x4[] {
  const halfSpread = ior.sub(1).mul(dispersion).mul(0.025);
  return [ior.sub(halfSpread).max(1), ior, ior.add(halfSpread)];
}

/** Facets bend light less as the index nears 1, and not at all there. */
export function refractedRoughness(roughness: F32x4, ior: F32x4): F32x4 {
  return roughness.mul(ior.mul(2).sub(2).saturate());
}

export function transmittance({ absorption }: Volume, distance: F32x4): Vec3 {
  return absorption.mul(distance).map(exp2);
}

/** `albedo` is the share that the surface lets pass, before a volume absorbs any. */
export function seenThrough(
  { ior, volume }: Transmission,
  { view, normal, roughness }: { view: Vec3; normal: Vec3; roughness: F32x4 },
  albedo: Vec3,
  behind: Behind,
): Seen {
  const blur = refractedRoughness(roughness, ior);
  const indices = volume?.dispersion ? dispersed(ior, volume.dispersion) : [ior];
  const found = indices.map((index) =>
    behind(volume ? refract(view, normal, index) : view.neg(), volume?.thickness, blur),
  );
  const passed = volume ? albedo.mul(transmittance(volume, volume.thickness)) : albedo;
  const foundFor = (channel: number): Vec4 => found[channel % found.length];
  return {
    radiance: passed.map((share, channel) => share.mul(foundFor(channel).parts[channel])),
    through: passed.map((share, channel) => share.mul(foundFor(channel).w)),
  };
}
