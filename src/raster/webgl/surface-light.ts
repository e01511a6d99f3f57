/** The light that a surface sends to the viewer, where three.js's conventions differ from ninua's own. */

import { F32x4, forRange, I32, pow, smoothstep, Vec2, Vec3, type ViewOf, variable, when } from '../../kernel/index.js';
import { Brdf, sum } from '../../shading/bsdf/brdf.js';
import { type BsdfParameters, evaluateMaterial } from '../../shading/bsdf/bsdf-parameters.js';
import { schlickWeight } from '../../shading/bsdf/microfacet.js';
import { ambientIrradiance, behindAt, falloff, LightRecord } from '../../shading/lights/lighting.js';
import { ShadowRecord, unshadowed } from '../../shading/lights/shadow-lookup.js';
import { MaterialInputs } from '../../shading/material-inputs.js';
import type { Stage } from '../stage.js';
import { imageBasedLighting, reflectedEnvironment } from './environment-light.js';
import { webGlRecord } from './records.js';
import { rectRadiance } from './rect-lights.js';
import { SheenLayer } from './sheen.js';

/** Which kinds of light a frame has. */
export interface Lights {
  readonly punctual: boolean;
  readonly shadows: boolean;
  readonly ambient: boolean;
  readonly rectangular: boolean;
}

const LEAST_ROUGHNESS = 0.045;
/** The square of a normal's largest change in one component, over the variance that the rasterizer gives. */
const TURN_PER_VARIANCE = 6;

/** Its range and cone fade by other curves than glTF's, and it is never more than 100 times as bright as at one metre. */
function lightAt(light: ViewOf<typeof LightRecord>, position: Vec3): { direction: Vec3; share: F32x4 } {
  const place = light.source.vec4();
  const offset = place.xyz.sub(position.mul(place.w));
  const distanceSquared = offset.dot(offset).max(1e-20);
  const direction = offset.div(distanceSquared.sqrt());
  const inRange = distanceSquared.mul(light.inverseRangeSquared.splat()).square().oneMinus().saturate();
  const inCone = smoothstep(
    0,
    1,
    direction.dot(light.axis.vec3()).mul(light.coneScale.splat()).add(light.coneOffset.splat()),
  );
  return { direction, share: inRange.square().mul(inCone).div(falloff(light, distanceSquared).max(0.01)) };
}

/**
 * Tilts the normal by how much the height changes from one pixel to the next (Mikkelsen, "Bump Mapping Unparametrized
 * Surfaces on the GPU", 2010).
 */
function bumped(stage: Stage, inputs: MaterialInputs, normal: Vec3): Vec3 {
  const { features, record, point } = inputs;
  const heightAt = (step?: 'dx' | 'dy'): F32x4 => {
    const footprints = point.footprints.map((footprint) => ({
      ...footprint,
      uv: footprint.uv.add(step ? footprint[step].mul(step === 'dy' ? -1 : 1) : new Vec2(0)),
    }));
    return (new MaterialInputs(features, record, { ...point, footprints }).map('screenBump') as F32x4[])[0].mul(
      record.normalScale.splat(),
    );
  };
  const { view, faceNormal } = point;
  const { right, up } = webGlRecord(stage);
  const [alongX, alongY] = [right.vec3(), up.vec3()].map((axis) =>
    axis.sub(view.mul(faceNormal.dot(axis).div(faceNormal.dot(view)))).normalize(),
  );
  const [acrossY, acrossX] = [alongY.cross(normal), normal.cross(alongX)];
  const [height, area] = [heightAt(), alongX.dot(acrossY)];
  const gradient = acrossY.mul(heightAt('dx').sub(height)).add(acrossX.mul(heightAt('dy').sub(height)));
  return normal
    .mul(area.abs())
    .sub(gradient.negateIf(area.lt(0)))
    .normalize();
}

/** three.js keeps a least roughness, and adds to it how far the normal turns from one pixel to the next. */
function evaluate({ features, record, point }: MaterialInputs): BsdfParameters {
  const surface = evaluateMaterial(new MaterialInputs(features, record, { ...point, normalVariance: F32x4.of(0) }));
  const widened = (roughness: F32x4): F32x4 =>
    roughness.max(LEAST_ROUGHNESS).add(point.normalVariance.mul(TURN_PER_VARIANCE).sqrt()).min(1);
  const { roughness, coat } = surface;
  return { ...surface, roughness: widened(roughness), coat: coat && { ...coat, roughness: widened(coat.roughness) } };
}

