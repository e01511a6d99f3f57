import { F32x4, Matrix, Vec2, Vec3 } from '../../kernel/index.js';
import type { MaterialInputs, SurfacePoint } from '../material-inputs.js';
import type { Film } from './iridescence.js';
import { frameAround } from './microfacet.js';
import type { Anisotropy } from './specular-lobe.js';
import { type Transmission, transmittance, type Volume } from './transmission.js';

/** A material at some points: the parameters of the BRDF. The optional ones exist only if the material uses them. */
export interface BsdfParameters {
  readonly view: Vec3;
  readonly normal: Vec3;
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
  readonly coat?: { readonly amount: F32x4; readonly roughness: F32x4; readonly normal: Vec3 } | undefined;
  readonly sheen?: { readonly color: Vec3; readonly roughness: F32x4 } | undefined;
  readonly film?: Film | undefined;
  readonly anisotropy?: Anisotropy | undefined;
  readonly transmission?: Transmission | undefined;
  /** The share of the diffuse light that leaves by the other side, and its colour (KHR_materials_diffuse_transmission). */
  readonly diffuseTransmission?: { readonly amount: F32x4; readonly color: Vec3 } | undefined;
}

/** Tangent, bitangent and normal. They are not made orthonormal again, as MikkTSpace asks. */
function tangentFrame({ normal, tangent }: SurfacePoint): Matrix<Vec3> {
  return new Matrix([tangent.xyz, normal.cross(tangent.xyz).mul(tangent.w), normal]);
}

function mappedNormal(inputs: MaterialInputs, map: 'normal' | 'clearcoatNormal'): Vec3 {
  const [{ point, record }, texel] = [inputs, inputs.map(map)];
  const scale = record[`${map}Scale`].splat();
  if (!texel) return point.normal.normalize();
  return tangentFrame(point)
    .apply(
      Vec3.from(texel)
        .sub(0.5)
        .mul(new Vec3(scale, inputs.has('normalScaleY') ? scale.mul(inputs.scalar('normalScaleY')) : scale, 1)),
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

/** Light that bounces more than this would fill in the creases of a white model until they no longer read. */
const MOST_BOUNCED = 0.4;

/** Adds the light that occluders of the same colour bounce in: a geometric series (Stewart and Langer, 1997). */
function withBounces(visibility: F32x4, albedo: Vec3): Vec3 {
  return new Vec3(visibility).div(albedo.min(MOST_BOUNCED).mul(visibility.oneMinus()).oneMinus());
}

function roughnessOf(inputs: MaterialInputs): F32x4 {
  if (inputs.has('glossiness')) return inputs.scalar('glossiness').oneMinus();
  if (!inputs.has('shininess')) return inputs.scalar('roughness');
  // The GGX lobe that is as wide as a Blinn-Phong one (Walter et al., 2007).
  return F32x4.of(2).div(inputs.scalar('shininess').add(2)).sqrt().sqrt();
}

function anisotropyOf(inputs: MaterialInputs, normal: Vec3): Anisotropy {
  const { x: cos, y: sin } = inputs.record.anisotropyRotation.vec3();
  const texel = inputs.map('anisotropyDirection');
  const { x, y } = texel ? new Vec2(texel[0], texel[1]).sub(0.5) : new Vec2(1, 0);
  const along = tangentFrame(inputs.point).apply(new Vec3(x.mul(cos).sub(y.mul(sin)), x.mul(sin).add(y.mul(cos)), 0));
  const direction = along.sub(normal.mul(normal.dot(along))).normalize();
  // Without tangents there is no direction, and so no anisotropy.
  const hasDirection = direction.dot(direction).gt(0.5);
  return {
    direction: direction.where(hasDirection, frameAround(normal).columns[0]),
    strength: hasDirection.keep(inputs.scalar('anisotropy')),
  };
}

function filmOf(inputs: MaterialInputs): Film {
  const { filmIor, thinnestFilm, thickestFilm } = inputs.record;
  const share = inputs.map('filmThickness')?.[0];
  const thickness = share ? thinnestFilm.splat().mix(thickestFilm.splat(), share) : thickestFilm.splat();
  return { amount: inputs.scalar('iridescence'), ior: filmIor.splat(), thickness };
}

function volumeOf(inputs: MaterialInputs): Volume | undefined {
  return inputs.ifUsed('thickness', () => ({
    thickness: inputs.scalar('thickness').mul(inputs.point.scale),
    absorption: inputs.record.absorption.vec3(),
    dispersion: inputs.ifUsed('dispersion', () => inputs.scalar('dispersion')),
  }));
}

function transmissionOf(inputs: MaterialInputs): Transmission {
  return { amount: inputs.scalar('transmission'), ior: inputs.record.ior.splat(), volume: volumeOf(inputs) };
}

function diffuseTransmissionOf(inputs: MaterialInputs): BsdfParameters['diffuseTransmission'] {
  const [color, volume] = [inputs.color('diffuseTransmissionColor'), volumeOf(inputs)];
  const amount = inputs.scalar('diffuseTransmission');
  return { amount, color: volume ? color.mul(transmittance(volume, volume.thickness)) : color };
}

export function evaluateMaterial(inputs: MaterialInputs): BsdfParameters {
  const { point, record } = inputs;
  const baseColor = inputs.baseColor();
  const normal = mappedNormal(inputs, 'normal');
  const f90 = inputs.has('specular') ? inputs.scalar('specular') : F32x4.of(1);
  const occlusion = inputs.map('occlusion');
  const baked = occlusion ? F32x4.of(1).mix(occlusion[0], record.occlusionStrength.splat()) : F32x4.of(1);
  // A baked map already holds the creases that ambient occlusion finds, so the two are not multiplied.
  const unoccluded = point.occlusion ? withBounces(point.occlusion, baseColor).min(baked) : new Vec3(baked);
  const f0 = inputs.has('f0') ? inputs.color('f0').min(1) : new Vec3(0.04);
  return {
    view: point.view,
    normal,
    roughness: antialiased(roughnessOf(inputs), point),
    baseColor,
    metallic: inputs.scalar('metallic'),
    metalColor: inputs.has('metalColor') ? inputs.color('metalColor') : baseColor,
    f0: inputs.has('specular') ? f0.mul(f90) : f0,
    // No real material reflects under 2% head-on, so less is taken to mean that reflection is being turned off.
    f90: inputs.has('shininess') ? f0.largest().mul(50).min(1) : f90,
    ambient: inputs.has('ambient') ? inputs.color('ambient').mul(unoccluded) : unoccluded,
    emissive: inputs.color('emissive'),
    coat: inputs.ifUsed('clearcoat', () => ({
      amount: inputs.scalar('clearcoat'),
      roughness: antialiased(inputs.scalar('clearcoatRoughness'), point),
      normal: mappedNormal(inputs, 'clearcoatNormal'),
    })),
    sheen: inputs.ifUsed('sheen', () => ({
      color: inputs.color('sheen'),
      roughness: inputs.scalar('sheenRoughness').min(1),
    })),
    film: inputs.ifUsed('iridescence', () => filmOf(inputs)),
    anisotropy: inputs.ifUsed('anisotropy', () => anisotropyOf(inputs, normal)),
    transmission: inputs.ifUsed('transmission', () => transmissionOf(inputs)),
    diffuseTransmission: inputs.ifUsed('diffuseTransmission', () => diffuseTransmissionOf(inputs)),
  };
}
