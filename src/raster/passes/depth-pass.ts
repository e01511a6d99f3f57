/** A depth-only pass, as shadow maps need. */

import type { Viewpoint } from '../../frame/projection.js';
import { bitsOf } from '../../math/float-bits.js';
import { SubmeshFlag } from '../../prepare/records.js';
import type { Rasterizer } from '../rasterizer.js';
import { samplePattern } from '../records.js';
import { depthAt } from '../viewport.js';

/**
 * Draws depths as `depthAt` gives them, from both sides of every surface that has the `required` flag.
 * The view must be a whole number of tiles.
 */
export function drawDepths(
  rasterizer: Rasterizer,
  view: Viewpoint,
  output: number,
  required: number = SubmeshFlag.castsShadow,
): Promise<unknown> {
  const background = bitsOf(depthAt(view, view.far));
  return rasterizer.draw({
    view,
    pattern: samplePattern(1),
    target: { kind: 'depth' },
    required,
    blendedCutoff: 0.5,
    fields: { output, outputStride: view.width * 4, background, forced: SubmeshFlag.doubleSided },
  });
}
