/**
 * Light from a rectangle, by linearly transformed cosines (Heitz et al., "Real-Time Polygonal-Light Shading with Linearly
 * Transformed Cosines", 2016). In place of the paper's table, the transform is a closed form that is exact for a smooth surface.
 */
import { type F32x4, f32x4, polynomial, struct, Vec3, type ViewOf } from '../../kernel/index.js';
import { type Brdf, type Reflection, sum } from '../../shading/bsdf/brdf.js';
import { frameAround, smithTerm } from '../../shading/bsdf/microfacet.js';

export const RectLightRecord = struct({ radiance: f32x4, position: f32x4, halfWidth: f32x4, halfHeight: f32x4 });

/** An arc's part of the vector form factor, by the fit of Hill and Heitz, "Real-Time Area Lighting", 2016. */
function arc(from: Vec3, to: Vec3): Vec3 {
  const cosine = from.dot(to);
  const fit = polynomial(cosine.abs(), [0.8543985, 0.4965155, 0.0145206]).div(
    polynomial(cosine.abs(), [3.417594, 4.1616724, 1]),
  );
  const obtuse = cosine.square().oneMinus().max(1e-7).sqrt().reciprocal().mul(0.5).sub(fit);
  return from.cross(to).mul(cosine.gt(0).select(fit, obtuse));
}

/** The share of a cosine lobe about `axis` that a polygon covers. A sphere of the same form factor stands in for it at the horizon. */
function formFactor(corners: readonly Vec3[], axis: Vec3): F32x4 {
  const unit = corners.map((corner) => corner.normalize());
  const total = sum(unit.map((corner, index) => arc(unit[(index + 1) % unit.length], corner)));
  const size = total.length();
  return size.square().add(total.dot(axis)).div(size.add(1)).max(0);
}

function reflected({ lobe, albedo }: Reflection, corners: readonly Vec3[]): Vec3 {
  const axis = lobe.centre().normalize();
  const sideways = lobe.normal.cross(axis).normalize();
  const across = sideways.where(sideways.dot(sideways).gt(0.5), frameAround(axis).columns[0]);
  // A reflection turns twice as far as the facet, and less than that across a slanted view. The roughest lobe is about a cosine.
  const width = lobe.alpha.mul(2).div(lobe.alpha.square().mul(2.1).add(1).sqrt());
  const widths = new Vec3(width.mul(smithTerm(lobe.cosView, lobe.alpha)), width, 1);
  const stretched = corners.map((corner) =>
    new Vec3(corner.dot(across), corner.dot(axis.cross(across)), corner.dot(axis)).div(widths),
  );
  return albedo.mul(formFactor(stretched, new Vec3(0, 0, 1)));
}

export function rectRadiance(light: ViewOf<typeof RectLightRecord>, brdf: Brdf, position: Vec3): Vec3 {
  const [middle, across, up] = [light.position.vec3().sub(position), light.halfWidth.vec3(), light.halfHeight.vec3()];
  const corners = [across.add(up), across.sub(up), across.add(up).neg(), up.sub(across)].map((corner) =>
    middle.add(corner),
  );
  const { baseColor, metallic, normal } = brdf.surface;
  const diffuse = baseColor.mul(metallic.oneMinus().mul(formFactor(corners, normal)));
  const share = sum([diffuse, reflected(brdf.specular, corners), brdf.coat && reflected(brdf.coat, corners)]);
  return share.mul(light.radiance.vec3()).where(middle.dot(across.cross(up)).gt(0), 0);
}
