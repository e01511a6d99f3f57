/** Chooses the kernels that draw a material variant with custom shaders in one pass. */

import { type Program, usedBuiltIn } from '../../glsl/program.js';
import type { PlacedMaterialVariant } from '../../prepare/material-table.js';
import { type Varyings, varyingsOf } from '../../prepare/primitive-values.js';
import { SubmeshFlag } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import type { PrimitiveMode } from '../../scene/nodes/mesh.js';
import type { Pass } from '../pass.js';
import type { SamplePattern } from '../records.js';
import { alphaCutoffOf, alphaProgram, colorProgram, type ProgramData } from '../tile/material-programs.js';
import { setUpKernel } from '../tile/triangle-set-up.js';
import { type FragmentUse, fragmentKernel, type MaterialLook, shadeKernel } from './fragment-kernel.js';
import { quadKernel } from './quads.js';
import type { BoundProgram } from './shader-kernel.js';
import { vertexKernel } from './vertex-kernel.js';
import { vertexShadedBinner } from './vertex-shaded-binner.js';
import { vertexShadedSetUpKernel } from './vertex-shaded-set-up.js';

/** The fields of a `ShaderRecord` that change with the pass. */
type Kernels = Partial<Record<'placeVertices' | 'shadeVertices' | FragmentUse | 'shadeMaterial', Slot>>;

const NO_LIGHTS = { rotated: false, punctual: false, shadows: false, fog: 'none' } as const;

/** The kernel behind `materialColor`. A pass without lights gives the base colour. */
function materialOf(
  { scope }: BoundProgram,
  materialVariant: PlacedMaterialVariant,
  pattern: SamplePattern,
  { target, programOf }: Pass,
): { shade: Slot; look: MaterialLook } {
  const lit = target.kind === 'color' && !materialVariant.holdout;
  const unlit = materialVariant.features.unlit || !lit;
  const alphaMode = materialVariant.features.alphaMode === 'opaque' ? 'opaque' : 'blend';
  const features = {
    ...materialVariant.features,
    unlit,
    alphaMode,
    blends: materialVariant.features.blends || alphaMode === 'blend',
  } as const;
  const changed = { ...materialVariant, features, variant: JSON.stringify(features) };
  const { shade = 0 } =
    lit && programOf ? programOf(changed, pattern) : colorProgram(scope, changed, pattern, NO_LIGHTS);
  // The transmission buffer applies its curve to what the shader gives.
  const tone = lit && target.tone !== 'reversible' ? target.tone : 'linear';
  return { shade, look: { unlit, tone, fog: lit && target.fog } };
}

function varyingsFor({ fragment }: Program, { features }: PlacedMaterialVariant, withMaterial: boolean): Varyings {
  const reads = (...names: string[]): boolean => names.some((name) => usedBuiltIn(fragment, name));
  const uvSets = Number(reads('surfaceUv'));
  if (withMaterial) {
    const all = varyingsOf(features, true, true);
    return { ...all, uvSets: Math.max(all.uvSets, uvSets) };
  }
  const position = reads('surfacePosition', 'gl_FragCoord', 'gl_PointCoord', 'lightVisibility');
  return { uvSets, normal: reads('surfaceNormal', 'lightVisibility'), tangent: false, color: false, position };
}

/** `lit` is the pass whose light `materialColor` is in. */
export function shaderProgram(
  bound: BoundProgram,
  mode: PrimitiveMode,
  materialVariant: PlacedMaterialVariant,
  pass: Pass,
  lit: Pass,
): { program: ProgramData; kernels: Kernels } {
  const { vertex, fragment } = bound.program;
  const { pattern, target } = pass;
  const kernels: Kernels = {};
  const setUpFor = (withMaterial: boolean): Slot => {
    const varyings = varyingsFor(bound.program, materialVariant, withMaterial);
    if (!vertex) return setUpKernel(varyings);
    kernels.shadeVertices = vertexKernel(bound, true);
    return vertexShadedSetUpKernel(varyings, mode);
  };
  const ofFragment = (use: FragmentUse): [setUp: Slot, shade: Slot] => {
    const material = usedBuiltIn(fragment, 'materialColor') && materialOf(bound, materialVariant, pattern, lit);
    const opaque = materialVariant.features.alphaMode === 'opaque' && !materialVariant.features.blends;
    kernels[use] = fragmentKernel(bound, {
      pattern,
      mode,
      opaque,
      alphaOnly: use !== 'shade',
      material: material?.look,
    });
    kernels.shadeMaterial = material?.shade;
    const [setUp, shade] = [setUpFor(material !== undefined), shadeKernel(use, material !== undefined)];
    return fragment?.effects.derives ? [0, quadKernel(pattern, setUp, shade)] : [setUp, shade];
  };

  const colorFields = (): ProgramData => {
    if (!fragment || target.kind !== 'color' || materialVariant.holdout) {
      const own = pass.programOf?.(materialVariant, pattern) ?? {};
      return own.setUp && vertex ? { ...own, setUp: setUpFor(true) } : own;
    }
    const [setUp, shade] = ofFragment('shade');
    return { setUp, shade, unlit: Number(target.tone !== 'reversible'), subject: Number(!materialVariant.helper) };
  };
  const alphaFields = (): ProgramData => {
    if (!fragment) {
      const own = alphaProgram(bound.scope, materialVariant, pattern, pass.blendedCutoff);
      return own.setUpAlpha ? { ...own, setUpAlpha: setUpFor(true) } : own;
    }
    const discards = fragment.effects.discards && materialVariant.features.alphaMode === 'opaque';
    const alphaCutoff = discards ? 0 : alphaCutoffOf(materialVariant, pass.blendedCutoff);
    if (alphaCutoff === undefined) return {};
    const [setUpAlpha, shadeAlpha] = ofFragment('shadeAlpha');
    return { setUpAlpha, shadeAlpha, alphaCutoff, flags: SubmeshFlag.masked };
  };

  if (vertex) kernels.placeVertices = vertexKernel(bound, false);
  return {
    program: {
      ...alphaFields(),
      ...colorFields(),
      binner: vertex && vertexShadedBinner(mode, materialVariant.clippings.length > 0),
    },
    kernels,
  };
}
