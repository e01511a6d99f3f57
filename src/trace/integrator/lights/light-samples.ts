/** The light sampling of next-event estimation: one sample each of the environment, punctual lights and emissive triangles. */
import { F32x4, forRange, Vec3, type ViewOf, variable } from '../../../kernel/index.js';
import { SubmeshFlag } from '../../../prepare/records.js';
import type { Slot } from '../../../runtime/kernel-table.js';
import { LightRecord, lightAt } from '../../../shading/lights/lighting.js';
import { pointsAt } from '../hit-points.js';
import { PathPacket, writeVectors } from '../path-packet.js';
import { type Stage, stageKernel, type TraceFeatures } from '../path-records.js';
import { Pair } from '../sobol.js';
import { sampleEmitter } from './emitters.js';
import { radianceOfSky, sampleSky } from './environment-light.js';

interface SampledLight {
  readonly direction: Vec3;
  readonly distance: F32x4;
  readonly light: Vec3;
  readonly density: F32x4;
}

/** How far a shadow ray goes towards a light that is `distance` away, unless it is directional. */
export function reachOf({ source }: ViewOf<typeof LightRecord>, distance: F32x4): F32x4 {
  return source
    .at(3)
    .splat()
    .eq(0)
    .select(F32x4.of(Infinity), distance.mul(1 - 2 ** -12));
}

/** Picks one punctual light by how much of it arrives, by weighted reservoir sampling that reuses one random number. */
function samplePunctualLight({ integrator: { lighting } }: Stage, position: Vec3, random: F32x4): SampledLight {
  const [total, rest] = [variable(F32x4.of(0)), variable(random)];
  const [direction, distance, color] = [variable(new Vec3(0)), variable(F32x4.of(0)), variable(new Vec3(0))];
  forRange(0, lighting.lightCount.get(), 1, (index, next) => {
    const light = LightRecord.at(lighting.lights.get(), index);
    const seen = lightAt(light, position);
    const arriving = light.power.vec3().mul(seen.share);
    const weight = arriving.largest().max(0);
    next(weight.gt(0).any().not());
    total.update((old) => old.add(weight));
    const probability = weight.div(total.get()).saturate();
    const isChosen = rest.get().lt(probability);
    rest.update((old) =>
      isChosen.select(old.div(probability), old.sub(probability).div(probability.oneMinus())).min(1 - 2 ** -24),
    );
    direction.setWhere(isChosen, seen.direction);
    distance.setWhere(isChosen, reachOf(light, seen.distance));
    color.setWhere(isChosen, arriving.div(weight));
  });
  return {
    direction: direction.get(),
    distance: distance.get(),
    light: color.get().mul(total.get()),
    density: F32x4.of(1e30),
  };
}

export function lightSampleCount({ sky, punctual, emitters }: TraceFeatures): number {
  return Number(sky) + Number(punctual) + Number(emitters);
}

export function lightSamplesKernel(features: TraceFeatures): Slot {
  const { studio, rotated, sky, punctual, emitters } = features;
  return stageKernel('sampleLights', [studio, rotated, sky, punctual, emitters], (stage) => {
    const { integrator, scratch } = stage;
    const [paths, points] = [new PathPacket(stage), pointsAt(scratch.points)];
    const position = points.get((point) => point.position).xyz;
    let count = 0;
    const offer = ({ direction, distance, light, density }: SampledLight, required: number, isSky = false): void => {
      const sample = scratch.lightSamples.at(count++);
      writeVectors(sample.direction, direction);
      writeVectors(sample.light, light);
      sample.distance.set(distance);
      sample.density.set(density);
      sample.required.set(required);
      sample.isSky.set(Number(isSky));
    };
    if (sky) {
      const { direction, density } = sampleSky(integrator, paths.sequence.pair(Pair.sky, paths.bounce));
      const light = radianceOfSky(integrator.lighting, features, direction).div(density);
      offer({ direction, distance: F32x4.of(Infinity), light, density }, SubmeshFlag.inPicture, true);
    }
    if (punctual)
      offer(
        samplePunctualLight(stage, position, paths.sequence.pair(Pair.punctual, paths.bounce).x),
        SubmeshFlag.castsShadow,
      );
    if (emitters) {
      const sampled = sampleEmitter(stage, paths, position, points.get((point) => point.faceNormal).w);
      offer({ ...sampled, light: sampled.radiance.div(sampled.density) }, SubmeshFlag.inPicture);
    }
  });
}
