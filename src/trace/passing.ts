/** Decides, during a walk, whether a cut-out, translucent or clear surface stops a ray. */
import { F32x4, four, type I32, I32x4, Mask, Vec3, when } from '../kernel/index.js';
import type { PlacedFinish } from '../prepare/part-table.js';
import { varyingsOf } from '../prepare/primitive-values.js';
import { PartFlag } from '../prepare/records.js';
import type { Slot } from '../runtime/kernel-table.js';
import { callee } from '../runtime/kernels.js';
import { MaterialInputs } from '../shading/material-inputs.js';
import { type MaterialFeatures, MaterialRecord, transmits } from '../shading/material-record.js';
import { locate, surfacePoint } from './locate.js';
import { hash, toFraction } from './sequence.js';
import { RayRecord, ShadowRay, Walk } from './walk-records.js';

export function mayLetPass(features: MaterialFeatures): boolean {
  return features.alphaMode !== 'opaque' || transmits(features);
}

/** The share of rays that the surface stops. */
export function coverageOf(inputs: MaterialInputs): F32x4 {
  const { alphaMode } = inputs.features;
  if (alphaMode === 'opaque') return F32x4.of(1);
  if (alphaMode === 'blend') return inputs.alpha().saturate();
  return inputs.alpha().ge(inputs.record.alphaCutoff.splat()).keep(F32x4.of(1));
}

/** A kernel that takes a `Walk`, the ray and the material's record, and sets the walk's `stops`. */
export function stopsKernel({ features, variant }: PlacedFinish): Slot {
  return callee('testAlpha', variant, (walkAddress, rayAddress, material) => {
    const [walk, ray] = [Walk.at(walkAddress), RayRecord.at(rayAddress)];
    const packed = locate(walk, walk.candidate, varyingsOf(features, false, false));
    const point = surfacePoint(
      (name) => four((lane) => packed[name]?.broadcast(lane) ?? F32x4.of(0)),
      new Vec3(0),
      Mask.of(false),
      0,
    );
    const inputs = new MaterialInputs(features, MaterialRecord.at(material), point);
    const coverage = coverageOf(inputs);
    // Each triangle shifts the ray's number in its own way, so that layers are independent but each stays stratified.
    const shift = hash(hash(walk.candidate.instance.splat()).add(walk.candidate.triangle.splat()));
    const byChance = toFraction(shift.add(ray.chance.splat())).lt(coverage).any();
    // The camera's rays are blended with unlit surfaces exactly, when those are shaded.
    const stops: I32 = features.unlit ? ray.culls.get().select(coverage.gt(0).any(), byChance) : byChance;
    walk.stops.set(stops);

    if (!transmits(features)) return;
    // No path can find a punctual light through glass, so its shadow rays go straight through, and are tinted.
    when(stops.and(ray.required.get().eq(PartFlag.castsShadow)), () => {
      const color = inputs.has('thickness') ? inputs.baseColor().map((channel) => channel.sqrt()) : inputs.baseColor();
      const tint = color.mul(inputs.scalar('transmission')).mul(inputs.scalar('metallic').oneMinus()).saturate();
      const { light } = ShadowRay.at(rayAddress);
      const left = light.get().mul(tint.x.shuffle([0, 4, 0, 4], tint.y).shuffle([0, 1, 4, 4], tint.z));
      light.set(left);
      walk.stops.set(left.as(I32x4).gt(0).any().not());
    });
  });
}
