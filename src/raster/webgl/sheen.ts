/** Sheen as three.js has it: the "Charlie" lobe of Estevez and Kulla with the visibility of Neubelt and Pettineo, 2013. */
import { exp, type F32x4, polynomial, pow, type Vec3 } from '../../kernel/index.js';
import type { BsdfParameters } from '../../shading/bsdf/bsdf-parameters.js';

/** three.js's fit of how much light its sheen reflects. */
function sheenAlbedo(cosView: F32x4, roughness: F32x4): F32x4 {
  const inverse = roughness.add(0.1).reciprocal();
  const slope = polynomial(roughness, [-1.9362, 1.0678, 0.4573]).sub(inverse.mul(0.8469));
  return exp(
    slope
      .mul(cosView)
      .add(polynomial(roughness, [-0.6014, 0.5538, -0.467]))
      .sub(inverse.mul(0.1255)),
  ).saturate();
}

/** Lays a surface's sheen, if it has any, over what the layers below reflect. */
export class SheenLayer {
  constructor(private readonly surface: BsdfParameters) {}

  /** `light` is the mean radiance from all around. */
  overIndirect(below: Vec3, light: Vec3): Vec3 {
    const { sheen, normal, view } = this.surface;
    if (!sheen) return below;
    const albedo = sheenAlbedo(normal.dot(view).saturate(), sheen.roughness);
    return below.mul(sheen.color.largest().mul(albedo).oneMinus()).add(light.mul(sheen.color).mul(albedo));
  }

  overDirect(below: Vec3, light: Vec3): Vec3 {
    const { sheen, normal, view } = this.surface;
    if (!sheen) return below;
    const [cosView, cosLight, cosHalf] = [view, light, light.add(view).normalize()].map((vector) =>
      normal.dot(vector).saturate(),
    );
    const exponent = sheen.roughness.max(1e-4).square().reciprocal();
    const fibres = pow(
      cosHalf
        .square()
        .oneMinus()
        .max(2 ** -7),
      exponent.mul(0.5),
    )
      .mul(exponent.add(2))
      .mul(0.5 / Math.PI);
    const visible = cosLight.add(cosView).sub(cosLight.mul(cosView)).mul(4).reciprocal().saturate();
    const albedo = sheenAlbedo(cosView, sheen.roughness).max(sheenAlbedo(cosLight, sheen.roughness));
    return below
      .mul(sheen.color.largest().mul(albedo).oneMinus())
      .add(sheen.color.mul(fibres.mul(visible).mul(cosLight)));
  }
}
