/**
 * The closest-hit kernel of a material variant. For four paths it adds emission, does next-event estimation with multiple
 * importance sampling, samples the BSDF for the next ray, and plays Russian roulette.
 */

import { block, exp2, F32x4, forRange, I32x4, LANES, Mask, Vec3 } from '../../kernel/index.js';
import type { PlacedMaterialVariant } from '../../prepare/material-table.js';
import { SubmeshFlag } from '../../prepare/records.js';
import type { ResourceScope } from '../../runtime/block.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { Brdf } from '../../shading/bsdf/brdf.js';
import { type BsdfParameters, evaluateMaterial } from '../../shading/bsdf/bsdf-parameters.js';
import { mirrorAcross } from '../../shading/bsdf/microfacet.js';
import { Scattering } from '../../shading/bsdf/scattering.js';
import { dispersed } from '../../shading/bsdf/transmission.js';
import type { FogKind } from '../../shading/fog.js';
import { caughtShadow } from '../../shading/lights/shadow-catcher.js';
import { MaterialInputs } from '../../shading/material-inputs.js';
import { MaterialRecord } from '../../shading/material-record.js';
import { facing } from '../bvh/hit-attributes.js';
import { emits, emitterProbability } from './lights/emitters.js';
import { powerHeuristic, Records, readVectors, safe } from './path-packet.js';
import { GLASS_BOUNCE_SHIFT, heldStageKernel, MOST_GLASS_BOUNCES, PathFlag } from './path-records.js';
import { Vertex } from './path-vertex.js';
import { Pair } from './sobol.js';

/**
 * After a matte bounce, mirrors and glass are taken to be this rough. That blurs caustics but keeps their light,
 * where sharp ones would be specks (Kaplanyan and Dachsbacher, "Path Space Regularization", 2013).
 */
const ROUGHNESS_AFTER_MATTE = 0.35;
/** A direction that is sampled with at least this density counts as a sharp reflection or refraction. */
const SHARP_DENSITY = 4;
/** The denoiser's guides look past a surface that is nearly all smoother than this, for at most so many bounces. */
const [MIRROR_ROUGHNESS, MIRROR_SHARE, MOST_GUIDED_BOUNCES] = [0.12, 0.85, 6];
/** How much of a lobe's width a ray's cone takes on. Many paths average the rest. */
const SPREAD_SHARE = 0.05;

/** Keeps one colour channel at the first surface that disperses, and returns which lanes have each. */
function channelsOf({ paths }: Vertex): Mask[] {
  const channel = paths.sequence.pair(Pair.path).x.mul(3).toInt();
  return [0, 1, 2].map((index) => channel.eq(index));
}

/** The material's BSDF parameters, with normals that face the ray, regularised roughness, and the path's own index of refraction. */
function surfaceFor(vertex: Vertex, inputs: MaterialInputs, leastRoughness: F32x4): BsdfParameters {
  const surface = evaluateMaterial(inputs);
  const { view, coat, anisotropy, transmission } = surface;
  const normal = facing(surface.normal, view);
  const indices = transmission?.volume?.dispersion && dispersed(transmission.ior, transmission.volume.dispersion);
  return {
    ...surface,
    normal,
    roughness: surface.roughness.max(leastRoughness),
    coat: coat && { ...coat, normal: facing(coat.normal, view), roughness: coat.roughness.max(leastRoughness) },
    anisotropy: anisotropy && {
      ...anisotropy,
      direction: anisotropy.direction.sub(normal.mul(normal.dot(anisotropy.direction))).normalize(),
    },
    transmission:
      transmission && indices
        ? {
            ...transmission,
            ior: channelsOf(vertex)
              .map((mine, index) => mine.keep(indices[index]))
              .reduce((a, b) => a.add(b)),
          }
        : transmission,
  };
}

function gatherEmission(vertex: Vertex, emitted: Vec3, lastDensity: F32x4): Vec3 {
  const { stage, paths, point, measures } = vertex;
  const lightDensity = emitterProbability(stage, vertex.instance, vertex.triangle)
    .mul(vertex.distance.square())
    .div(measures.z.mul(point.faceNormal.dot(point.view).abs()));
  const weight = paths.bounce.eq(0).select(F32x4.of(1), powerHeuristic(lastDensity, lightDensity));
  return emitted.mul(weight).where(vertex.back.not().or(measures.w.gt(0)), 0);
}

