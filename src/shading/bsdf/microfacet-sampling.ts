/** The facets of a GGX lobe, round or brushed. */
import { type F32x4, Matrix, type Vec2, Vec3 } from '../../kernel/index.js';
import { distribution, frameAround, sampleVisibleNormal, smithTerm } from './microfacet.js';
import type { SpecularLobe } from './specular-lobe.js';

function frameOf({ normal, anisotropy }: SpecularLobe): Matrix<Vec3> {
  return anisotropy
    ? new Matrix([anisotropy.direction, normal.cross(anisotropy.direction), normal])
    : frameAround(normal);
}

function inFrame(lobe: SpecularLobe, vector: Vec3): Vec3 {
  return Vec3.from(frameOf(lobe).columns.map((axis) => axis.dot(vector)));
}

const stretchOf = ({ alpha, alphaAlong }: SpecularLobe): Vec3 => new Vec3(alphaAlong, alpha, 1);

/** The density of facets that face `half`. */
export function facetDensity(lobe: SpecularLobe, half: Vec3): F32x4 {
  if (!lobe.anisotropy) return distribution(lobe.normal, half, lobe.alpha);
  const slopes = inFrame(lobe, half).div(stretchOf(lobe));
  return slopes.dot(slopes).square().mul(lobe.alpha).mul(lobe.alphaAlong).mul(Math.PI).reciprocal();
}

/** `smithTerm` for a brushed lobe. */
export function brushedSmithTerm(lobe: SpecularLobe, direction: Vec3): F32x4 {
  return inFrame(lobe, direction).mul(stretchOf(lobe)).length();
}

/** A facet normal, drawn in proportion to how much of it the viewer sees. */
export function sampleMicrofacet(lobe: SpecularLobe, random: Vec2): Vec3 {
  return frameOf(lobe).apply(sampleVisibleNormal(inFrame(lobe, lobe.view), lobe.alpha, random, lobe.alphaAlong));
}

/** The density of the view's mirror image in a facet from `sampleMicrofacet`. */
export function reflectionDensity(lobe: SpecularLobe, half: Vec3): F32x4 {
  const seen = lobe.anisotropy ? brushedSmithTerm(lobe, lobe.view) : smithTerm(lobe.cosView, lobe.alpha);
  return lobe.normal
    .dot(half)
    .gt(0)
    .keep(facetDensity(lobe, half).div(seen.add(lobe.cosView).mul(2)));
}
