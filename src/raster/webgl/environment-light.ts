/** Image-based lighting, as three.js shares it out among a material's lobes. */
import { Matrix, Vec3 } from '../../kernel/index.js';
import { type Brdf, type ImageBasedLighting, type Reflection, sum } from '../../shading/bsdf/brdf.js';
import { sampleOctahedral, sampleOctahedralLevel } from '../../shading/lights/octahedral.js';
import { ROUGHEST_LEVEL } from '../../shading/lights/prefilter.js';
import type { MaterialInputs } from '../../shading/material-inputs.js';

/** A material's own environment. Without one it is dark all round. */
export function imageBasedLighting({ features, record }: MaterialInputs): ImageBasedLighting {
  const [map, intensity] = [record.environment.get(), record.environmentIntensity.splat()];
  const matrix = new Matrix([0, 1, 2].map((column) => record.environmentMatrix.at(column).vec3()));
  const lit = (lookUp: () => Vec3): Vec3 => (features.webgl?.environment ? lookUp().mul(intensity) : new Vec3(0));
  return {
    blurred: (direction, roughness) =>
      lit(() => sampleOctahedral(map, roughness.mul(ROUGHEST_LEVEL), matrix.apply(direction))),
    diffuse: (normal) => lit(() => sampleOctahedralLevel(map, ROUGHEST_LEVEL, matrix.apply(normal))),
  };
}

/**
 * Unlike `Brdf.under`, it takes from the diffuse light all that is scattered between facets
 * (Fdez-Agüera, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting", 2019).
 */
export function reflectedEnvironment(
  { surface, specular, coat, diffuseAlbedo }: Brdf,
  ibl: ImageBasedLighting,
  diffuseLight: Vec3,
): Vec3 {
  const { f0, metalColor, metallic } = surface;
  const mirrored = ({ lobe }: Reflection): Vec3 => ibl.blurred(lobe.centre(), lobe.roughness);
  const single = specular.albedo.div(f0.mix(metalColor, metallic).mul(specular.lobe.lost).add(1));
  const diffused = diffuseLight.mul(diffuseAlbedo.add(specular.albedo.sub(single)));
  return sum([mirrored(specular).mul(single), diffused, coat && mirrored(coat).mul(coat.albedo)]);
}
