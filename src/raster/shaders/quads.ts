/** Regroups a queue into 2x2 quads of one triangle, with helper pixels, for a shader that takes derivatives. */

import { F32, forRange, four, I32, I32x4, loop, variable, when } from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { BinnedTriangle, QUEUE_LENGTH, Queue, type SamplePattern, Shaded, TILE_SHIFT, TILE_SIDE } from '../records.js';
import { stageKernel } from '../stage.js';
import { shadeQueue } from '../tile/fragment-queues.js';
import { LOOKUP_SIZE, shaderScratch } from './records.js';

/** The first cell of a fragment's quad, its lane there, and the coverage masks of the quad's four whole pixels. */
function quadOf(
  { multisample, cellPixels }: SamplePattern,
  coverage: I32,
): { number: I32; lane: I32; coverages: I32x4 } {
  const cell = coverage.shr(4);
  const pixelShift = cellPixels < 1 ? 1 : 0;
  const number = multisample ? cell.and(~(((2 << pixelShift) - 1) * (TILE_SIDE + 1))) : cell;
  const pixel = cell.shr(pixelShift);
  const lane = multisample ? pixel.and(1).or(pixel.shr(TILE_SHIFT - 1).and(2)) : coverage.trailingZeros();
  const steps = four((at) => (multisample ? (((at >> 1) * TILE_SIDE + (at & 1)) << (4 + pixelShift)) + 15 : 1 << at));
  return { number, lane, coverages: I32x4.of(steps).add(number.shl(4)) };
}

/** Pixels that the triangle does not cover are shaded too, and their results dropped. */
export function quadKernel(pattern: SamplePattern, setUp: Slot, shade: Slot): Slot {
  return stageKernel('shadeQuads', [pattern, setUp, shade], (stage, address) => {
    const { shaded } = stage.scratch;
    const queue = Queue.at(address);
    const { quads, quadNumbers, quadLookup, placesInQuads, results } = shaderScratch(stage);
    const count = queue.count.get().add(3).and(~3);
    quads.program.set(queue.program.get());
    const next = variable(0);

    const gatherQuads = (): void =>
      loop((leave) => {
        const index = next.get();
        leave(index.ge(count));
        const [triangle, coverage, filled] = [
          queue.triangles.at(index).get(),
          queue.coverages.at(index).get(),
          quads.count.get(),
        ];
        const { number, lane, coverages } = quadOf(pattern, coverage);
        // Not by the triangle's address, which depends on how threads were scheduled.
        const entry = quadLookup.at(
          number.add(BinnedTriangle.at(triangle).primitive.get().mul(67)).and(LOOKUP_SIZE - 1),
        );
        const known = entry.get().and(QUEUE_LENGTH - 4);
        const place = variable(known);
        const holdsIt = quads.triangles.at(known).get().eq(triangle).and(quadNumbers.at(known).get().eq(number));
        when(known.lt(filled).and(holdsIt).not(), () => {
          leave(filled.ge(QUEUE_LENGTH));
          quads.triangles.at(filled).place.store(I32x4.of(triangle));
          quads.coverages.at(filled).place.store(coverages);
          quadNumbers.at(filled).set(number);
          quads.count.set(filled.add(4));
          entry.set(filled);
          place.set(filled);
        });
        quads.coverages.at(place.get().add(lane)).set(coverage);
        placesInQuads.at(index).set(place.get().add(lane));
        next.set(index.add(1));
      });

    const laneIn = (list: typeof shaded, index: I32) => list.at(index.shr(2)).place.plus(index.and(3).shl(2));
    loop((leave) => {
      const first = next.get();
      leave(first.ge(count));
      quads.count.set(0);
      gatherQuads();
      shadeQueue(stage, quads, I32.of(setUp), I32.of(shade));
      forRange(first, next.get(), 1, (index) => {
        const [from, to] = [laneIn(shaded, placesInQuads.at(index).get()), laneIn(results, index)];
        for (let at = 0; at < Shaded.size; at += 16) to.plus(at).store(from.plus(at).load(F32));
      });
    });
    forRange(0, count.shr(2).mul(Shaded.size), 16, (at) =>
      shaded.place.plus(at).store(results.place.plus(at).load(I32x4)),
    );
  });
}
