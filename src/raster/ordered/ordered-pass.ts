/**
 * Adds to the colour pass the materials whose picture depends on the order of drawing: those with a `DrawState`. This
 * file is imported only when a scene has any.
 */
import type { DataOf } from '../../kernel/index.js';
import type { PlacedMaterialVariant } from '../../prepare/material-table.js';
import { InstanceRecord, SubmeshFlag } from '../../prepare/records.js';
import { heapArray, heapView } from '../../runtime/heap.js';
import type { Pass } from '../pass.js';
import type { Rasterizer } from '../rasterizer.js';
import type { PassRecord } from '../records.js';
import type { ProgramData } from '../tile/material-programs.js';
import { DrawRecord, mergeKernel, orderedKernel } from './ordered-layer.js';

/** A step of a 24-bit depth buffer, for its usual ranges, as a share of the depth. */
const LEAST_STEP = 4e-6;

/** A copy of the instance table in the order of drawing. `orders` has a number for each entry of the flattened scene. */
function sortInstances(
  { tables, tableFields, scope }: Rasterizer,
  orders: readonly number[],
): { fields: DataOf<typeof PassRecord>; lastOpaque: number } {
  const { firsts, count } = tables.instances;
  const { submeshes, materialVariants } = tables.submeshes;
  const { size, offsets } = InstanceRecord;
  const instances = scope.allocate(count * size);
  const hidden = tableFields.hidden && scope.allocate(count);
  const [from, to] = [tableFields.instances ?? 0, instances].map((address) =>
    heapArray(Int32Array, address, (count * size) / 4),
  );
  const memory = heapView();
  let [place, primitives, lastOpaque] = [0, 0, 0];
  for (const entry of [...orders.keys()].sort((a, b) => orders[a] - orders[b])) {
    for (let instance = firsts[entry]; instance < firsts[entry + 1]; instance++, place++) {
      for (let word = 0; word < size / 4; word++) to[(place * size) / 4 + word] = from[(instance * size) / 4 + word];
      to[(place * size + offsets.firstPrimitive) / 4] = primitives;
      const { record } = submeshes[to[(place * size + offsets.submesh) / 4]];
      primitives += record.primitives;
      if (!materialVariants[record.materialVariant].drawState) lastOpaque = place;
      if (hidden) memory.setUint8(hidden + place, memory.getUint8((tableFields.hidden ?? 0) + instance));
    }
  }
  return { fields: { instances, hidden }, lastOpaque };
}

export function withOrderedLayer(pass: Pass, rasterizer: Rasterizer, orders: readonly number[]): Pass {
  const { fields, lastOpaque } = sortInstances(rasterizer, orders);
  const stateOf = (
    { drawState, features, record, holdout }: PlacedMaterialVariant,
    { target, pattern }: Pass,
  ): ProgramData => {
    if (!drawState || holdout || target.kind !== 'color') return {};
    const { blendMode, depthTest, depthWrite, depthBias } = drawState;
    const mode = blendMode !== 'auto' ? blendMode : features.alphaMode === 'blend' ? 'normal' : 'opaque';
    // Blending bytes means nothing in the transmission buffer, so glass does not show such surfaces.
    const leftOut = target.tone === 'reversible' && mode !== 'opaque';
    const address = rasterizer.scope.allocate(DrawRecord.size);
    DrawRecord.write(heapView(), address, {
      merge: mergeKernel(mode, drawState, { tone: target.tone, fog: target.fog }),
      tested: Number(depthTest === true),
      coveredBefore: depthWrite ? 0 : lastOpaque,
      slope: (depthBias[0] * (1 << pattern.cellShift)) / pattern.cellPixels,
      constant: depthBias[1] * LEAST_STEP,
    });
    return {
      drawState: address,
      flags: SubmeshFlag.ordered,
      alphaCutoff: leftOut ? Infinity : features.alphaMode === 'mask' ? record.alphaCutoff : 0,
    };
  };
  return { ...pass, stateOf, orderedLayer: orderedKernel(pass.pattern), fields: { ...pass.fields, ...fields } };
}
