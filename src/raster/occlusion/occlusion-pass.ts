/**
 * The ambient occlusion pass, in screen space: draws two depth layers, finds how much sky each texel sees, and denoises
 * that. This folder is imported only when a frame asks for occlusion.
 */

import { resizedView, toDirectionColumns, type Viewpoint } from '../../frame/projection.js';
import { log } from '../../math/elementary.js';
import { scale } from '../../math/vector.js';
import { SubmeshFlag } from '../../prepare/records.js';
import { Block } from '../../runtime/block.js';
import { runKernel } from '../../runtime/derived.js';
import { heapView } from '../../runtime/heap.js';
import type { Slot } from '../../runtime/kernel-table.js';
import type { Rasterizer } from '../rasterizer.js';
import { type SamplePattern, shadingStep } from '../records.js';
import { outputLayout } from '../viewport.js';
import { TILE_TEXELS } from './blocks.js';
import { depthLayersKernel, LAYER_PATTERN } from './depth-layers.js';
import { denoiseKernel, lookUpKernel } from './filter.js';
import { horizonsKernel, STEPS } from './horizons.js';
import { LayerTexel, OcclusionRecord } from './records.js';

/** How far occluders count, as a share of the picture's shorter side. Without a limit, a room would be black. */
const RADIUS = 0.3;
/** Occlusion varies slowly, so larger pictures share this many texels. */
const MOST_TEXELS = 640 * 640;
/** Blended surfaces occlude where they are nearly opaque. */
const BLENDED_CUTOFF = 0.9;

/** A texel for each place that is shaded, as far as the limit allows. */
function layersView(camera: Viewpoint, pattern: SamplePattern): Viewpoint {
  const zoom = Math.min(1 / shadingStep(pattern), Math.sqrt(MOST_TEXELS / (camera.width * camera.height)));
  return resizedView(camera, Math.ceil(camera.width * zoom), Math.ceil(camera.height * zoom), zoom);
}

export interface Occlusion {
  /** The address of its `OcclusionRecord`. */
  readonly record: number;
  lookUp(pattern: SamplePattern): Slot;
}

/** `pattern` is the picture's. Returns undefined if nothing is lit, or nothing occludes. */
export async function drawOcclusionPass(
  rasterizer: Rasterizer,
  pattern: SamplePattern,
): Promise<Occlusion | undefined> {
  const { camera, tables, scope, threads, signal } = rasterizer;
  const { submeshes, materialVariants } = tables.submeshes;
  const isLit = materialVariants.some(({ features }) => !features.unlit);
  if (!isLit || !submeshes.some(({ record }) => record.flags & SubmeshFlag.occludes)) return undefined;
  const view = layersView(camera, pattern);
  const { width, height, focal } = view;
  const { bytes, outputStride } = outputLayout(view, LAYER_PATTERN, LayerTexel.size);
  const texels = scope.allocate(bytes);
  await rasterizer.draw({
    view,
    pattern: LAYER_PATTERN,
    target: { kind: 'own', write: depthLayersKernel() },
    required: SubmeshFlag.occludes,
    blendedCutoff: BLENDED_CUTOFF,
    fields: { output: texels, outputStride, binsCulled: 1 },
  });

  const radius = Math.max(RADIUS * Math.min(width, height), 2);
  const planes = [0, 1].map(() => scope.own(Block.allocate(bytes / 4)));
  const occlusion = scope.allocate(OcclusionRecord.size);
  OcclusionRecord.write(heapView(), occlusion, {
    toDirection: toDirectionColumns(view),
    rayStep: [scale(view.right, 1 / focal[0]), scale(view.up, -1 / focal[1])],
    focal: focal[1],
    perspective: Number(view.perspective),
    width,
    height,
    texels,
    stride: outputStride,
    noisy: planes[0].address,
    halfDenoised: planes[1].address,
    radius,
    growth: log(radius) / Math.LN2 / STEPS,
  });
  const tiles = Math.ceil(width / TILE_TEXELS) * Math.ceil(height / TILE_TEXELS);
  for (const kernel of [horizonsKernel(), denoiseKernel(false), denoiseKernel(true)]) {
    await runKernel(kernel, [occlusion], tiles, threads, signal);
  }
  for (const plane of planes) plane.release();
  return { record: occlusion, lookUp: lookUpKernel };
}
