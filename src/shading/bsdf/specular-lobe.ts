import { F32x4, type Vec3 } from '../../kernel/index.js';
import { type Albedo, lookUpAlbedo } from './albedo-table.js';
import { reflect, visibility } from './microfacet.js';
import { anisotropicSmithTerm, facetDensity } from './microfacet-sampling.js';

/** A perfect mirror would show a punctual light in no pixel at all. */
const SMALLEST_ALPHA = 0.002;

/** As on brushed metal, the lobe is wider along `direction`, a unit vector in the surface. */
export interface Anisotropy {
  readonly direction: Vec3;
  readonly strength: F32x4;
}

/** The shape of one GGX reflection, apart from its Fresnel term. */
export class SpecularLobe {
  readonly cosView: F32x4;
  readonly albedo: Albedo;
  /** Light that bounces between facets adds this many times the head-on reflectance to the lobe's strength. */
  readonly lost: F32x4;
  /** Across any anisotropy, and along it. */
  readonly alpha: F32x4;
  readonly alphaAlong: F32x4;

  constructor(
    readonly view: Vec3,
    readonly normal: Vec3,
    readonly roughness: F32x4,
    readonly anisotropy?: Anisotropy,
  ) {
    this.cosView = normal.dot(view).abs().clamp(1e-4, 1);
    this.alpha = roughness.square().max(SMALLEST_ALPHA);
    this.alphaAlong = anisotropy ? this.alpha.mix(1, anisotropy.strength.square()) : this.alpha;
    this.albedo = lookUpAlbedo(this.cosView, anisotropy ? this.roundEquivalent(anisotropy) : roughness);
    this.lost = this.albedo.headOn.add(this.albedo.grazing).reciprocal().sub(1);
  }

  /**
   * The roughness of an isotropic lobe that reflects about as much: that of the facets' mean squared slope. Slopes at
   * right angles to a slanted view lose the most light, so they count for more.
   */
  private roundEquivalent({ direction }: Anisotropy): F32x4 {
    const { view, alpha, alphaAlong } = this;
    const across = this.normal.cross(direction).dot(view);
    const shareAlong = across.square().sub(direction.dot(view).square()).mul(0.25).add(0.5);
    return alpha.square().mix(alphaAlong.square(), shareAlong).sqrt().sqrt();
  }

  /** The lobe times the cosine of the light, for a Fresnel term of 1. */
  towards(light: Vec3, half: Vec3): F32x4 {
    const { normal, cosView, alpha, anisotropy } = this;
    const [cosLight, facets] = [normal.dot(light).saturate(), facetDensity(this, half)];
    if (!anisotropy) return facets.mul(visibility(cosView, cosLight, alpha)).mul(cosLight);
    const [seen, lit] = [this.view, light].map((vector) => anisotropicSmithTerm(this, vector));
    return facets.mul(F32x4.of(0.5).div(cosLight.mul(seen).add(cosView.mul(lit)).max(1e-12))).mul(cosLight);
  }

  /** Where to look up blurred image-based lighting for it. */
  centre(): Vec3 {
    const { view, roughness, anisotropy } = this;
    let { normal } = this;
    if (anisotropy) {
      // A bent normal, as on a cylinder along the grooves, stretches reflections. KHR_materials_anisotropy suggests it.
      const grooves = normal.cross(anisotropy.direction);
      const bent = grooves.cross(view).cross(grooves);
      normal = bent.mix(normal, anisotropy.strength.mul(roughness.oneMinus()).oneMinus().square().square()).normalize();
    }
    // A rough lobe leans from the mirror direction towards the normal.
    return reflect(view, normal).mix(normal, roughness.square().square());
  }
}