/** Normalised Blinn-Phong over Lambert, with no energy taken from either. The specular map scales the whole highlight. */
function blinnPhong({ view, normal, baseColor }: BsdfParameters, inputs: MaterialInputs): (light: Vec3) => Vec3 {
  const [shininess, color] = [inputs.scalar('shininess'), inputs.record.metalColor.vec3()];
  const strength = shininess
    .mul(0.125)
    .add(0.25)
    .mul(inputs.map('metalColor')?.[0] ?? 1);
  return (light) => {
    const half = light.add(view).normalize();
    const highlight = color
      .mix(1, schlickWeight(view.dot(half)))
      .mul(pow(normal.dot(half).saturate(), shininess).mul(strength));
    return baseColor.add(highlight).mul(
      normal
        .dot(light)
        .saturate()
        .mul(1 / Math.PI),
    );
  };
}

/** three.js exposes the background that glass shows, and puts half of white in place of one that is not opaque. */
function backgroundBehindGlass({ pass }: Stage): Vec3 {
  const isOpaque = pass.background.splat().shrUnsigned(24).eq(255);
  return pass.lighting.transmissionBuffer.page.vec3().mul(pass.exposure.splat()).where(isOpaque, 0.5);
}

export function surfaceRadiance(stage: Stage, inputs: MaterialInputs, lights: Lights): Vec3 {
  const { lighting } = stage.pass;
  const { features, record, point } = inputs;
  const evaluated = evaluate(inputs);
  const surface = features.maps.screenBump
    ? { ...evaluated, normal: bumped(stage, inputs, evaluated.normal) }
    : evaluated;
  const brdf = inputs.has('shininess') ? undefined : new Brdf({ ...surface, sheen: undefined });
  const [sheen, ibl] = [new SheenLayer(surface), imageBasedLighting(inputs)];
  const { normal, emissive, baseColor } = surface;
  const indirect: Vec3[] = [];
  if (features.webgl?.environment) {
    const light = ibl.diffuse(normal);
    indirect.push(sheen.overIndirect(brdf ? reflectedEnvironment(brdf, ibl, light) : light.mul(baseColor), light));
  }
  const baked = inputs.map('light');
  for (const irradiance of [
    lights.ambient && ambientIrradiance(lighting, normal),
    baked && Vec3.from(baked).mul(record.lightMapIntensity.splat()),
  ]) {
    if (!irradiance) continue;
    const light = irradiance.mul(1 / Math.PI);
    indirect.push(sheen.overIndirect(light.mul(brdf?.diffuseAlbedo ?? baseColor), light));
  }
  const seen = brdf?.through(behindAt(lighting, point.position));
  const transmitted = seen?.through?.mul(backgroundBehindGlass(stage)).add(seen.radiance);
  const total = variable(
    sum([brdf?.emitted ?? emissive, transmitted, ...indirect.map((light) => light.mul(surface.ambient))]),
  );

  if (lights.punctual) {
    const reflected = brdf
      ? (direction: Vec3): Vec3 => sheen.overDirect(brdf.reflected(direction), direction)
      : blinnPhong(surface, inputs);
    forRange(0, lighting.lightCount.get(), 1, (index, next) => {
      const light = LightRecord.at(lighting.lights.get(), index);
      const { direction, share } = lightAt(light, point.position);
      const arriving = variable(share);
      next(share.gt(0).any().not());
      if (lights.shadows && features.webgl?.receiveShadow !== false) {
        when(light.shadow.get(), () => {
          const seen = unshadowed(ShadowRecord.at(light.shadow.get()), point.position, point.faceNormal, direction);
          arriving.set(share.mix(share.mul(seen), light.shadowIntensity.splat()));
        });
      }
      total.update((radiance) => radiance.add(reflected(direction).mul(light.power.vec3()).mul(arriving.get())));
    });
  }
  // A material that reflects nothing is Lambert's, which three.js does not light by rectangles.
  if (lights.rectangular && brdf) {
    const frame = webGlRecord(stage);
    forRange(
      0,
      record.specular
        .get()
        .eq(0)
        .and(Number(inputs.has('specular')))
        .select(I32.of(0), frame.rectLightCount.get()),
      1,
      (index) => {
        total.update((radiance) => radiance.add(rectRadiance(frame.rectLights.at(index), brdf, point.position)));
      },
    );
  }
  return total.get();
}
