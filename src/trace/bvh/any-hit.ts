/** Any-hit kernels: during traversal, they decide whether a masked, blended or transmissive surface stops a ray. */

import { FAINTEST_ALPHA } from '../../frame/data-passes.js';
import { F32x4, four, type I32, I32x4, when } from '../../kernel/index.js';
import type { PlacedMaterialVariant } from '../../prepare/material-table.js';
import { varyingsOf } from '../../prepare/primitive-values.js';
import { SubmeshFlag } from '../../prepare/records.js';
import type { SubmeshTable } from '../../prepare/submesh-table.js';
import { Block, type ResourceScope } from '../../runtime/block.js';
import { heapView } from '../../runtime/heap.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { heldCallee } from '../../runtime/kernels.js';
import { Brdf } from '../../shading/bsdf/brdf.js';
import { evaluateMaterial } from '../../shading/bsdf/bsdf-parameters.js';
import { MaterialInputs } from '../../shading/material-inputs.js';
import { type MaterialFeatures, MaterialRecord, transmits } from '../../shading/material-record.js';
import { hash, toFraction } from '../hash.js';
import { facing, interpolate, surfacePoint } from './hit-attributes.js';
import {
  MaterialProgram,
  MOST_LAYERS,
  RayRecord,
  type RayView,
  ShadowRay,
  Traversal,
  type TraversalView,
} from './traversal-records.js';

export function needsAnyHit(features: MaterialFeatures): boolean {
  return features.alphaMode !== 'opaque' || transmits(features);
}

/** Whether the ray comes from the camera, directly or by mirrors and clear glass. Only those look for billboards. */
function inPlainSight(ray: RayView): I32 {
  return ray.required.get().and(SubmeshFlag.billboard).ne(0);
}

/** Sets `stops` for a blended surface. */
function testBlended(traversal: TraversalView, ray: RayView, coverage: F32x4, unlit: boolean): void {
  const { candidate, layerCount, stops } = traversal;
  // Stochastic transparency. Hashing the triangle in makes layers independent of each other.
  const random = hash(
    hash(hash(candidate.hit.instance.splat()).add(candidate.hit.triangle.splat())).add(ray.random.splat()),
  );
  stops.set(toFraction(random).lt(coverage).any());
  // That would show as noise where the camera sees it. There, unlit surfaces are composited when they are shaded, and
  // lit ones are listed for blended-layers.ts to choose from.
  when((unlit ? inPlainSight(ray) : ray.culls.get()).and(coverage.gt(0).any()), () => {
    if (unlit) return stops.set(1);
    when(coverage.lt(1).any().and(layerCount.get().lt(MOST_LAYERS)), () => {
      const layer = traversal.layers.at(layerCount.get());
      layer.hit.place.store(candidate.hit.place.load(I32x4));
      layer.distance.set(candidate.distance.get());
      layer.back.set(candidate.back.get());
      layer.coverage.set(coverage.lane(0));
      layerCount.set(layerCount.get().add(1));
      stops.set(0);
    });
  });
}

/**
 * A kernel that takes a `Traversal`, the ray and the material's record, and sets the traversal's `stops`. With a `cutoff`,
 * chance plays no part: all that covers at least so much stops the ray.
 */
export function anyHitKernel(
  scope: ResourceScope,
  { features, variant }: PlacedMaterialVariant,
  cutoff?: number,
): Slot {
  return heldCallee(scope, 'testAlpha', [variant, cutoff], (traversalAddress, rayAddress, material) => {
    const [traversal, ray] = [Traversal.at(traversalAddress), RayRecord.at(rayAddress)];
    const packed = interpolate(traversal, traversal.candidate.hit, varyingsOf(features, transmits(features), false));
    const point = surfacePoint(
      (name) => four((lane) => packed[name]?.broadcast(lane) ?? F32x4.of(0)),
      ray.direction.vec3().neg(),
      traversal.candidate.back.splat().ne(0),
      0,
    );
    const inputs = new MaterialInputs(features, MaterialRecord.at(material), point);
    const coverage = inputs.coverage();
    if (cutoff !== undefined) return traversal.stops.set(coverage.ge(cutoff).any());
    if (features.shadowCatcher) traversal.stops.set(inPlainSight(ray));
    else if (features.alphaMode === 'blend') testBlended(traversal, ray, coverage, features.unlit);
    else traversal.stops.set(coverage.gt(0).any());

    if (!transmits(features)) return;
    // No path can find a punctual light through glass, so its shadow rays go straight through, and are tinted.
    when(traversal.stops.get().and(ray.required.get().eq(SubmeshFlag.castsShadow)), () => {
      const surface = evaluateMaterial(inputs);
      const tint = new Brdf({ ...surface, normal: facing(surface.normal, surface.view) }).shadowTint();
      const { light } = ShadowRay.at(rayAddress);
      const left = light.get().mul(tint.x.shuffle([0, 4, 0, 4], tint.y).shuffle([0, 1, 4, 4], tint.z));
      light.set(left);
      traversal.stops.set(left.as(I32x4).gt(0).any().not());
    });
  });
}

/** The address of a table of `MaterialProgram`s that lets a ray pass where the id pass would see through. */
export function pickingPrograms({ materialVariants }: SubmeshTable, scope: ResourceScope): number {
  const programs = scope.own(Block.zeroed(materialVariants.length * MaterialProgram.size)).address;
  materialVariants.forEach((materialVariant, number) => {
    if (materialVariant.features.alphaMode === 'opaque') return;
    // Packed textures are filled in later, and a pick cannot wait for them.
    const isPacked = materialVariant.features.lookups.some(({ bytesPerTexel }) => bytesPerTexel === 2);
    const program = {
      material: materialVariant.address,
      anyHit: anyHitKernel(scope, materialVariant, isPacked ? 0 : FAINTEST_ALPHA),
    };
    MaterialProgram.write(heapView(), programs + number * MaterialProgram.size, program);
  });
  return programs;
}
