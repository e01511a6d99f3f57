import type { Viewpoint } from '../../frame/projection.js';
import type { DataOf } from '../../kernel/index.js';
import type { Color } from '../../math/color.js';
import { add, scale } from '../../math/vector.js';
import { SubmeshFlag } from '../../prepare/records.js';
import { buildTransmissionBuffer, type TransmissionBufferRecord } from '../../shading/textures/transmission-buffer.js';
import type { FrameJob, Pass } from '../frame-job.js';
import { outputLayout } from '../viewport.js';

/** Its levels take 21 bytes a pixel, so a larger picture's transmission buffer is drawn smaller. */
const LONGEST_SIDE = 4096;

function toPicture({ right, up, forward, perspective, pixelsPerUnit, width, height }: Viewpoint): number[][] {
  const depth = scale(forward, Number(perspective));
  const u = add(scale(right, pixelsPerUnit / width), scale(depth, 0.5));
  const v = add(scale(up, -pixelsPerUnit / height), scale(depth, 0.5));
  return [...[0, 1, 2].map((axis) => [u[axis], v[axis], depth[axis]]), perspective ? [0, 0, 0] : [0.5, 0.5, 1]];
}

/** Draws `picture` without its transmitting surfaces, if it has any, for them to look through. */
export async function drawTransmissionBuffer(
  job: FrameJob,
  picture: Pass,
  background: Color,
): Promise<DataOf<typeof TransmissionBufferRecord> | undefined> {
  const flags = job.tables.submeshes.submeshes.map(
    ({ record }) => record.flags & (SubmeshFlag.inPicture | SubmeshFlag.inTransmissionBuffer),
  );
  if (!flags.includes(SubmeshFlag.inPicture)) return undefined;

  const full = picture.view;
  const shrink = Math.ceil(Math.max(full.width, full.height) / LONGEST_SIDE);
  const view = {
    ...full,
    width: Math.ceil(full.width / shrink),
    height: Math.ceil(full.height / shrink),
    pixelsPerUnit: full.pixelsPerUnit / shrink,
  };
  const { bytes, outputStride } = outputLayout(view, picture.pattern);
  const output = job.scope.allocate(bytes);
  await job.draw({
    ...picture,
    view,
    target: { kind: 'color', tone: 'reversible', fog: false },
    required: SubmeshFlag.inTransmissionBuffer,
    // Unlit colours go through the same reversible curve as the rest.
    programOf: (materialVariant, pattern) => ({ ...picture.programOf?.(materialVariant, pattern), unlit: 0 }),
    fields: { ...picture.fields, output, outputStride, background: 0, keep: 0, exposure: 1 },
  });

  const alpha = Math.min(background[3] ?? 1, 1);
  const radiance = background.slice(0, 3).map((channel) => (alpha * channel) / (picture.fields.exposure || 1));
  const levels = await buildTransmissionBuffer(output, outputStride, view, job.scope, job.threads);
  return { ...levels, toPicture: toPicture(view), background: [...radiance, alpha] };
}