/** Next-event estimation: turns each light sample into a shadow ray that carries what it adds if nothing is in its way. */
function estimateDirectLight(
  vertex: Vertex,
  scattering: Scattering,
  normal: Vec3,
  throughput: Vec3,
  ambient: Vec3 | undefined,
  isClear: Mask,
): void {
  const { integrator, scratch } = vertex.stage;
  forRange(0, integrator.lightSampleCount.get(), 1, (index) => {
    const sample = scratch.lightSamples.at(index);
    const direction = readVectors(sample.direction);
    const { value, density } = scattering.towards(direction);
    const crosses = vertex.crosses(direction);
    const isSky = sample.isSky.splat().ne(0);
    // Glass shows the background in place of the sky behind it. And a punctual light behind it has already been
    // counted at the last matte surface, by a shadow ray that went straight through.
    const skyHidden = isSky.and(vertex.paths.has(PathFlag.onlyThrough)).and(integrator.skybox.splat().eq(0));
    const counted = sample.required.splat().eq(SubmeshFlag.castsShadow).andNot(vertex.paths.has(PathFlag.guiding));
    const hidden = crosses.and(isClear).and(skyHidden.or(counted));
    const weight = hidden.not().keep(powerHeuristic(sample.density.get(), density));
    const light = readVectors(sample.light).mul(value).mul(throughput).mul(weight);
    const sidesAgree = crosses.xor(normal.dot(direction).lt(0)).not();
    const shadows = new Records(LANES.map((lane) => sample.shadows.at(lane)));
    shadows.set(
      (shadow) => shadow.light,
      safe(ambient ? light.mul(ambient.where(isSky, 1)) : light).where(sidesAgree, 0),
      0,
    );
    vertex.spawn(shadows, direction, sample.distance.get().max(0), sample.required.splat());
  });
}

function scatter(vertex: Vertex, inputs: MaterialInputs, materialVariant: PlacedMaterialVariant, fog: FogKind): void {
  const { paths, point, back, stage } = vertex;
  const [arrived, medium] = [paths.get((path) => path.throughput), paths.get((path) => path.medium)];
  const surface = surfaceFor(vertex, inputs, medium.w);
  const volume = surface.transmission?.volume;
  const absorption = volume ? volume.absorption.where(back, medium.xyz) : medium.xyz;
  const absorbed = arrived.xyz.mul(absorption.mul(vertex.distance).map(exp2));
  const brdf = new Brdf(surface);
  const emitted = emits(materialVariant) ? gatherEmission(vertex, brdf.emitted, arrived.w).mul(absorbed) : new Vec3(0);
  paths.addLight(emitted, Mask.of(true), vertex.visibility(fog));

  const scattering = new Scattering(brdf, back);
  // What a surface scatters through diffusely is light, not a view of the background.
  const { transmittedAlbedo, translucentAlbedo } = brdf;
  const isClear = transmittedAlbedo?.largest().ge(translucentAlbedo?.largest() ?? 0) ?? Mask.of(false);
  const guiding = paths.has(PathFlag.guiding);
  paths.setGuideAlbedo(
    guiding,
    scattering.albedo
      .add(brdf.emitted.where(paths.bounce.gt(0), 0))
      .saturate()
      .mul(absorbed),
  );
  paths.set(
    (path) => path.found.normal,
    surface.normal.max(-1).where(guiding, paths.get((path) => path.found.normal).xyz),
    0,
  );

  const scatters = paths.bounce.sub(paths.glassBounces).le(stage.integrator.bounces.splat());
  stage.scratch.survivors.set(0);
  block((done) => {
    done(scatters.any().not());
    const splits = volume?.dispersion && paths.has(PathFlag.oneChannel).not();
    const throughput = (
      splits
        ? absorbed.mul(Vec3.from(channelsOf(vertex).map((mine) => mine.keep(F32x4.of(3)))).where(splits, 1))
        : absorbed
    ).where(scatters, 0);
    const ambient = inputs.ifUsed('ambient', () => inputs.color('ambient'));
    estimateDirectLight(vertex, scattering, surface.normal, throughput, ambient, isClear);

    const choices = paths.sequence.pair(Pair.choices, paths.bounce);
    const sampled = scattering.sample(paths.sequence.pair(Pair.direction, paths.bounce), choices.x);
    const { value, density } = scattering.towards(sampled);
    // A shading normal can send a ray to the wrong side of the triangle. Folding it back keeps its light.
    const through =
      surface.transmission || surface.diffuseTransmission ? surface.normal.dot(sampled).lt(0) : Mask.of(false);
    const direction = mirrorAcross(sampled, point.faceNormal).where(through.xor(vertex.crosses(sampled)), sampled);
    const carried = safe(
      throughput
        .mul(value)
        .mul(ambient ?? 1)
        .div(density),
    ).where(density.gt(0), 0);

    const stillGuiding = guiding
      .and(scattering.shareSmootherThan(MIRROR_ROUGHNESS).gt(MIRROR_SHARE))
      .and(density.gt(SHARP_DENSITY))
      .and(paths.bounce.lt(MOST_GUIDED_BOUNCES));
    // Russian roulette, from the second bounce on.
    const strength = carried.largest();
    const survival = paths.bounce.eq(0).or(stillGuiding).select(F32x4.of(1), strength.sqrt().min(1));
    stage.scratch.survivors.set(choices.y.lt(survival).and(strength.gt(0)).bits());

    const bluntness = density.div(SHARP_DENSITY).oneMinus().max(0);
    const spread = vertex.spread.add(density.max(0.1).sqrt().reciprocal().mul(SPREAD_SHARE));
    // Light that is cut off inside glass, where it can be reflected dozens of times, would leave that black.
    const inGlass = (volume ? through.or(back) : through)
      .and(isClear)
      .and(stage.integrator.bounces.splat().gt(0))
      .and(paths.glassBounces.lt(MOST_GLASS_BOUNCES));
    const flags = [
      paths.glassBounces.add(inGlass.keep(I32x4.of(1))).shl(GLASS_BOUNCE_SHIFT),
      stillGuiding.keep(I32x4.of(PathFlag.guiding)),
      through.and(isClear).keep(paths.flags.and(PathFlag.onlyThrough)),
      splits ? I32x4.of(PathFlag.oneChannel) : paths.flags.and(PathFlag.oneChannel),
    ].reduce((a, b) => a.or(b));
    const beyond = volume ? volume.absorption.where(through.xor(back), medium.xyz.where(back.not(), 0)) : medium.xyz;
    paths.set((path) => path.throughput, carried.div(survival), density);
    paths.set((path) => path.medium, beyond, medium.w.max(bluntness.mul(ROUGHNESS_AFTER_MATTE)));
    paths.set((path) => path.cone, new Vec3(vertex.width, spread, 0), 0);
    paths.setWords((path) => path.state, [paths.pixelSeed, paths.reversedSample, paths.bounce.add(1), flags]);
    const required = stillGuiding.keep(I32x4.of(SubmeshFlag.billboard)).or(SubmeshFlag.inPicture);
    vertex.spawn(paths, direction, F32x4.of(Infinity), required);
  });
}

