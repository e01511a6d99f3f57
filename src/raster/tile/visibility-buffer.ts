/**
 * Fills a tile's visibility buffer (Burns and Hunt, 2013): the depth and the triangle id of each sample. Shading comes
 * later, and only for what is visible; here just the alpha test of masked surfaces is run.
 */

import { F32x4, gatherVec4, I32, I32x4, type Mask, pointers, variable, when } from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { BinnedTriangle, Layer, Program, Queue, type SamplePattern, Tag } from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import { forEachQueued, queueInOrder, shadeQueue } from './fragment-queues.js';
import { forEachTriangle, scanTriangle } from './scan-conversion.js';

export function depthsAt({ scratch }: Stage, cell: I32): F32x4 {
  return scratch.depths.place.plus(cell).load(F32x4);
}

/** Later triangles win ties. */
function writeNearer(stage: Stage, cell: I32, covered: Mask, depth: F32x4, id: I32x4, allowance?: F32x4): void {
  const { depths, ids } = stage.scratch;
  const old = depthsAt(stage, cell);
  const nearer = covered.and((allowance ? depth.add(allowance) : depth).ge(old));
  depths.place.plus(cell).store(nearer.select(allowance ? depth.max(old) : depth, old));
  ids.place.plus(cell).store(nearer.select(id, ids.place.plus(cell).load(I32x4)));
}

/** Also notes which other layers the bin holds. */
export function opaqueKernel(pattern: SamplePattern): Slot {
  return stageKernel('drawOpaque', pattern, (stage) => {
    const layers = variable(0);
    forEachTriangle(stage, (triangle, layer, skip) => {
      layers.update((bits) => bits.or(I32.of(1).shl(layer)));
      skip(layer.ne(Layer.opaque));
      const id = I32x4.of(triangle.place.address);
      scanTriangle(stage, pattern, triangle, skip, (cell, covered, depth) =>
        writeNearer(stage, cell, covered, depth, id),
      );
    });
    stage.scratch.layers.set(layers.get());
  });
}

export function maskedKernel(pattern: SamplePattern): Slot {
  const testAlpha = stageKernel('testAlpha', 0, (stage, address) => {
    const queue = Queue.at(address);
    const program = Program.at(stage.pass.programs.get(), queue.program.get());
    shadeQueue(stage, queue, program.setUpAlpha.get(), program.shadeAlpha.get());
    forEachQueued(stage, queue, ({ index, cell, samples, shaded }) => {
      when(shaded('alpha').get().ge(program.alphaCutoff.get()), () => {
        writeNearer(stage, cell, samples, stage.scratch.queueDepths.at(index).get(), queue.triangles.at(index).splat());
      });
    });
    queue.count.set(0);
  });
  return stageKernel('drawMasked', pattern, (stage) => {
    queueInOrder(stage, pattern, Layer.masked, testAlpha, (_, cell, depth) => depth.ge(depthsAt(stage, cell)));
  });
}

/**
 * A slope-scaled depth bias: how far a surface can be in front of a line that lies on it, within the line's width.
 * Allowing lines that much, and no more, keeps them whole without moving any surface.
 */
export function lineAllowance({ pass }: Stage, pattern: SamplePattern, depth: F32x4, perX: F32x4, perY: F32x4): F32x4 {
  const stepsPerPixel = (1 << pattern.cellShift) / pattern.cellPixels;
  // The corner of a square cap is the farthest from the line: its width over the root of 2, and a little for snapping.
  const reach = pass.lineWidth.splat().mul(0.73 * stepsPerPixel);
  return perX.square().add(perY.square()).sqrt().mul(reach).add(depth.abs().mul(1e-5));
}

/** The depth plane and tag of the triangle that each sample of a cell shows. Id 0 reads as zeros. */
export function planesAt({ scratch }: Stage, cell: I32): { perX: F32x4; perY: F32x4; layer: I32x4 } {
  const triangles = pointers(scratch.ids.place.plus(cell).load(I32x4));
  const { y, z, w } = gatherVec4(triangles.map((triangle) => triangle.plus(BinnedTriangle.offsets.depth)));
  return { perX: y, perY: z, layer: w.as(I32x4).and(Tag.layerBits) };
}

export function linesKernel(pattern: SamplePattern): Slot {
  return stageKernel('drawLines', pattern, (stage) => {
    forEachTriangle(stage, (triangle, layer, skip) => {
      skip(layer.ne(Layer.lines));
      scanTriangle(stage, pattern, triangle, skip, (cell, covered, depth) => {
        when(covered.any(), () => {
          const shown = planesAt(stage, cell);
          const allowance = shown.layer
            .ne(Layer.lines)
            .keep(lineAllowance(stage, pattern, depth, shown.perX, shown.perY));
          writeNearer(stage, cell, covered, depth, I32x4.of(triangle.place.address), allowance);
        });
      });
    });
  });
}
