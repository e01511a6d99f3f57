/**
 * The built-in fragment shaders: kernels generated for each material variant, which shade a queue of fragments into the
 * scratch memory's `shaded`.
 */

import {
  type DataOf,
  F32x4,
  forRange,
  gather,
  type I32,
  I32x4,
  type Mask,
  pointers,
  Vec3,
  type ViewOf,
} from '../../kernel/index.js';
import type { PlacedMaterialVariant } from '../../prepare/material-table.js';
import { varyingsOf } from '../../prepare/primitive-values.js';
import { isPlainGlass } from '../../prepare/submeshes.js';
import type { ResourceScope } from '../../runtime/block.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { fillAlbedoTables } from '../../shading/bsdf/albedo-table.js';
import { evaluateMaterial } from '../../shading/bsdf/bsdf-parameters.js';
import type { Seen } from '../../shading/bsdf/transmission.js';
import { type FogKind, fogVisibility } from '../../shading/fog.js';
import { type LightingFeatures, radianceOf, skyRadiance } from '../../shading/lights/lighting.js';
import { MaterialInputs } from '../../shading/material-inputs.js';
import { MaterialRecord, transmits } from '../../shading/material-record.js';
import { BinnedTriangle, Program, Queue, type QueueView, type SamplePattern, type Shaded, Tag } from '../records.js';
import { heldStageKernel, type Stage, stageKernel } from '../stage.js';
import { fragmentPositions, interpolate, towardsViewer } from './interpolate.js';
import { setUpKernel } from './triangle-set-up.js';

/** What a picture's shading kernels are specialised on, apart from the material variant. */
export interface ShadingFeatures extends LightingFeatures {
  readonly fog: FogKind;
  /** The kernel that looks up a queue's ambient occlusion. */
  readonly occlusion?: Slot | undefined;
}

export type ProgramData = DataOf<typeof Program>;
type ShadedView = ViewOf<typeof Shaded>;

/** Goes through the queue at `address`, four fragments at a time. */
export function forEachShaded(
  stage: Stage,
  address: I32,
  body: (queue: QueueView, index: I32, out: ShadedView) => void,
): void {
  const queue = Queue.at(address);
  forRange(0, queue.count.get(), 4, (index) => body(queue, index, stage.scratch.shaded.at(index.shr(2))));
}

/** `body` also gets which fragments are of back faces. */
export function materialKernel(
  scope: ResourceScope,
  name: string,
  variant: unknown,
  { features, variant: featureKey }: PlacedMaterialVariant,
  pattern: SamplePattern,
  body: (stage: Stage, inputs: MaterialInputs, out: ShadedView, back: Mask) => void,
  lookUpOcclusion?: Slot,
): Slot {
  return heldStageKernel(scope, name, [featureKey, pattern, variant], (stage, address) => {
    if (lookUpOcclusion) stage.call(lookUpOcclusion, address);
    forEachShaded(stage, address, (queue, index, out) => {
      const record = MaterialRecord.at(Program.at(stage.pass.programs.get(), queue.program.get()).material.get());
      const occlusion = lookUpOcclusion ? stage.scratch.occlusion.at(index.shr(2)).get() : undefined;
      body(
        stage,
        new MaterialInputs(features, record, { ...interpolate(stage, pattern, queue, index), occlusion }),
        out,
        gather(pointers(queue.triangles.at(index).place.load(I32x4).add(BinnedTriangle.offsets.tag)))
          .and(Tag.back)
          .ne(0),
      );
    });
  });
}

export function setVector(target: ShadedView['color'], { parts }: Vec3): void {
  parts.forEach((part, channel) => {
    target.at(channel).set(part);
  });
}

export function visibilityAt({ pass }: Stage, fog: FogKind, position: Vec3): F32x4 {
  const distance = pass.perspective.get().select(position.length(), position.dot(pass.forward.vec3()));
  return fogVisibility(pass.fog, fog, distance);
}

/** The least alpha that is drawn, or undefined in a pass that does not test this material variant's. */
export function alphaCutoffOf({ features, record }: PlacedMaterialVariant, blendedCutoff?: number): number | undefined {
  return { opaque: undefined, mask: record.alphaCutoff, blend: blendedCutoff }[features.alphaMode];
}

