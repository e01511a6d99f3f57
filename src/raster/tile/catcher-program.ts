/** The shading kernel of a shadow catcher. It is imported only for a scene that has one. */
import type { PlacedMaterialVariant } from '../../prepare/material-table.js';
import { varyingsOf } from '../../prepare/primitive-values.js';
import type { ResourceScope } from '../../runtime/block.js';
import { caughtShadow, leftByShadows } from '../../shading/lights/shadow-catcher.js';
import { shadowMapped } from '../../shading/lights/shadow-lookup.js';
import type { SamplePattern } from '../records.js';
import {
  materialKernel,
  type ProgramData,
  type ShadingFeatures,
  setVector,
  visibilityAt,
} from './material-programs.js';
import { setUpKernel } from './triangle-set-up.js';

/** Undefined for any other material. */
export function catcherProgram(
  scope: ResourceScope,
  materialVariant: PlacedMaterialVariant,
  pattern: SamplePattern,
  shading: ShadingFeatures,
): ProgramData | undefined {
  const { features, helper } = materialVariant;
  const kind = features.shadowCatcher;
  if (!kind) return undefined;
  const shade = materialKernel(scope, 'catchShadows', shading, materialVariant, pattern, (stage, inputs, out) => {
    const [{ point }, { lighting }] = [inputs, stage.pass];
    const left = leftByShadows(kind, point, lighting, shading, (light, direction) =>
      shadowMapped(light, point, direction, shading),
    );
    const { color, alpha } = caughtShadow(inputs, left, lighting);
    setVector(out.color, color);
    out.alpha.set(alpha);
    out.visibility.set(visibilityAt(stage, shading.fog, point.position));
  });
  return { setUp: setUpKernel(varyingsOf(features, true, true)), shade, unlit: 1, subject: Number(!helper) };
}
