/**
 * Glass behind glass. The transmission pass draws all glass as blended fragments, and composites each sample's list only
 * up to the nearest of them, which is the one that the colour pass will shade.
 */
import { F32x4, type I32x4, Vec3, Vec4, variable } from '../../kernel/index.js';
import type { PlacedMaterialVariant } from '../../prepare/material-table.js';
import { varyingsOf } from '../../prepare/primitive-values.js';
import { SubmeshFlag } from '../../prepare/records.js';
import { isPlainGlass } from '../../prepare/submeshes.js';
import type { ResourceScope } from '../../runtime/block.js';
import { evaluateMaterial } from '../../shading/bsdf/bsdf-parameters.js';
import { radianceOf } from '../../shading/lights/lighting.js';
import type { Pass } from '../pass.js';
import type { SamplePattern } from '../records.js';
import { compositeKernel } from '../tile/blending.js';
import { extended, type Fragments, Layers } from '../tile/compositing.js';
import { materialKernel, type ProgramData, type ShadingFeatures, setVector } from '../tile/material-programs.js';
import { setUpKernel } from '../tile/triangle-set-up.js';

/** Farther glass is taken to be thin: it tints what is behind it and adds its reflection, but bends nothing. */
class LayersBehindGlass extends Layers {
  private readonly behind = [variable(new Vec4(0)), variable(new Vec4(0))];
  private readonly sawGlass = variable(F32x4.of(0));

  override add({ color, alpha, visibility, through, isGlass }: Fragments): void {
    const share = isGlass.keep(alpha);
    this.behind[0].setWhere(share.gt(0), this.radiance.get());
    this.behind[1].setWhere(share.gt(0), this.final.get());
    this.sawGlass.update((old) => old.add(share));
    this.cover(color, alpha.sub(share), visibility);

    // One alpha stands for the least of the channels, and the others get the rest of the page as colour.
    const tint = new Vec3(1).mix(through, share);
    const clear = F32x4.of(1).mix(through.smallest().min(0.98), share);
    const page = this.stage.pass.lighting.transmissionBuffer.page.vec3().mul(this.final.get().w.oneMinus());
    const added = color
      .map((channel) => channel.clamp(0, 1e30))
      .mul(share)
      .add(tint.sub(clear).mul(page));
    this.radiance.update((below) => below.mul(extended(tint, clear)).add(extended(added, clear.oneMinus())));
    this.final.update((below) => below.mul(extended(tint, clear)).add(extended(new Vec3(0), clear.oneMinus())));
  }

  override pixels(): I32x4 {
    this.radiance.setWhere(this.sawGlass.get().gt(0), this.behind[0].get());
    this.final.setWhere(this.sawGlass.get().gt(0), this.behind[1].get());
    return super.pixels();
  }
}

/** Gives the reflection as the colour, and all that the glass lets pass as `through`. */
function layerProgram(
  scope: ResourceScope,
  materialVariant: PlacedMaterialVariant,
  pattern: SamplePattern,
  shading: ShadingFeatures,
): ProgramData {
  const shade = materialKernel(
    scope,
    'shadeGlassLayer',
    shading,
    materialVariant,
    pattern,
    (stage, inputs, out, back) => {
      const { radiance, through } = radianceOf(
        evaluateMaterial(inputs),
        inputs.point,
        stage.pass.lighting,
        shading,
        true,
      );
      setVector(out.color, radiance);
      setVector(out.through, through as Vec3);
      // A volume's front face already stands for the whole way through it.
      out.alpha.set(inputs.has('thickness') ? back.not().keep(inputs.coverage()) : inputs.coverage());
      out.visibility.set(F32x4.of(1));
    },
  );
  return {
    setUp: setUpKernel(varyingsOf(materialVariant.features, true, true)),
    shade,
    glass: 1,
    flags: SubmeshFlag.blended,
  };
}

/** The transmission pass, with the glass that is behind other glass added. */
export function withGlassLayers(pass: Pass, shading: ShadingFeatures, scope: ResourceScope): Pass {
  const display = { tone: 'reversible', fog: false } as const;
  const composite = compositeKernel('compositeBehindGlass', 0, (...start) => new LayersBehindGlass(display, ...start));
  return {
    ...pass,
    target: { kind: 'color', ...display, composite },
    required: pass.required | SubmeshFlag.glass,
    programOf: (materialVariant, pattern) =>
      isPlainGlass(materialVariant)
        ? layerProgram(scope, materialVariant, pattern, shading)
        : (pass.programOf?.(materialVariant, pattern) ?? {}),
  };
}
