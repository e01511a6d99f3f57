/**
 * The transmission pass: draws the scene without its nearest glass into a mipmapped buffer, from which glass then reads what it
 * refracts.
 */

import type { RenderSettings } from '../../frame/picture-options.js';
import { resizedView, toPixelColumns, type Viewpoint } from '../../frame/projection.js';
import { SubmeshFlag } from '../../prepare/records.js';
import { tintedPageOf } from '../../shading/page.js';
import { buildTransmissionBuffer } from '../../shading/textures/transmission-buffer.js';
import type { Lighting, Pass } from '../pass.js';
import type { Rasterizer } from '../rasterizer.js';
import { outputLayout } from '../viewport.js';
import type { FrameLighting } from './frame-lighting.js';

/** Its mip levels take 21 bytes a pixel, so a larger picture's transmission buffer is drawn smaller. */
const LONGEST_SIDE = 4096;

/** Columns that take a position relative to the eye to the buffer's homogeneous texture coordinates. */
function toPicture(view: Viewpoint): number[][] {
  return toPixelColumns(view, [0, 0]).map(([x, y, w]) => [x / view.width, y / view.height, w]);
}

/** Draws `picture` without its transmitting surfaces, if it has any, for them to look through. */
export async function drawTransmissionPass(
  rasterizer: Rasterizer,
  lighting: FrameLighting,
  picture: Pass,
  { background, exposure, glass }: RenderSettings,
): Promise<Lighting> {
  if (!lighting.hasGlass) return {};

  const full = picture.view;
  const shrink = Math.ceil(Math.max(full.width, full.height) / LONGEST_SIDE);
  const view = resizedView(full, Math.ceil(full.width / shrink), Math.ceil(full.height / shrink), 1 / shrink);
  const { bytes, outputStride } = outputLayout(view, picture.pattern);
  const output = rasterizer.scope.allocate(bytes);
  const page = tintedPageOf(background).map((channel) => channel / (exposure || 1));
  const { scope } = rasterizer;
  const pass: Pass = {
    ...picture,
    view,
    target: { kind: 'color', tone: 'reversible', fog: false },
    required: SubmeshFlag.inTransmissionBuffer,
    // Unlit colours go through the same reversible curve as the rest.
    programOf: (materialVariant, pattern) => ({ ...picture.programOf?.(materialVariant, pattern), unlit: 0 }),
    fields: {
      ...picture.fields,
      output,
      outputStride,
      background: 0,
      keep: 0,
      exposure: 1,
      lighting: { ...picture.fields.lighting, transmissionBuffer: { page } },
    },
  };
  await rasterizer.draw(
    glass === 'full'
      ? (await import('../glass/glass-layers.js')).withGlassLayers(pass, lighting.features, scope)
      : pass,
  );

  const levels = await buildTransmissionBuffer(output, outputStride, view, scope, rasterizer.threads);
  return { transmissionBuffer: { ...levels, toPicture: toPicture(view), page } };
}
