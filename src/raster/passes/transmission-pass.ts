/**
 * The transmission pass: draws the scene without its nearest glass into a mipmapped buffer, from which glass then reads what it
 * refracts.
 */

import { MAX_LINE_WIDTH, type RenderSettings } from '../../frame/picture-options.js';
import { resizedView, toPixelColumns, type Viewpoint } from '../../frame/projection.js';
import { SubmeshFlag } from '../../prepare/records.js';
import { tintedPageOf } from '../../shading/page.js';
import { buildTransmissionBuffer } from '../../shading/textures/transmission-levels.js';
import type { Lighting, Pass } from '../pass.js';
import type { Rasterizer } from '../rasterizer.js';
import { samplePattern, shadingStep } from '../records.js';
import { outputLayout } from '../viewport.js';
import type { FrameLighting } from './frame-lighting.js';

/** Its mip levels take 21 bytes a pixel, so a larger picture's transmission buffer is drawn smaller. */
const LONGEST_SIDE = 4096;

/** Up to this, the buffer has a texel for each place that 16 samples shade, so that glass blurs nothing. */
const LONGEST_ENLARGED_SIDE = 2048;

/** The buffer's texels to a pixel of the picture. */
function zoomOf({ tables }: Rasterizer, { view, pattern }: Pass): number {
  const [side, finest] = [Math.max(view.width, view.height), 1 / shadingStep(pattern)];
  // Custom shaders may count in pixels.
  const mayEnlarge =
    side * finest <= LONGEST_ENLARGED_SIDE && !tables.submeshes.materialVariants.some(({ shaders }) => shaders);
  return mayEnlarge ? finest : 1 / Math.ceil(side / LONGEST_SIDE);
}

/** Columns that take a position relative to the eye to the buffer's homogeneous texture coordinates. */
function toPicture(view: Viewpoint): number[][] {
  return toPixelColumns(view, [0, 0]).map(([x, y, w]) => [x / view.width, y / view.height, w]);
}

/** Draws the colour pass without its transmitting surfaces, for them to look through. */
export async function drawTransmissionPass(
  rasterizer: Rasterizer,
  lighting: FrameLighting,
  colorPass: Pass,
  { background, exposure, glass, lineWidth, pointSize }: RenderSettings,
): Promise<Lighting> {
  const picture = { ...colorPass, ...colorPass.behindGlass?.() };
  const zoom = zoomOf(rasterizer, picture);
  const { width, height } = picture.view;
  const view = resizedView(picture.view, Math.ceil(width * zoom), Math.ceil(height * zoom), zoom);
  const pattern = zoom > 1 ? samplePattern(4, picture.pattern.anisotropic) : picture.pattern;
  const { bytes, outputStride } = outputLayout(view, pattern);
  const output = rasterizer.scope.allocate(bytes);
  const page = tintedPageOf(background).map((channel) => channel / (exposure || 1));
  const { scope } = rasterizer;
  const pass: Pass = {
    ...picture,
    view,
    pattern,
    target: { kind: 'color', tone: 'reversible', fog: false },
    required: SubmeshFlag.inTransmissionBuffer,
    // Unlit colours go through the same reversible curve as the rest.
    programOf: (materialVariant, samples) => ({ ...picture.programOf?.(materialVariant, samples), unlit: 0 }),
    fields: {
      ...picture.fields,
      output,
      outputStride,
      background: 0,
      keep: 0,
      exposure: 1,
      lineWidth: Math.min(lineWidth * zoom, MAX_LINE_WIDTH),
      pointSize: Math.min(pointSize * zoom, MAX_LINE_WIDTH),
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
