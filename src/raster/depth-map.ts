/** The rasterizer's second entry point, beside `render`: a depth map, for code that makes shadows of its own. */

import { renderSettings } from '../frame/picture-options.js';
import type { Viewpoint } from '../frame/projection.js';
import { placeSplats } from '../prepare/placed-splats.js';
import { PreparedScene } from '../prepare/prepared-scene.js';
import { SubmeshFlag } from '../prepare/records.js';
import { Block, withScope } from '../runtime/block.js';
import type { Object3D } from '../scene/nodes/object-3d.js';
import type { Scene } from '../scene/nodes/scene.js';
import { drawDepths } from './passes/depth-pass.js';
import { Rasterizer } from './rasterizer.js';
import { depthAt } from './viewport.js';

/**
 * Metres along the view axis to the nearest shadow caster in `nodes`, or `view.far` where there is none; top row
 * first. Glass has a map of its own, if the scene has any. The view's sides must be multiples of 64 pixels.
 */
export function renderDepthMaps(
  scene: Scene,
  nodes: readonly Object3D[],
  view: Viewpoint,
): Promise<{ opaque: Float32Array; glass: Float32Array | undefined }> {
  return withScope(async (scope) => {
    const tables = PreparedScene.of(scene).update(scene, renderSettings({}), 1);
    const rasterizer = new Rasterizer(tables, nodes, scope, 1, view);
    const depths = scope.own(Block.allocate(view.width * view.height * 4));
    const placed = placeSplats(tables.flattened, nodes, scope);
    await rasterizer.ready;
    const mapOf = async (casters: number): Promise<Float32Array> => {
      await drawDepths(rasterizer, view, depths.address, casters);
      // `depthAt` is its own inverse.
      return depths.view(Float32Array).map((depth) => depthAt(view, depth));
    };
    const hasGlass = tables.submeshes.submeshes.some(({ record }) => record.flags & SubmeshFlag.castsTintedShadow);
    const opaque = await mapOf(SubmeshFlag.castsFullShadow);
    if (placed.length > 0)
      await (await (await import('./splats/splat-pass.js')).SplatPass.of(rasterizer, placed)).addToDepths(opaque);
    return { opaque, glass: hasGlass ? await mapOf(SubmeshFlag.castsTintedShadow) : undefined };
  });
}
