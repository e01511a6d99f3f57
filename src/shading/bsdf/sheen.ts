/** The lobe of cloth (Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017), as KHR_materials_sheen has it. */
import { exp, F32x4, pow } from '../../kernel/index.js';

/** Smoother sheen is a ring too thin for a table to integrate. */
const SMALLEST_ROUGHNESS = 0.07;

/** The paper's fit of the masking exponent, at alpha 0 and at alpha 1. */
const FIT = [
  [25.3245, 21.5473],
  [3.32435, 3.82987],
  [0.16801, 0.19823],
  [-1.27393, -1.9776],
  [-4.85967, -4.32054],
];

function lambda(cosine: F32x4, alpha: F32x4): F32x4 {
  const smoothness = alpha.oneMinus().square();
  const [a, b, c, d, e] = FIT.map(([smooth, rough]) => F32x4.of(rough).mix(smooth, smoothness));
  const curve = (x: F32x4): F32x4 =>
    a
      .div(b.mul(pow(x, c)).add(1))
      .add(d.mul(x))
      .add(e);
  const low = cosine.lt(0.5);
  const mirrored = curve(low.select(cosine, cosine.oneMinus()).max(0));
  return exp(low.select(mirrored, curve(F32x4.of(0.5)).mul(2).sub(mirrored)));
}

/** The white lobe times the cosine of the light. */
export function sheenLobe(cosView: F32x4, cosLight: F32x4, cosHalf: F32x4, roughness: F32x4): F32x4 {
  const alpha = roughness.max(SMALLEST_ROUGHNESS).square();
  const exponent = alpha.reciprocal();
  const fibres = pow(cosHalf.square().oneMinus().max(0), exponent.mul(0.5))
    .mul(exponent.add(2))
    .mul(0.5 / Math.PI);
  const lit = lambda(cosView, alpha).add(lambda(cosLight, alpha)).add(1).mul(cosView).mul(4);
  return cosLight.gt(0).keep(fibres.div(lit));
}
