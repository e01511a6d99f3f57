/** The normal distribution of a GGX lobe, isotropic or anisotropic, and importance sampling of it. */
import { type F32x4, Matrix, type Vec2, Vec3 } from '../../kernel/index.js';
import { distribution, frameAround, sampleVisibleNormal, smithTerm } from './microfacet.js';

export interface GgxLobe {
  readonly normal: Vec3;
  readonly view: Vec3;
  readonly cosView: F32x4;
  /** Across any anisotropy's direction, and along it. */
  readonly alpha: F32x4;
  readonly alphaAlong: F32x4;
  readonly anisotropy?: { readonly direction: Vec3 } | undefined;
}

function frameOf({ normal, anisotropy }: GgxLobe): Matrix<Vec3> {
  return anisotropy
    ? new Matrix([anisotropy.direction, normal.cross(anisotropy.direction), normal])
    : frameAround(normal);
}

function inFrame(lobe: GgxLobe, vector: Vec3): Vec3 {
  return Vec3.from(frameOf(lobe).columns.map((axis) => axis.dot(vector)));
}

const stretchOf = ({ alpha, alphaAlong }: GgxLobe): Vec3 => new Vec3(alphaAlong, alpha, 1);

/** The density of facets that face `half`. */
export function facetDensity(lobe: GgxLobe, half: Vec3): F32x4 {
  if (!lobe.anisotropy) return distribution(lobe.normal, half, lobe.alpha);
  const slopes = inFrame(lobe, half).div(stretchOf(lobe));
  return slopes.dot(slopes).square().mul(lobe.alpha).mul(lobe.alphaAlong).mul(Math.PI).reciprocal();
}

/** `smithTerm` for an anisotropic lobe. */
export function anisotropicSmithTerm(lobe: GgxLobe, direction: Vec3): F32x4 {
  return inFrame(lobe, direction).mul(stretchOf(lobe)).length();
}

/** A facet normal, sampled in proportion to how much of it the viewer sees. */
export function sampleMicrofacet(lobe: GgxLobe, random: Vec2): Vec3 {
  return frameOf(lobe).apply(sampleVisibleNormal(inFrame(lobe, lobe.view), lobe.alpha, random, lobe.alphaAlong));
}

/** The density of the view's mirror image in a facet from `sampleMicrofacet`. */
export function reflectionDensity(lobe: GgxLobe, half: Vec3): F32x4 {
  const seen = lobe.anisotropy ? anisotropicSmithTerm(lobe, lobe.view) : smithTerm(lobe.cosView, lobe.alpha);
  return lobe.normal
    .dot(half)
    .gt(0)
    .keep(facetDensity(lobe, half).div(seen.add(lobe.cosView).mul(2)));
}
