/** The colour pass, which shades the picture itself. */

import type { RenderSettings } from '../../frame/picture-options.js';
import { packRgba, toBytes } from '../../math/color.js';
import { SubmeshFlag } from '../../prepare/records.js';
import { tintedPageOf } from '../../shading/page.js';
import type { ColorBuffer } from '../color-buffer.js';
import type { Occlusion } from '../occlusion/occlusion-pass.js';
import type { Lighting, Pass } from '../pass.js';
import type { Rasterizer } from '../rasterizer.js';
import { colorProgram, skyProgram } from '../tile/material-programs.js';
import type { FrameLighting } from './frame-lighting.js';

/** The pass with image-based lighting (IBL) and its occlusion. `litBy` adds other light. */
export function colorPass(
  { camera, scope }: Rasterizer,
  { features, isStudio, environment, fog, hasGlass, catcherProgram }: FrameLighting,
  occlusion: Occlusion | undefined,
  { pattern, fields }: ColorBuffer,
  { tone, exposure, lineWidth, pointSize, skybox, clear, background }: RenderSettings,
): Pass {
  const sky = skybox && clear ? skyProgram(pattern, features, isStudio) : undefined;
  return {
    view: camera,
    pattern,
    target: { kind: 'color', tone, fog: features.fog !== 'none', glass: hasGlass && !sky },
    required: SubmeshFlag.inPicture,
    programOf: (materialVariant, samples) =>
      materialVariant.holdout
        ? (sky ?? {})
        : (catcherProgram?.(scope, materialVariant, samples, features) ??
          colorProgram(scope, materialVariant, samples, { ...features, occlusion: occlusion?.lookUp(samples) })),
    sky,
    fields: {
      ...fields,
      lighting: { ...environment, page: tintedPageOf(background) },
      fog,
      occlusion: occlusion?.record,
      background: packRgba(toBytes(background)),
      keep: Number(!clear),
      exposure,
      lineWidth,
      pointSize,
    },
  };
}

export function litBy(pass: Pass, lighting: Lighting): Pass {
  return { ...pass, fields: { ...pass.fields, lighting: { ...pass.fields.lighting, ...lighting } } };
}