/**
 * The camera sees an unlit colour as it is, and to other rays it is a glow. Rays from the camera, mirrors and clear
 * glass go on through what it does not cover; the rest were stopped by chance.
 */
function showUnlit(vertex: Vertex, inputs: MaterialInputs, fog: FogKind): void {
  const { paths, stage } = vertex;
  const { features } = inputs;
  const { color, alpha: coverage } = features.shadowCatcher
    ? caughtShadow(inputs, readVectors(stage.scratch.leftByShadows), stage.integrator.lighting)
    : { color: inputs.unlitColor(), alpha: features.alphaMode === 'blend' ? inputs.coverage() : F32x4.of(1) };
  const fromCamera = paths.bounce.eq(0);
  const covered = paths.has(PathFlag.guiding).select(coverage, F32x4.of(1));
  const throughput = paths.get((path) => path.throughput);
  const glow = color.mul(covered).mul(throughput.xyz);
  paths.set(
    (path) => path.throughput,
    throughput.xyz.mul(fromCamera.select(F32x4.of(1), covered.oneMinus())),
    throughput.w,
  );
  paths.addLight(glow.where(fromCamera.not(), 0), Mask.of(false), 1);
  paths.setGuideAlbedo(paths.has(PathFlag.guiding).andNot(fromCamera), glow);

  const before = paths.get((path) => path.found.unlit);
  const share = fromCamera.keep(coverage.mul(before.w.oneMinus()));
  const shown = fog === 'none' ? color : stage.integrator.fog.color.vec3().mix(color, vertex.visibility(fog));
  paths.set((path) => path.found.unlit, before.xyz.add(shown.mul(share)), before.w.add(share));
  stage.scratch.survivors.set(covered.lt(1).bits());
  // The same ray goes on from the next distance that a float can hold.
  const onwards = vertex.distance.as(I32x4).add(1).as(F32x4);
  paths.set((path) => path.ray.origin, paths.get((path) => path.ray.origin).xyz, onwards);
  paths.set(
    (path) => path.ray.direction,
    vertex.point.view.neg(),
    fromCamera.select(paths.get((path) => path.cone).z, F32x4.of(Infinity)),
  );
}

export function shadeKernel(scope: ResourceScope, materialVariant: PlacedMaterialVariant, fog: FogKind): Slot {
  const { features, variant } = materialVariant;
  return heldStageKernel(scope, 'shadeHits', [variant, emits(materialVariant), fog], (stage, material) => {
    const vertex = new Vertex(stage);
    const inputs = new MaterialInputs(features, MaterialRecord.at(material), vertex.point);
    if (features.unlit) showUnlit(vertex, inputs, fog);
    else scatter(vertex, inputs, materialVariant, fog);
  });
}
