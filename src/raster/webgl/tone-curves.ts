/** The tone curves of three.js, each by its published constants. */
import type { WebGlOptions } from '../../frame/webgl-options.js';
import { log2, Matrix, polynomial, pow, type Vec3 } from '../../kernel/index.js';
import { acesFit, toneMap } from '../../shading/tone-mapping.js';

export type ToneCurve = NonNullable<WebGlOptions['tone']>;

const TO_REC2020 = [
  [0.6274, 0.3293, 0.0433],
  [0.0691, 0.9195, 0.0113],
  [0.0164, 0.088, 0.8956],
];
const FROM_REC2020 = [
  [1.6605, -0.5876, -0.0728],
  [-0.1246, 1.1329, -0.0083],
  [-0.0182, -0.1006, 1.1187],
];
const AGX_INSET = [
  [0.856627153, 0.095121241, 0.048251606],
  [0.137318973, 0.761241991, 0.101439036],
  [0.111898213, 0.076799419, 0.811302368],
];
const AGX_OUTSET = [
  [1.127100582, -0.110606643, -0.016493939],
  [-0.141329763, 1.157823702, -0.016493939],
  [-0.141329763, -0.110606643, 1.251936407],
];
/** The stops that AgX spans, and a polynomial fit of its contrast curve. */
const [AGX_LOWEST, AGX_HIGHEST] = [-12.47393, 4.026069];
const AGX_CONTRAST = [-0.00232, 0.1191, 0.4298, -6.868, 31.96, -40.14, 15.5];

/** Troy Sobotka's AgX, in Rec. 2020. */
function agx(color: Vec3): Vec3 {
  const inset = Matrix.ofRows(AGX_INSET).apply(Matrix.ofRows(TO_REC2020).apply(color));
  const curved = inset.map((channel) =>
    polynomial(
      log2(channel.max(1e-10))
        .sub(AGX_LOWEST)
        .div(AGX_HIGHEST - AGX_LOWEST)
        .saturate(),
      AGX_CONTRAST,
    ),
  );
  const linear = Matrix.ofRows(AGX_OUTSET)
    .apply(curved)
    .map((channel) => pow(channel.max(0), 2.2));
  return Matrix.ofRows(FROM_REC2020).apply(linear);
}

/** Jim Hejl and Richard Burgess-Dawson's fit of a film stock. */
function cineon(color: Vec3): Vec3 {
  return color.map((channel) => {
    const x = channel.sub(0.004).max(0);
    return pow(polynomial(x, [0, 0.5, 6.2]).div(polynomial(x, [0.06, 1.7, 6.2])), 2.2);
  });
}

/** From exposed light to display light, from 0 to 1. */
export function toneCurve(color: Vec3, curve: ToneCurve): Vec3 {
  if (curve === 'linear' || curve === 'neutral') return toneMap(color, curve).saturate();
  // Reinhard's curve is the one that ninua undoes for glass.
  if (curve === 'reinhard') return toneMap(color, 'reversible');
  return { agx, cineon, 'aces-filmic': acesFit }[curve](color.map((channel) => channel.clamp(0, 1e9))).saturate();
}
