/** Chooses the kernels that draw a finish with custom shaders in one pass. */
import type { PlacedFinish } from '../../prepare/part-table.js';
import { type Varyings, varyingsOf } from '../../prepare/primitive-values.js';
import { PartFlag } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import type { PrimitiveMode } from '../../scene/mesh.js';
import { type Program, usedBuiltIn } from '../../shading/glsl/program.js';
import type { Pass } from '../frame-job.js';
import { alphaCutoffOf, alphaProgram, colorProgram, type ProgramData } from '../programs.js';
import type { SamplePattern } from '../records.js';
import { setUpKernel } from '../triangle-set-up.js';
import { type FragmentUse, fragmentKernel, type MaterialLook, shadeKernel } from './fragment-kernel.js';
import { movedBinner } from './moved-binner.js';
import { movedSetUpKernel } from './moved-set-up.js';
import { quadKernel } from './quads.js';
import type { BoundProgram } from './shader-kernel.js';
import { vertexKernel } from './vertex-kernel.js';

/** The fields of a `ShaderRecord` that change with the pass. */
type Kernels = Partial<Record<'placeVertices' | 'shadeVertices' | FragmentUse | 'shadeMaterial', Slot>>;

const NO_LIGHTS = { rotated: false, punctual: false, shadows: false, fog: 'none' } as const;

/** The kernel behind `materialColor`. A pass without lights gives the base colour. */
function materialOf(
  { holdings }: BoundProgram,
  finish: PlacedFinish,
  pattern: SamplePattern,
  { target, programOf }: Pass,
): { shade: Slot; look: MaterialLook } {
  const lit = target.kind === 'color' && !finish.holdout;
  const unlit = finish.features.unlit || !lit;
  const alphaMode = finish.features.alphaMode === 'opaque' ? 'opaque' : 'blend';
  const features = { ...finish.features, unlit, alphaMode } as const;
  const changed = { ...finish, features, variant: JSON.stringify(features) };
  const { shade = 0 } =
    lit && programOf ? programOf(changed, pattern) : colorProgram(holdings, changed, pattern, NO_LIGHTS);
  // The backdrop applies its curve to what the shader gives.
  const tone = lit && target.tone !== 'reversible' ? target.tone : 'linear';
  return { shade, look: { unlit, tone, fog: lit && target.fog } };
}

function varyingsFor({ fragment }: Program, { features }: PlacedFinish, withMaterial: boolean): Varyings {
  const reads = (...names: string[]): boolean => names.some((name) => usedBuiltIn(fragment, name));
  const uvSets = Number(reads('surfaceUv'));
  if (withMaterial) {
    const all = varyingsOf(features, true, true);
    return { ...all, uvSets: Math.max(all.uvSets, uvSets) };
  }
  const position = reads('surfacePosition', 'gl_FragCoord', 'gl_PointCoord');
  return { uvSets, normal: reads('surfaceNormal'), tangent: false, color: false, position };
}

/** `lit` is the pass whose light `materialColor` is in. */
export function shaderProgram(
  bound: BoundProgram,
  mode: PrimitiveMode,
  finish: PlacedFinish,
  pass: Pass,
  lit: Pass,
): { program: ProgramData; kernels: Kernels } {
  const { vertex, fragment } = bound.program;
  const { pattern, target } = pass;
  const kernels: Kernels = {};
  const setUpFor = (withMaterial: boolean): Slot => {
    const varyings = varyingsFor(bound.program, finish, withMaterial);
    if (!vertex) return setUpKernel(varyings);
    kernels.shadeVertices = vertexKernel(bound, true);
    return movedSetUpKernel(varyings, mode);
  };
  const ofFragment = (use: FragmentUse): [setUp: Slot, shade: Slot] => {
    const material = usedBuiltIn(fragment, 'materialColor') && materialOf(bound, finish, pattern, lit);
    const opaque = finish.features.alphaMode === 'opaque';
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

  const colorPart = (): ProgramData => {
    if (!fragment || target.kind !== 'color' || finish.holdout) {
      const own = pass.programOf?.(finish, pattern) ?? {};
      return own.setUp && vertex ? { ...own, setUp: setUpFor(true) } : own;
    }
    const [setUp, shade] = ofFragment('shade');
    return { setUp, shade, unlit: Number(target.tone !== 'reversible'), subject: Number(!finish.helper) };
  };
  const alphaPart = (): ProgramData => {
    if (!fragment) {
      const own = alphaProgram(bound.holdings, finish, pattern, pass.blendedCutoff);
      return own.setUpAlpha ? { ...own, setUpAlpha: setUpFor(true) } : own;
    }
    const discards = fragment.effects.discards && finish.features.alphaMode === 'opaque';
    const alphaCutoff = discards ? 0 : alphaCutoffOf(finish, pass.blendedCutoff);
    if (alphaCutoff === undefined) return {};
    const [setUpAlpha, shadeAlpha] = ofFragment('shadeAlpha');
    return { setUpAlpha, shadeAlpha, alphaCutoff, flags: PartFlag.masked };
  };

  if (vertex) kernels.placeVertices = vertexKernel(bound, false);
  return { program: { ...alphaPart(), ...colorPart(), binner: vertex && movedBinner(mode) }, kernels };
}
