/** A shadow catcher: a surface that is clear, but for the shadows that fall on it. Both renderers use this. */
import { type F32x4, forRange, Vec3, type ViewOf, variable } from '../../kernel/index.js';
import type { MaterialInputs, SurfacePoint } from '../material-inputs.js';
import type { ShadowCatcher } from '../material-record.js';
import { encoded } from '../page.js';
import {
  ambientIrradiance,
  imageBasedLightingOf,
  type LightingFeatures,
  type LightingView,
  LightRecord,
  lightAt,
} from './lighting.js';

/** The share of each channel of a light that gets past what is in its way. */
type Visibility = (light: ViewOf<typeof LightRecord>, direction: Vec3, distance: F32x4) => Vec3;

/** What the shadows leave of whatever is behind the catcher, as a factor for sRGB values. */
export function leftByShadows(
  kind: ShadowCatcher,
  { position, faceNormal: normal }: SurfacePoint,
  lighting: LightingView,
  features: LightingFeatures,
  visibility: Visibility,
): Vec3 {
  const mean = (color: Vec3): F32x4 => color.dot(new Vec3(1 / 3));
  const ambient = kind === 'light' ? imageBasedLightingOf(lighting, features).diffuse(normal) : new Vec3(0);
  const total = variable(
    mean(ambient)
      .mul(lighting.intensity.splat())
      .mul(Math.PI)
      .add(mean(ambientIrradiance(lighting, normal))),
  );
  const [lost, mask] = [variable(new Vec3(0)), variable(new Vec3(1))];
  forRange(0, lighting.lightCount.get(), 1, (index) => {
    const light = LightRecord.at(lighting.lights.get(), index);
    const { direction, distance, share } = lightAt(light, position);
    const arriving = visibility(light, direction, distance);
    const irradiance = mean(light.power.vec3()).mul(share).mul(normal.dot(direction).max(0));
    total.update((sum) => sum.add(irradiance));
    lost.update((sum) => sum.add(new Vec3(1).sub(arriving).mul(irradiance)));
    mask.update((product) => product.mul(arriving.where(share.gt(0), 1)));
  });
  return kind === 'mask' ? mask.get() : encoded(new Vec3(1).sub(lost.get().div(total.get().max(1e-30))));
}

/** The catcher's colour and alpha, given `leftByShadows`. A tinted shadow adds some of the page's colour back. */
export function caughtShadow(
  inputs: MaterialInputs,
  left: Vec3,
  lighting: LightingView,
): { color: Vec3; alpha: F32x4 } {
  const darkness = left.smallest().oneMinus().max(0);
  const tint = left.sub(left.smallest()).div(darkness.max(1e-6));
  // A cubic that is near enough to decoding sRGB.
  const decoded = tint.mul(tint).mul(tint.mul(0.3).add(0.7));
  return {
    color: inputs.baseColor().add(lighting.page.vec3().mul(decoded)).saturate(),
    alpha: inputs.coverage().mul(darkness),
  };
}
