/**
 * The one BRDF: glTF's mix of a metal and a coated diffuse base, made to conserve energy. The light that single
 * scattering loses on rough facets is added back (Turquin, "Practical multiple scattering compensation for microfacet
 * models", 2019), and the base gets only what its coating does not reflect.
 */
import { type F32x4, Vec3 } from '../kernel/index.js';
import { lookUpAlbedo } from './albedo-table.js';
import { distribution, reflect, schlickWeight, visibility } from './microfacet.js';
import type { Surface } from './surface.js';

/** A perfect mirror would show a punctual light in no pixel at all. */
const SMALLEST_ALPHA = 0.002;

/** Light from all around, blurred by a lobe. */
export interface Surroundings {
  blurred(direction: Vec3, roughness: F32x4): Vec3;
  /** The cosine-weighted mean radiance about a normal. */
  diffuse(normal: Vec3): Vec3;
}

/** The direction that a rough lobe is centred on leans from the mirror direction towards the normal. */
function lobeCentre(view: Vec3, normal: Vec3, roughness: F32x4): Vec3 {
  return reflect(view, normal).mix(normal, roughness.square().square());
}

export class Brdf {
  /** The specular lobe's Fresnel term goes from `headOn` to `grazing`. Both include the multiple scattering. */
  private readonly headOn: Vec3;
  private readonly grazing: Vec3;
  private readonly specularAlbedo: Vec3;
  private readonly diffuseAlbedo: Vec3;

  constructor(private readonly surface: Surface) {
    const { f0, f90, metalColor, metallic, baseColor, cosView, roughness } = surface;
    const albedo = lookUpAlbedo(cosView, roughness);
    const lost = albedo.headOn.add(albedo.grazing).reciprocal().sub(1);
    const [coatGain, metalGain] = [f0, metalColor.min(1)].map((color) => color.mul(lost).add(1));
    const coatAlbedo = f0.mul(albedo.headOn).add(f90.mul(albedo.grazing)).mul(coatGain);
    this.headOn = f0.mul(coatGain).mix(metalColor.mul(metalGain), metallic);
    this.grazing = coatGain.mul(f90).mix(metalGain, metallic);
    this.specularAlbedo = this.headOn.mul(albedo.headOn).add(this.grazing.mul(albedo.grazing));
    this.diffuseAlbedo = baseColor.mul(coatAlbedo.largest().oneMinus().mul(metallic.oneMinus()));
  }

  /** The radiance reflected for each unit of illuminance that arrives from the direction `light`. */
  towards(light: Vec3): Vec3 {
    const { normal, view, cosView, roughness } = this.surface;
    const alpha = roughness.square().max(SMALLEST_ALPHA);
    const half = light.add(view).normalize();
    const cosLight = normal.dot(light).saturate();
    const lobe = distribution(normal, half, alpha).mul(visibility(cosView, cosLight, alpha));
    const fresnel = this.headOn.mix(this.grazing, schlickWeight(view.dot(half)));
    return fresnel
      .mul(lobe)
      .add(this.diffuseAlbedo.mul(1 / Math.PI))
      .mul(new Vec3(cosLight));
  }

  /** The radiance reflected from the surroundings, by the split-sum approximation. */
  under(surroundings: Surroundings): Vec3 {
    const { normal, view, roughness } = this.surface;
    const reflected = surroundings.blurred(lobeCentre(view, normal, roughness), roughness).mul(this.specularAlbedo);
    return reflected.add(surroundings.diffuse(normal).mul(this.diffuseAlbedo));
  }
}