/** The kernels for a material variant's alpha test, in a pass that has one for it. */
export function alphaProgram(
  scope: ResourceScope,
  materialVariant: PlacedMaterialVariant,
  pattern: SamplePattern,
  blendedCutoff?: number,
): ProgramData {
  const { features } = materialVariant;
  const alphaCutoff = alphaCutoffOf(materialVariant, blendedCutoff);
  if (alphaCutoff === undefined) return {};
  const shadeAlpha = materialKernel(scope, 'shadeAlpha', 0, materialVariant, pattern, (_, inputs, out) =>
    out.alpha.set(inputs.alpha()),
  );
  return { setUpAlpha: setUpKernel(varyingsOf(features, false, false)), shadeAlpha, alphaCutoff };
}

export function colorProgram(
  scope: ResourceScope,
  materialVariant: PlacedMaterialVariant,
  pattern: SamplePattern,
  shading: ShadingFeatures,
): ProgramData {
  const { features } = materialVariant;
  const { unlit } = features;
  const glass = isPlainGlass(materialVariant);
  if (!unlit) fillAlbedoTables(features.factors.includes('sheen'));
  const shade = materialKernel(
    scope,
    'shadeColor',
    unlit ? shading.fog : [shading, glass],
    materialVariant,
    pattern,
    (stage, inputs, out) => {
      const { lighting } = stage.pass;
      const { radiance, through }: Seen = unlit
        ? { radiance: inputs.unlitColor() }
        : radianceOf(evaluateMaterial(inputs), inputs.point, lighting, shading);
      if (through && glass) setVector(out.through, through);
      // A custom shader gets one colour, with the page in it.
      setVector(
        out.color,
        through && !glass ? radiance.add(through.mul(lighting.transmissionBuffer.page.vec3())) : radiance,
      );
      if (features.blends) out.alpha.set(inputs.coverage());
      out.visibility.set(visibilityAt(stage, shading.fog, inputs.point.position));
    },
    unlit || transmits(features) ? undefined : shading.occlusion,
  );
  const position = shading.fog !== 'none' || (!unlit && shading.punctual) || transmits(features);
  return {
    setUp: setUpKernel(varyingsOf(features, !unlit, position)),
    shade,
    unlit: Number(unlit),
    glass: Number(glass),
    subject: Number(!materialVariant.helper),
  };
}

export function skyProgram(pattern: SamplePattern, shading: ShadingFeatures, studio: boolean): ProgramData {
  const shade = stageKernel('shadeSky', [pattern, shading.rotated, studio], (stage, address) =>
    forEachShaded(stage, address, (queue, index, out) => {
      const direction = towardsViewer(stage, fragmentPositions(pattern, queue, index)).neg();
      setVector(out.color, skyRadiance(stage.pass.lighting, shading, studio, direction));
      out.visibility.set(F32x4.of(1));
    }),
  );
  return { setUp: 0, shade, unlit: 0, subject: 0 };
}

/** Gives only the depth of `dataProgram`, which is the same for every material. */
export function depthProgram(pattern: SamplePattern): ProgramData {
  const shade = stageKernel('shadeDepth', pattern, (stage, address) =>
    forEachShaded(stage, address, (queue, index, out) =>
      out.alpha.set(interpolate(stage, pattern, queue, index).position.dot(stage.pass.forward.vec3())),
    ),
  );
  return { setUp: setUpKernel({ uvSets: 0, normal: false, tangent: false, color: false, position: true }), shade };
}

/** Gives the shading normal or the base colour as the colour, and the depth along the view axis as the alpha. */
export function dataProgram(
  scope: ResourceScope,
  materialVariant: PlacedMaterialVariant,
  pattern: SamplePattern,
  value: 'normal' | 'baseColor',
): ProgramData {
  const shade = materialKernel(scope, 'shadeData', value, materialVariant, pattern, ({ pass }, inputs, out) => {
    const normal = evaluateMaterial(inputs).normal;
    setVector(
      out.color,
      value === 'baseColor' ? inputs.baseColor() : normal.where(normal.dot(normal).gt(0), new Vec3(0)),
    );
    out.alpha.set(inputs.point.position.dot(pass.forward.vec3()));
  });
  return { setUp: setUpKernel(varyingsOf(materialVariant.features, true, true)), shade };
}
