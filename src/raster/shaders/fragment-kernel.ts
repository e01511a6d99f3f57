/** Runs a custom fragment shader on a queue of fragments. Its colours are final, like those of an unlit material. */

import { floatsOf, lanesAs } from '../../glsl/lowering/cells.js';
import type { Outcome } from '../../glsl/lowering/lowering.js';
import { MOST_GROUPS } from '../../glsl/lowering/stores.js';
import { usedBuiltIn } from '../../glsl/program.js';
import type { Shader } from '../../glsl/shader.js';
import { F32x4, forRange, type I32, Mask, Vec3, type ViewOf } from '../../kernel/index.js';
import { InstanceRecord } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import type { PrimitiveMode } from '../../scene/nodes/mesh.js';
import { encodeSrgb, packBytes, unpackSrgb } from '../../shading/srgb.js';
import { Queue, type SamplePattern, type Shaded } from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import { colorOf, type DisplayTransform, fogged, toneMapped } from '../tile/write-samples.js';
import { FragmentInputs } from './fragment-inputs.js';
import { frameOf, shadersOf } from './records.js';
import { type BoundProgram, type LaneGroup, shaderKernel } from './shader-kernel.js';

/** How the output of the built-in material's kernel becomes the shader's `materialColor`. */
export interface MaterialLook extends DisplayTransform {
  readonly unlit: boolean;
}

export interface FragmentVariant {
  readonly pattern: SamplePattern;
  readonly mode: PrimitiveMode;
  readonly opaque: boolean;
  readonly alphaOnly: boolean;
  readonly material: MaterialLook | undefined;
}

/** The alpha of a discarded fragment, which fails every alpha test. */
const DISCARDED = -1;
/** A shader with a loop runs for several groups of fragments at once, unless its code is too long to repeat. */
const LARGEST_BUNDLED = 10_000;

function materialColor(stage: Stage, shaded: ViewOf<typeof Shaded>, look: MaterialLook, opaque: boolean): F32x4[] {
  const color = look.unlit ? colorOf(shaded) : toneMapped(stage, look, colorOf(shaded));
  const { parts } = fogged(stage, look, color, shaded.visibility.get()).saturate().map(encodeSrgb);
  return [...parts, opaque ? F32x4.of(1) : shaded.alpha.get()];
}

/** The field of a `ShaderRecord` that names a fragment kernel. */
export type FragmentUse = 'shade' | 'shadeAlpha';

/** Runs a queue's fragment kernel, after the material's if the shader reads `materialColor`. */
export function shadeKernel(use: FragmentUse, withMaterial: boolean): Slot {
  return stageKernel('shadeFragments', [use, withMaterial], (stage, address) => {
    const shaders = shadersOf(stage, Queue.at(address).program.get());
    if (withMaterial) stage.call(shaders.shadeMaterial.get(), address);
    stage.call(shaders[use].get(), address);
  });
}

export function fragmentKernel(bound: BoundProgram, variant: FragmentVariant): Slot {
  const { program } = bound;
  const { pattern, mode, opaque, alphaOnly, material } = variant;
  const shader = program.fragment as Shader;
  const groups = shader.effects.loops && shader.root.cost <= LARGEST_BUNDLED ? MOST_GROUPS : 1;
  return shaderKernel(bound, {
    shader,
    groups,
    variant: [program.vertex?.number, variant],
    quads: shader.effects.derives,
    recordOf: (stage, address) => shadersOf(stage, Queue.at(address).program.get()),
    body(stage, address, shaders, run) {
      const queue = Queue.at(address);
      const groupAt = (index: I32): LaneGroup & { out: ViewOf<typeof Shaded> } => {
        const out = stage.scratch.shaded.at(index.shr(2));
        const inputs = new FragmentInputs(stage, frameOf(shaders), program, mode, { pattern, queue, index });
        return {
          out,
          instances: inputs.triangles.map(({ instance }) =>
            InstanceRecord.at(stage.pass.instances.get(), instance.get()),
          ),
          inputOf: (variable) =>
            material && variable === usedBuiltIn(shader, 'materialColor')
              ? materialColor(stage, out, material, opaque)
              : inputs.read(variable),
        };
      };
      const write = (out: ViewOf<typeof Shaded>, outcome: Outcome): void => {
        const [zero, one] = [F32x4.of(0), F32x4.of(1)];
        const [red = zero, green = zero, blue = zero, alpha = one] = program.color
          ? outcome.output(program.color).map(floatsOf)
          : [];
        out.alpha.set(lanesAs(outcome.discarded, Mask).select(F32x4.of(DISCARDED), opaque ? one : alpha.saturate()));
        if (alphaOnly) return;
        // The colour is final. Going through bytes makes the encoding that follows give exactly those bytes again.
        const linear = unpackSrgb(packBytes(new Vec3(red, green, blue).saturate().parts));
        for (const channel of [0, 1, 2]) out.color.at(channel).set(linear.parts[channel]);
        out.visibility.set(one);
      };
      forRange(0, queue.count.get(), 4 * groups, (index) => {
        // A group past the end repeats the last.
        const last = queue.count.get().sub(1).and(~3);
        const all = Array.from({ length: groups }, (_, at) => groupAt(at === 0 ? index : index.add(4 * at).min(last)));
        for (const [at, outcome] of run(all).entries()) write(all[at].out, outcome);
      });
    },
  });
}
