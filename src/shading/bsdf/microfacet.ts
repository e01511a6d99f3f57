/** The terms of the GGX microfacet model, as in appendix B of the glTF specification. `alpha` is roughness squared. */
import { cosTurns, F32x4, Matrix, sinTurns, type Vec2, Vec3 } from '../../kernel/index.js';

/** Two tangents and the normal, without a branch (Duff et al., "Building an Orthonormal Basis, Revisited", 2017). */
export function frameAround(normal: Vec3): Matrix<Vec3> {
  const { x, y, z } = normal;
  const sign = F32x4.of(1).negateIf(z.lt(0));
  const a = F32x4.of(-1).div(sign.add(z));
  const b = x.mul(y).mul(a);
  return new Matrix([
    new Vec3(sign.mul(x.square()).mul(a).add(1), sign.mul(b), sign.mul(x).neg()),
    new Vec3(b, y.square().mul(a).add(sign), y.neg()),
    normal,
  ]);
}

export function reflect(view: Vec3, normal: Vec3): Vec3 {
  return normal.mul(normal.dot(view).mul(2)).sub(view);
}

/** The image of a direction in the plane at right angles to `normal`. */
export function mirrorAcross(direction: Vec3, normal: Vec3): Vec3 {
  return direction.sub(normal.mul(normal.dot(direction).mul(2)));
}

/** How far Schlick's approximation has gone from head-on reflectance to grazing. */
export function schlickWeight(cosine: F32x4): F32x4 {
  const away = cosine.oneMinus().saturate();
  return away.square().square().mul(away);
}

/** The density of facets that face `half`. The cross product keeps its precision where a dot product is near 1. */
export function distribution(normal: Vec3, half: Vec3, alpha: F32x4): F32x4 {
  const across = normal.cross(half);
  return alpha
    .div(across.dot(across).add(normal.dot(half).mul(alpha).square()))
    .square()
    .mul(1 / Math.PI);
}

/** `cosine` times one plus twice Smith's lambda. */
export function smithTerm(cosine: F32x4, alpha: F32x4): F32x4 {
  return cosine.square().mix(1, alpha.square()).sqrt();
}

/** Height-correlated masking and shadowing, divided by `4 cosView cosLight`. */
export function visibility(cosView: F32x4, cosLight: F32x4, alpha: F32x4): F32x4 {
  return F32x4.of(0.5).div(
    cosLight
      .mul(smithTerm(cosView, alpha))
      .add(cosView.mul(smithTerm(cosLight, alpha)))
      .max(1e-12),
  );
}

/** The share of facets that the viewer sees. */
export function masking(cosView: F32x4, alpha: F32x4): F32x4 {
  return cosView.mul(2).div(cosView.add(smithTerm(cosView, alpha)));
}

/**
 * A facet normal, sampled in proportion to how much of it `view` sees, with the surface normal along +Z
 * (Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023).
 */
export function sampleVisibleNormal(view: Vec3, alpha: F32x4, random: Vec2, alphaAlongX = alpha): Vec3 {
  const stretch = new Vec3(alphaAlongX, alpha, 1);
  const stretched = view.mul(stretch).normalize();
  const z = random.y.oneMinus().mul(stretched.z.add(1)).sub(stretched.z);
  const radius = z.square().oneMinus().max(0).sqrt();
  const onCap = new Vec3(radius.mul(cosTurns(random.x)), radius.mul(sinTurns(random.x)), z);
  return onCap.add(stretched).mul(stretch).normalize();
}
