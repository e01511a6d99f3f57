/** The depth in each pixel that divides the splats in front of the meshes from those behind them. */
import { FAINTEST_ALPHA } from '../../frame/data-passes.js';
import { F32x4, forRange, four, transpose } from '../../kernel/index.js';
import { SubmeshFlag } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import type { Pass } from '../pass.js';
import type { Rasterizer } from '../rasterizer.js';
import { samplePattern, TILE_CELLS, TILE_SHIFT, TILE_SIDE } from '../records.js';
import { stageKernel } from '../stage.js';
import { outputAt } from '../tile/resolve.js';
import { outputLayout } from '../viewport.js';
import type { Plane } from './splat-rasterizer.js';

/** The nearest of a pixel's samples counts, so that a mesh's smooth edge is drawn over the splats behind it. */
function nearestKernel(fillsGaps: boolean): Slot {
  return stageKernel('writeNearestDepths', fillsGaps, (stage) => {
    forRange(0, TILE_CELLS, 4, (first) => {
      const samples = transpose(four((cell) => stage.scratch.depths.at(first.add(cell)).get()));
      const nearest = samples.reduce((a, b) => a.max(b));
      const place = outputAt(stage, first.and(TILE_SIDE - 1), first.shr(TILE_SHIFT));
      const old = place.load(F32x4);
      place.store(fillsGaps ? old.gt(stage.pass.farDepth.splat()).select(old, nearest) : nearest);
    });
  });
}

/**
 * Glass and faint surfaces count only where nothing solid is behind them. Splats between the two would otherwise be
 * drawn first, and lost under the solid one.
 */
export async function drawMeshDepths(rasterizer: Rasterizer, color: Pass): Promise<Plane> {
  const [view, pattern] = [rasterizer.camera, samplePattern(4)];
  const { bytes, outputStride } = outputLayout(view, pattern);
  const plane = { output: rasterizer.scope.allocate(bytes), outputStride };
  const fields = { ...plane, lineWidth: color.fields.lineWidth, pointSize: color.fields.pointSize };
  const draw = (required: number, blendedCutoff: number, fillsGaps: boolean): Promise<unknown> =>
    rasterizer.draw({
      view,
      pattern,
      required,
      blendedCutoff,
      fields,
      target: { kind: 'own', write: nearestKernel(fillsGaps) },
    });
  const solid = SubmeshFlag.inTransmissionBuffer;
  await draw(solid, 0.5, false);
  if (
    rasterizer.tables.submeshes.submeshes.some(({ record }) => (record.flags & (solid | SubmeshFlag.blended)) !== solid)
  )
    await draw(SubmeshFlag.inPicture, FAINTEST_ALPHA, true);
  return plane;
}
