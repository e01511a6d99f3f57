/**
 * The colours of a thin film (Belcour and Barla, "A Practical Extension to Microfacet Theory for the Modeling of
 * Varying Iridescence", 2017), with the simplifications and constants of KHR_materials_iridescence.
 */
import { cosTurns, exp, type F32x4, Matrix, smoothstep, Vec3 } from '../../kernel/index.js';
import { schlickWeight } from './microfacet.js';

export interface Film {
  readonly amount: F32x4;
  readonly ior: F32x4;
  /** In nanometres. */
  readonly thickness: F32x4;
}

/** The Gaussians whose sums fit the CIE colour matching functions over frequency, for lengths in nanometres. */
const SENSITIVITY = [
  { channel: 0, height: 5.4856e-13, centre: 1.681e-3, variance: 4.3278e-9 },
  { channel: 0, height: 9.747e-14, centre: 2.2399e-3, variance: 4.5282e-9 },
  { channel: 1, height: 4.4201e-13, centre: 1.7953e-3, variance: 9.3046e-9 },
  { channel: 2, height: 5.2481e-13, centre: 2.2084e-3, variance: 6.6121e-9 },
];
const XYZ_TO_RGB = [
  [3.2404542, -1.5371385, -0.4985314],
  [-0.969266, 1.8760108, 0.041556],
  [0.0556434, -0.2040259, 1.0572252],
];

/** What the eye sees of the interference between two rays that are `path` nanometres apart. */
function interference(path: F32x4): Vec3 {
  const xyz = [0, 1, 2].map((index) =>
    SENSITIVITY.filter(({ channel }) => channel === index)
      .map(({ height, centre, variance }) => {
        const scale = (height * Math.sqrt(2 * Math.PI * variance * 1e18)) / 1.0685e-7;
        return cosTurns(path.mul(centre))
          .mul(exp(path.square().mul(-4 * Math.PI * Math.PI * variance)))
          .mul(scale);
      })
      .reduce((a, b) => a.add(b)),
  );
  return Matrix.ofRows(XYZ_TO_RGB).apply(Vec3.from(xyz));
}

function reflectance(inner: F32x4, outer: F32x4 | number, cosine: F32x4): F32x4 {
  return inner.sub(outer).div(inner.add(outer)).square().mix(1, schlickWeight(cosine));
}

/** Gives the head-on reflectance with which Schlick's formula matches, at this angle, a base under the film. */
export function filmOver({ amount, ior, thickness }: Film, cosine: F32x4): (f0: Vec3) => Vec3 {
  // Nearer to grazing everything reflects all light, which says nothing about the head-on value.
  const cosView = cosine.max(0.1);
  const cosInside = cosView.square().oneMinus().div(ior.square()).oneMinus().max(0).sqrt();
  const path = ior.mul(thickness).mul(cosInside).mul(2);
  const [once, twice] = [interference(path), interference(path.mul(2))];
  const top = reflectance(ior, 1, cosView);
  const through = top.oneMinus();
  const grazing = schlickWeight(cosView);
  // A film of no thickness is no film.
  const strength = amount.mul(smoothstep(0, 0.03, thickness));
  return (f0) =>
    f0.map((base, channel) => {
      const root = base.clamp(0, 0.9999).sqrt();
      const baseIor = root.add(1).div(root.oneMinus());
      const bottom = reflectance(baseIor, ior, cosInside);
      const bounce = top.mul(bottom).clamp(1e-5, 0.9999);
      const returned = through.square().mul(bottom).div(bounce.oneMinus());
      // A round trip in the film turns the phase by half a wave only if the base is denser.
      const first = once.parts[channel].mul(bounce.sqrt()).negateIf(baseIor.ge(ior));
      const waves = first.add(twice.parts[channel].mul(bounce)).mul(returned.sub(through)).mul(2);
      const fresnel = top.add(returned).add(waves);
      return base.mix(fresnel.sub(grazing).div(grazing.oneMinus()).saturate(), strength);
    });
}
