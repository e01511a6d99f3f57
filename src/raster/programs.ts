/** The kernels that are generated for each finish: they turn a queue of fragments into values in `shaded`. */

import { type DataOf, F32x4, forRange, type I32, Vec3, type ViewOf } from '../kernel/index.js';
import type { PlacedFinish } from '../prepare/part-table.js';
import { varyingsOf } from '../prepare/primitive-values.js';
import type { Holdings } from '../runtime/block.js';
import type { Slot } from '../runtime/kernel-table.js';
import { type FogKind, fogVisibility } from '../shading/fog.js';
import { type LightingFeatures, radianceOf, skyRadiance } from '../shading/lighting.js';
import { MaterialInputs } from '../shading/material-inputs.js';
import { MaterialRecord, transmits } from '../shading/material-record.js';
import { evaluateSurface } from '../shading/surface.js';
import { fragmentPositions, interpolate, towardsViewer } from './interpolate.js';
import { Program, Queue, type QueueView, type SamplePattern, type Shaded } from './records.js';
import { heldStageKernel, type Stage, stageKernel } from './stage.js';
import { setUpKernel } from './triangle-set-up.js';

/** What a picture's shading kernels are specialised on, apart from the finish. */
export interface ShadingFeatures extends LightingFeatures {
  readonly fog: FogKind;
}

export type ProgramData = DataOf<typeof Program>;
type ShadedView = ViewOf<typeof Shaded>;

/** Goes through the queue at `address`, four fragments at a time. */
function forEachShaded(
  stage: Stage,
  address: I32,
  body: (queue: QueueView, index: I32, out: ShadedView) => void,
): void {
  const queue = Queue.at(address);
  forRange(0, queue.count.get(), 4, (index) => body(queue, index, stage.scratch.shaded.at(index.shr(2))));
}

function materialKernel(
  holdings: Holdings,
  name: string,
  variant: unknown,
  { features, variant: finishVariant }: PlacedFinish,
  pattern: SamplePattern,
  body: (stage: Stage, inputs: MaterialInputs, out: ShadedView) => void,
): Slot {
  return heldStageKernel(holdings, name, [finishVariant, pattern.multisample, variant], (stage, address) =>
    forEachShaded(stage, address, (queue, index, out) => {
      const record = MaterialRecord.at(Program.at(stage.pass.programs.get(), queue.program.get()).material.get());
      body(stage, new MaterialInputs(features, record, interpolate(stage, pattern, queue, index)), out);
    }),
  );
}

function setColor(out: ShadedView, { parts }: Vec3): void {
  parts.forEach((part, channel) => {
    out.color.at(channel).set(part);
  });
}

function visibilityAt({ pass }: Stage, fog: FogKind, position: Vec3): F32x4 {
  const distance = pass.perspective.get().select(position.length(), position.dot(pass.forward.vec3()));
  return fogVisibility(pass.fog, fog, distance);
}

/** The least alpha that is drawn, or undefined in a pass that does not test this finish's. */
export function alphaCutoffOf({ features, record }: PlacedFinish, blendedCutoff?: number): number | undefined {
  return { opaque: undefined, mask: record.alphaCutoff, blend: blendedCutoff }[features.alphaMode];
}

/** The kernels for a finish's cut-outs, in a pass where they are tested. */
export function alphaProgram(
  holdings: Holdings,
  finish: PlacedFinish,
  pattern: SamplePattern,
  blendedCutoff?: number,
): ProgramData {
  const { features } = finish;
  const alphaCutoff = alphaCutoffOf(finish, blendedCutoff);
  if (alphaCutoff === undefined) return {};
  const shadeAlpha = materialKernel(holdings, 'shadeAlpha', 0, finish, pattern, (_, inputs, out) =>
    out.alpha.set(inputs.alpha()),
  );
  return { setUpAlpha: setUpKernel(varyingsOf(features, false, false)), shadeAlpha, alphaCutoff };
}

export function colorProgram(
  holdings: Holdings,
  finish: PlacedFinish,
  pattern: SamplePattern,
  shading: ShadingFeatures,
): ProgramData {
  const { features } = finish;
  const { unlit } = features;
  const shade = materialKernel(
    holdings,
    'shadeColor',
    unlit ? shading.fog : shading,
    finish,
    pattern,
    (stage, inputs, out) => {
      const { point } = inputs;
      const color = unlit
        ? inputs.baseColor().saturate()
        : radianceOf(evaluateSurface(inputs), point, stage.pass.lighting, shading);
      setColor(out, color);
      if (features.alphaMode === 'blend') out.alpha.set(inputs.alpha().saturate());
      out.visibility.set(visibilityAt(stage, shading.fog, point.position));
    },
  );
  const position = shading.fog !== 'none' || (!unlit && shading.punctual) || transmits(features);
  return {
    setUp: setUpKernel(varyingsOf(features, !unlit, position)),
    shade,
    unlit: Number(unlit),
    subject: Number(!finish.helper),
  };
}

export function skyProgram(pattern: SamplePattern, shading: ShadingFeatures, studio: boolean): ProgramData {
  const shade = stageKernel('shadeSky', [pattern.multisample, shading.rotated, studio], (stage, address) =>
    forEachShaded(stage, address, (queue, index, out) => {
      const direction = towardsViewer(stage, fragmentPositions(pattern, queue, index)).neg();
      setColor(out, skyRadiance(stage.pass.lighting, shading, studio, direction));
      out.visibility.set(F32x4.of(1));
    }),
  );
  return { setUp: 0, shade, unlit: 0, subject: 0 };
}

/** Gives the shading normal as the colour, and the depth along the view axis as the alpha. */
export function dataProgram(holdings: Holdings, finish: PlacedFinish, pattern: SamplePattern): ProgramData {
  const shade = materialKernel(holdings, 'shadeData', 0, finish, pattern, ({ pass }, inputs, out) => {
    const normal = evaluateSurface(inputs).normal;
    setColor(out, normal.where(normal.dot(normal).gt(0), new Vec3(0)));
    out.alpha.set(inputs.point.position.dot(pass.forward.vec3()));
  });
  return { setUp: setUpKernel(varyingsOf(finish.features, true, true)), shade };
}
