/**
 * The shadows of glass. Beside a light's shadow map of everything else, a second one has the depth of the nearest glass,
 * and a map of tints has what all the glass in front of the first opaque surface lets through.
 */
import type { Viewpoint } from '../../frame/projection.js';
import { Vec3, variable, when } from '../../kernel/index.js';
import type { PlacedMaterialVariant } from '../../prepare/material-table.js';
import { varyingsOf } from '../../prepare/primitive-values.js';
import { SubmeshFlag } from '../../prepare/records.js';
import { isPlainGlass } from '../../prepare/submeshes.js';
import type { ResourceScope } from '../../runtime/block.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { Brdf } from '../../shading/bsdf/brdf.js';
import { evaluateMaterial } from '../../shading/bsdf/bsdf-parameters.js';
import { packBytes } from '../../shading/srgb.js';
import type { Rasterizer } from '../rasterizer.js';
import { Layer, type SamplePattern, samplePattern, TILE_CELLS } from '../records.js';
import { stageKernel } from '../stage.js';
import { blendKernel, compositeKernel } from '../tile/blending.js';
import { materialKernel, type ProgramData, setVector } from '../tile/material-programs.js';
import { storeOutput } from '../tile/resolve.js';
import { setUpKernel } from '../tile/triangle-set-up.js';
import { hasLayer } from '../tile/write-samples.js';

/** Gives as the colour what glass lets through of the light, which is the pass's camera. Other materials only hide glass. */
function tintProgram(
  scope: ResourceScope,
  materialVariant: PlacedMaterialVariant,
  pattern: SamplePattern,
): ProgramData {
  if (!isPlainGlass(materialVariant)) return {};
  const shade = materialKernel(scope, 'shadeTint', 0, materialVariant, pattern, (_, inputs, out) => {
    setVector(out.color, new Brdf(evaluateMaterial(inputs)).shadowTint());
    out.alpha.set(inputs.coverage());
  });
  return { setUp: setUpKernel(varyingsOf(materialVariant.features, true, true)), shade, flags: SubmeshFlag.blended };
}

/** Writes the product of each texel's fragments, as linear bytes. */
function writeTintsKernel(pattern: SamplePattern): Slot {
  const multiply = compositeKernel('multiplyTints', 0, () => {
    const product = variable(new Vec3(1));
    return {
      add: ({ color, alpha }) => product.update((old) => old.mul(new Vec3(1).mix(color, alpha))),
      pixels: () => packBytes(product.get().saturate().parts),
    };
  });
  return stageKernel('writeTints', pattern, (stage) => {
    const { colors } = stage.scratch;
    colors.place.fill(255, TILE_CELLS * 16);
    when(hasLayer(stage, Layer.blended), () => stage.call(blendKernel(pattern, multiply)));
    storeOutput(stage, pattern, colors.place);
  });
}

/** The view must be a whole number of tiles. */
export function drawTints(rasterizer: Rasterizer, view: Viewpoint, output: number): Promise<unknown> {
  const pattern = samplePattern(1);
  return rasterizer.draw({
    view,
    pattern,
    target: { kind: 'own', write: writeTintsKernel(pattern) },
    required: SubmeshFlag.castsShadow,
    programOf: (materialVariant) => tintProgram(rasterizer.scope, materialVariant, pattern),
    fields: { output, outputStride: view.width * 4, forced: SubmeshFlag.doubleSided },
  });
}
