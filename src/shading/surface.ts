import { F32x4, Matrix, Vec3 } from '../kernel/index.js';
import type { MaterialInputs, SurfacePoint } from './material-inputs.js';

/** A material at some points: the parameters of the BRDF. */
export interface Surface {
  readonly view: Vec3;
  readonly normal: Vec3;
  readonly cosView: F32x4;
  readonly roughness: F32x4;
  readonly baseColor: Vec3;
  readonly metallic: F32x4;
  /** A metal's head-on reflectance. */
  readonly metalColor: Vec3;
  /** A non-metal's reflectance head-on and at grazing angles. */
  readonly f0: Vec3;
  readonly f90: F32x4;
  /** The share of the environment's light that arrives. */
  readonly ambient: Vec3;
  readonly emissive: Vec3;
}

/** Tangent, bitangent and normal. They are not made orthonormal again, as MikkTSpace asks. */
function tangentFrame({ normal, tangent }: SurfacePoint): Matrix<Vec3> {
  return new Matrix([tangent.xyz, normal.cross(tangent.xyz).mul(tangent.w), normal]);
}

function mappedNormal(point: SurfacePoint, texel: F32x4[] | undefined, scale: F32x4): Vec3 {
  if (!texel) return point.normal.normalize();
  return tangentFrame(point)
    .apply(
      Vec3.from(texel)
        .sub(0.5)
        .mul(new Vec3(scale, scale, 1)),
    )
    .normalize();
}

/**
 * Widens the lobe by how much the surface curves inside the pixel, so that highlights on small shapes do not sparkle
 * (Tokuyoshi and Kaplanyan, "Improved Geometric Specular Antialiasing", 2019).
 */
function antialiased(roughness: F32x4, { normalVariance }: SurfacePoint): F32x4 {
  return roughness.square().square().add(normalVariance.mul(2).min(0.18)).min(1).sqrt().sqrt();
}

function roughnessOf(inputs: MaterialInputs): F32x4 {
  if (!inputs.has('shininess')) return inputs.scalar('roughness');
  // The GGX lobe that is as wide as a Blinn-Phong one (Walter et al., 2007).
  return F32x4.of(2).div(inputs.scalar('shininess').add(2)).sqrt().sqrt();
}

export function evaluateSurface(inputs: MaterialInputs): Surface {
  const { point, record } = inputs;
  const baseColor = inputs.baseColor();
  const normal = mappedNormal(point, inputs.map('normal'), record.normalScale.splat());
  const f90 = inputs.has('specular') ? inputs.scalar('specular') : F32x4.of(1);
  const occlusion = inputs.map('occlusion');
  const unoccluded = occlusion ? F32x4.of(1).mix(occlusion[0], record.occlusionStrength.splat()) : F32x4.of(1);
  const f0 = inputs.has('f0') ? inputs.color('f0').min(1) : new Vec3(0.04);
  return {
    view: point.view,
    normal,
    cosView: normal.dot(point.view).abs().clamp(1e-4, 1),
    roughness: antialiased(roughnessOf(inputs), point),
    baseColor,
    metallic: inputs.scalar('metallic'),
    metalColor: inputs.has('metalColor') ? inputs.color('metalColor') : baseColor,
    f0: inputs.has('specular') ? f0.mul(f90) : f0,
    // No real material reflects under 2% head-on, so less is taken to mean that reflection is being turned off.
    f90: inputs.has('shininess') ? f0.largest().mul(50).min(1) : f90,
    ambient: inputs.has('ambient') ? inputs.color('ambient').mul(unoccluded) : new Vec3(unoccluded),
    emissive: inputs.color('emissive'),
  };
}
